from ...support.overview import arms, data  # noqa: F401 (fixtures)
