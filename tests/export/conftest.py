import pytest

from ..support.overview import arms, data  # noqa: F401 (fixtures)


@pytest.fixture(autouse=True)
def own_reviews(data):  # noqa: F811
    """No test meets another's stored reviews."""
