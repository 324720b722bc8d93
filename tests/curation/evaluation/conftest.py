from ...support.overview import data  # noqa: F401 (a fixture)
