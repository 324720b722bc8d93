"""An episode's signals as CSV."""

import io

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ..loaders.model import Episode
from ..spreadsheet import as_cell


def signals_csv(episode: Episode) -> bytes:
    """Returns a row for each step and a column for each dimension, in digits that read back exactly."""
    names, columns = ["step"], [np.arange(len(episode))]
    for name, signal in episode.signals.items():
        rows = signal.rows.astype(np.float32) if signal.values.dtype == np.float16 else signal.rows
        is_scalar = signal.width == 1 and not signal.names
        names += [name] if is_scalar else [f"{name}[{label}]" for label in signal.labels]
        columns += list(rows.T)
    names = [as_cell(name.encode(errors="replace").decode()) for name in names]
    file = io.BytesIO()
    pyarrow.csv.write_csv(pa.table(columns, names=names), file)
    return file.getvalue()
