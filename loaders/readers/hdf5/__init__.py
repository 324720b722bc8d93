"""HDF5 files, read by worker processes."""
