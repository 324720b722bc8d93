"""Lets a format carry on past a damaged part of a dataset."""

from collections.abc import Callable
from typing import TypeVar

from ..errors import DatasetError, UnavailableError

Result = TypeVar("Result")


def result_or_damage(read: Callable[[], Result]) -> Result | DatasetError:
    """Returns a fault of the data instead of raising it. A failure to reach the data is still raised."""
    try:
        return read()
    except UnavailableError:
        raise
    except DatasetError as error:
        return error
