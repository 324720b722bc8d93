"""LeRobot casts each column to the type and shape that info.json declares, and makes a tensor of every cell."""

import numpy as np
import pyarrow as pa

from ....model.episode import Episode
from ....readers.tables.cached_rows import take_cached
from ....readers.tables.columns import flattened, is_list, list_lengths, plain
from ....readers.tables.windows import WindowedColumn
from ..features import Feature
from ..rows import Rows

LANGUAGE_COLUMNS = ("language_persistent", "language_events")
"""LeRobot gives these columns a type of their own, whatever is declared."""
TYPES = {
    name: pa.type_for_alias(name)
    for name in (
        *("bool", "float", "double", "float16", "float32", "float64", "string", "large_string"),
        *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    )
}


def column_fault(feature: Feature, episode: Episode, rows: Rows) -> str | None:
    """Returns why LeRobot would refuse the column, in words that follow "Episode 3"."""
    name = feature.name
    if feature.dtype == "image":
        cell = WindowedColumn(rows.file, name).cell(int(rows.numbers[0]))[0].as_py()
        has_image = cell.get("bytes") if isinstance(cell, dict) else isinstance(cell, bytes)
        return None if has_image else f"has only the paths of the images of {name}"
    if name in LANGUAGE_COLUMNS or feature.dtype not in TYPES or not feature.shape or None in feature.shape:
        return None  # What is wrong with a declaration is said once, for the dataset.
    sides = () if feature.shape == (1,) else feature.shape
    if _is_plainly_sound(feature, sides, episode, rows.file.schema.field(name).type):
        return None
    # Pictures are too large to read whole here, so the first stands for all.
    cells = plain(take_cached(rows.file, rows.numbers[:1] if feature.picture else rows.numbers, [name])[name])
    for side in sides:
        if cells.null_count:
            break
        if not is_list(cells.type) or (list_lengths(cells) != side).any():
            return f"stores {name} in another shape than the declared {list(feature.shape)}"
        cells = plain(flattened(cells))
    if cells.null_count:
        return f"has empty cells in {name}"
    if is_list(cells.type):
        return f"stores {name} in lists where, by its shape {list(feature.shape)}, LeRobot expects single values"
    try:
        cells.cast(TYPES[feature.dtype])
    except pa.ArrowException:
        return f"has values of {name} that do not fit {feature.dtype}"
    return None


def _is_plainly_sound(feature: Feature, sides: tuple[int | None, ...], episode: Episode, kind: pa.DataType) -> bool:
    """Judges by the values already read, in which an empty cell is NaN or an empty text."""
    depth = 0
    while is_list(kind := getattr(kind, "storage_type", kind)):
        kind, depth = kind.value_type, depth + 1
    if kind != TYPES[feature.dtype] or depth != len(sides):
        return False
    if (signal := episode.signals.get(feature.name)) is not None:
        has_empty_cells = signal.values.dtype.kind == "f" and np.isnan(signal.values).any()
        return signal.values.shape[1:] == sides and not has_empty_cells
    return feature.name in episode.texts and all(episode.texts[feature.name])
