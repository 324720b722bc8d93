"""Files of named arrays other than HDF5: NumPy's `.npz`, and Zarr."""
