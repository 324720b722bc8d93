"""Per-step values that are worked out when they are asked for."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, overload

from numpy.typing import NDArray

from ..errors import counted

Array = NDArray[Any]
Value = TypeVar("Value")


def checked_step(step: int, length: int) -> int:
    """Returns `step` counted from the start, with Python's rules for negative indexes."""
    if not -length <= operator.index(step) < length:
        raise IndexError(f"step {step} is outside an episode of {counted(length, 'step')}")
    return operator.index(step) % length


class LazySteps(Sequence[Value]):
    def __init__(self, length: int, value_at: Callable[[int], Value], nbytes: int = 0) -> None:
        self._length, self._value_at = length, value_at
        self.nbytes = nbytes
        """The memory that `value_at` holds on to."""

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, step: int) -> Value: ...
    @overload
    def __getitem__(self, step: slice) -> list[Value]: ...
    def __getitem__(self, step: int | slice) -> Value | list[Value]:
        if isinstance(step, slice):
            return [self._value_at(index) for index in range(self._length)[step]]
        return self._value_at(checked_step(step, self._length))

    def __repr__(self) -> str:
        return f"<{counted(self._length, 'step')}>"
