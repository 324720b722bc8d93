"""Checks the values of a recipe. Each reader takes a value from JSON, and raises ValueError to say what it must be."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from numbers import Real
from typing import TypeVar

from ...loaders.errors import short_list

Value = TypeVar("Value")
Reader = Callable[[object], Value]

MAX_ITEMS, MAX_TEXT = 100_000, 10_000
SLOWEST, FASTEST = 0.01, 1000
SMALLEST_SIDE, LARGEST_SIDE = 16, 4096
LONGEST_SHIFT = 100_000


def suggestion(asked: str, known: Sequence[str]) -> str:
    """Returns a sentence that offers the nearest name, or else all of them."""
    by_folded = {name.casefold(): name for name in known}
    if nearest := get_close_matches(asked[:200].casefold(), by_folded, 1):
        return f"Did you mean {by_folded[nearest[0]]}?"
    return f"Choose among: {short_list(known)}." if known else "There is none to choose."


def must_be(wanted: str, value: object) -> ValueError:
    return ValueError(f"must be {wanted}, not {reprlib.repr(value)}")


def text(value: object) -> str:
    if not isinstance(value, str) or len(value) > MAX_TEXT or value != value.encode(errors="replace").decode():
        raise must_be(f"a text of up to {MAX_TEXT:,} characters", value)
    return value


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise must_be("true or false", value)
    return value


def one_of(*choices: str) -> Reader[str]:
    def read(value: object) -> str:
        if (folded := str(value).strip().lower()) not in choices:
            raise must_be(" or ".join(choices), value)
        return folded

    return read


def _number(value: object, least: float, most: float, wanted: str) -> float:
    with suppress(OverflowError, ValueError):
        if isinstance(value, Real | str) and not isinstance(value, bool) and least <= float(value) <= most:
            return int(float(value)) if float(value).is_integer() else float(value)
    raise must_be(wanted, value)


def _whole_number(value: object, least: int, most: int) -> int:
    wanted = f"a whole number from {least:,} to {most:,}"
    if not isinstance(number := _number(value, least, most, wanted), int):
        raise must_be(wanted, value)
    return number


def rate(value: object) -> float:
    return _number(value, SLOWEST, FASTEST, f"a rate from {SLOWEST} to {FASTEST} steps a second")


def share(value: object) -> float:
    return _number(value, 0, 0.99, "a share from 0 to 0.99, such as 0.1 for a tenth")


def shift(value: object) -> int:
    return _whole_number(value, -LONGEST_SHIFT, LONGEST_SHIFT)


def episode(value: object) -> int:
    return _whole_number(value, 0, 2**53)


def size(value: object) -> tuple[int, int]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise must_be("a height and a width, such as [224, 224]", value)
    height, width = (_whole_number(side, SMALLEST_SIDE, LARGEST_SIDE) for side in value)
    return height, width


def list_of(read_item: Reader[Value]) -> Reader[tuple[Value, ...]]:
    """A lone item stands for a list of one."""

    def read(value: object) -> tuple[Value, ...]:
        items = value if isinstance(value, list | tuple) else [value]
        if len(items) > MAX_ITEMS:
            raise ValueError(f"has more than {MAX_ITEMS:,} items")
        return tuple(map(read_item, items))

    return read


def by_name(read_item: Reader[Value]) -> Reader[dict[str, Value]]:
    def read(value: object) -> dict[str, Value]:
        if not isinstance(value, Mapping) or len(value) > MAX_ITEMS:
            raise must_be("an object that gives a value for each name", value)
        return {text(name): within(f"of {reprlib.repr(name)}", read_item, item) for name, item in value.items()}

    return read


def keys_of(value: object, readers: Mapping[str, Reader[object]]) -> dict[str, object]:
    """Reads an object with known keys, in any letter case. A key whose value is null counts as left out."""
    if not isinstance(value, Mapping):
        raise must_be("an object", value)
    found: dict[str, object] = {}
    for typed, item in value.items():
        key = str(typed).strip().lower().replace("-", "_")
        if key not in readers:
            raise ValueError(f"has no key {reprlib.repr(typed)}. {suggestion(key, list(readers))}")
        if key in found:
            raise ValueError(f"has the key {key} twice")
        if item is not None:
            found[key] = within(f"has an error: {key}", readers[key], item)
    return found


def within(place: str, read: Reader[Value], value: object) -> Value:
    try:
        return read(value)
    except ValueError as error:
        raise ValueError(f"{place} {error}") from None
