"""Files of named arrays other than HDF5: NumPy's `.npz`, and Zarr."""

from .archive import Archive
from .npz import npz_arrays
from .stored_array import StoredArray
from .zarr import ZARR_MARKS, ZarrTree

__all__ = ["ZARR_MARKS", "Archive", "StoredArray", "ZarrTree", "npz_arrays"]
