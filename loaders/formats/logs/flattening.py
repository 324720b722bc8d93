"""Takes a message apart into named numbers and texts."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...model.signals import MAX_SIGNAL_VALUES
from ...readers.logs.decoding import Message

TIME_FIELDS = ({"sec", "nanosec"}, {"secs", "nsecs"}, {"sec", "nsec"}, {"seconds", "nanos"})
NAME_LISTS = ("name", "names", "joint_names")
ITEM_NAMES = ("child_frame_id", "name")
MOST_ITEMS = 32
NUMBER = bool | int | float | np.number | np.bool_

Leaf = tuple[str, tuple[str, ...] | None, Any]
"""A leaf is a path, the names of its dimensions if any, and its numbers or text, which are None if too large."""


def leaves(path: str, message: Message, names: tuple[str, ...] | None = None, *, is_top: bool = True) -> Iterator[Leaf]:
    """`names` are joints that an enclosing message has listed."""
    if time := _time_of(message):
        yield path, None, float(time[0]) + float(time[1]) / 1e9
        return
    are_numbers = len(message) > 1 and all(isinstance(value, NUMBER) for value in message.values())
    if are_numbers and (not is_top or message.keys() <= set("xyzw")):
        yield path, tuple(message), list(message.values())
        return
    listing = _listing(message)
    names = tuple(message[listing]) if listing else names
    for key, value in message.items():
        if key != listing:
            yield from _leaves_of(path if key == "data" and is_top else f"{path}/{key}", value, names)


def _listing(message: Message) -> str | None:
    return next((key for key in NAME_LISTS if _is_list_of(message.get(key), str)), None)


def in_first_order(message: Message, orders: dict[frozenset[str], list[str]]) -> Message:
    """Reorders a message that has an inner one for each name, as DynamicJointState, since those go by position.

    `orders` remembers how its channel first listed each set of names. One in that order is returned itself.
    """
    if not (listing := _listing(message)) or "points" in message:  # a trajectory's points are times, not joints
        return message
    names = message[listing]
    lists = {key: own for key, own in message.items() if isinstance(own, list | np.ndarray) and len(own) == len(names)}
    if len(set(names)) < len(names) or not any(_is_list_of(own, dict) for own in lists.values()):
        return message
    if (first := orders.setdefault(frozenset(names), names)) == names:
        return message
    return message | {key: [own[names.index(name)] for name in first] for key, own in lists.items()}


def _time_of(message: Message) -> list[Any] | None:
    """Returns the seconds and nanoseconds of a message that is a time."""
    if message.keys() in TIME_FIELDS and all(isinstance(value, NUMBER) for value in message.values()):
        return [value for _, value in sorted(message.items(), key=lambda item: item[0][0] == "n")]
    return None


def nanoseconds_of(message: Message) -> int | None:
    time = _time_of(message)
    return time[0] * 10**9 + time[1] if time and all(isinstance(part, int) for part in time) else None


def _is_list_of(value: object, kind: Any) -> bool:
    return isinstance(value, list) and len(value) > 0 and all(isinstance(item, kind) for item in value)


def _leaves_of(path: str, value: Any, names: tuple[str, ...] | None) -> Iterator[Leaf]:
    if isinstance(value, NUMBER | str):
        yield path, None, value
    elif isinstance(value, dict):
        yield from leaves(path, value, names, is_top=False)
    elif not isinstance(value, np.ndarray | list | bytes) or not len(value):
        return
    elif isinstance(value, bytes) or len(value) > MAX_SIGNAL_VALUES:
        yield path, None, None
    elif isinstance(value, np.ndarray) or _is_list_of(value, NUMBER):
        yield path, names if names and len(names) == len(value) == len(set(names)) else None, np.array(value)
    elif _is_list_of(value, str):
        yield path, None, ", ".join(value)
    elif len(value) > MOST_ITEMS:
        yield path, None, None
    else:
        yield from _items(path, value, names)


def _items(path: str, items: Sequence[Any], names: tuple[str, ...] | None) -> Iterator[Leaf]:
    """Names each item by its own name if it has one, as a transform by its frame, since their order may change."""
    for at, item in enumerate(items):
        key = next(
            (key for key in ITEM_NAMES if isinstance(item, dict) and isinstance(item.get(key), str) and item[key]), None
        )
        rest = {name: value for name, value in item.items() if name != key} if key else item
        yield from _leaves_of(f"{path}/{item[key].strip('/') if key else at}", rest, names)
