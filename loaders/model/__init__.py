"""The one shape that every format takes, and what its fields mean."""
