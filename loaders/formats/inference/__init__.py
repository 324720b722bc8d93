"""Infers from names and shapes what each array of an episode is. It is not a format, but several formats use it."""
