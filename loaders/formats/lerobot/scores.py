"""scores/<name>.parquet: extra columns that are joined to the rows by episode and frame."""

from contextlib import suppress

import numpy as np
import pyarrow as pa

from ...errors import DatasetError, ReadWarning
from ...model.dataset import StoredScores
from ...model.signals import Signal
from ...readers.json_files import as_object, parse_object
from ...readers.steps import Array
from ...readers.tables.cached_rows import take_cached
from ...readers.tables.columns import numbers
from ...readers.tables.parquet import ParquetFile
from ...sources import Source

KEYS = ("index", "episode_index", "frame_index")


def describe_scores(source: Source, path: str) -> StoredScores | None:
    """Returns None if the file cannot be read, of which its episodes warn, or if it has no column of numbers."""
    try:
        file = ParquetFile(source, path)
    except DatasetError:
        return None
    info = {}
    with suppress(DatasetError):  # Its columns then declare nothing.
        stored = (file.schema.metadata or {}).get(b"lerobot.scores.info", b"")
        info = parse_object(stored.decode(errors="replace"), file.name)
    names = [each.name for each in file.schema if each.name not in KEYS and pa.types.is_primitive(each.type)]
    columns = {name: as_object(as_object(info.get("signals")).get(name)) for name in names}
    return StoredScores(path.removesuffix(".parquet"), columns, info.get("provenance")) if columns else None


def read_scores(
    source: Source, path: str, episode_id: int, frames: Array, warnings: list[ReadWarning]
) -> dict[str, Signal]:
    """Returns signals named `scores/<name>/<column>`, with NaN at steps that were not scored."""
    try:
        file = ParquetFile(source, path)
        if not set(KEYS[1:]) <= set(file.schema.names):
            raise DatasetError(file.name, "the scores lack episode_index or frame_index", "Write them again.")
        if not len(scored := file.rows_where("episode_index", episode_id)):
            return {}
        table = take_cached(file, scored, file.schema.names)
    except DatasetError as error:
        warnings.append(ReadWarning(str(error)))
        return {}
    row_of = {frame: row for row, frame in enumerate(table["frame_index"].to_pylist())}
    rows = np.array([row_of.get(frame, -1) for frame in frames.tolist()])
    signals = {}
    for column in (name for name in table.column_names if name not in KEYS):
        if (values := numbers(table[column])) is None:
            warnings.append(ReadWarning(f"{file.name}: the column {column} is not numeric, so it is not shown."))
            continue
        joined = values[rows]
        if (rows < 0).any():
            joined = joined.astype(np.float64)
            joined[rows < 0] = np.nan
        signals[f"{path.removesuffix('.parquet')}/{column}"] = Signal(joined)
    return signals
