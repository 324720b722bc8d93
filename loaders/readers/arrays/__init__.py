"""Files of named arrays other than HDF5: NumPy's `.npz`, and Zarr."""

from .archive import Archive
from .npz import NPY, count_npy_names, npy_array
from .path_tree import PathTree
from .stored_array import StoredArray
from .zarr import ZARR_MARKS, ZarrTree

__all__ = ["NPY", "ZARR_MARKS", "Archive", "PathTree", "StoredArray", "ZarrTree", "count_npy_names", "npy_array"]
