"""Containers that know no dataset: video, images, tables, HDF5 and JSON."""
