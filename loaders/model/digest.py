"""The digest that identifies a recording, whatever roles and kinds its fields are given.

These rules are frozen, because digests are stored. `episode_browser/curation/reviews/compatibility.py` says why.
"""

import hashlib
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from types import EllipsisType

import numpy as np

from ..readers.names import name_words
from ..readers.steps import Array
from .signals import Role, Signal

ROWS_AT_ONCE = 8192
FLAGS = {"done", "dones", "success", "failure", "terminated", "truncated", "terminal", "terminals", "timeouts"}
TELLING = {"embedding", "embeddings", "intrinsic", "intrinsics", "extrinsic", "extrinsics", "cam2world"}
MASKS = {"segmentation", "segmentations", "seg", "segm", "mask", "masks"}
LEROBOT_COUNTERS = {"index", "frame_index", "episode_index", "task_index", "subtask_index"}


@dataclass
class DigestScope:
    """What the digest covers, where that is not simply every signal but the counters."""

    left_out: set[str] | None = None
    """The signals to skip. None skips the counters, since deleting another episode changes them."""
    also: dict[str, Callable[[], Iterable[Array]]] = field(default_factory=dict)
    """Further arrays to cover, each as a function that gives its rows in pieces."""
    task: str | EllipsisType | None = ...
    """The task to cover, if it is not the episode's own."""


def content_digest(length: int, task: str | None, signals: Mapping[str, Signal], scope: DigestScope) -> int:
    task = task if scope.task is ... else scope.task
    counters = {name for name, signal in signals.items() if signal.role is Role.COUNTER}
    left_out = counters if scope.left_out is None else scope.left_out
    pieces = {name: _in_pieces(signal.values) for name, signal in signals.items() if name not in left_out}
    arrays: dict[str, Iterable[Array]] = pieces | {name: read() for name, read in scope.also.items()}
    parts = (chain([ascii(name).encode()], map(_as_bytes, arrays[name])) for name in sorted(arrays))
    return short_digest(chain([ascii((length, task)).encode()], chain.from_iterable(parts)))


def _in_pieces(values: Array) -> Iterator[Array]:
    return (values[start : start + ROWS_AT_ONCE] for start in range(0, len(values), ROWS_AT_ONCE))


def _as_bytes(rows: Array) -> bytes:
    is_number = rows == rows
    return (
        (rows if is_number.all() else np.where(is_number, rows, np.nan)).astype("<f8").tobytes()
    )  # NaN has many bit patterns


def short_digest(parts: Iterable[bytes]) -> int:
    """Returns a hash that is never zero, and fits an SQLite integer."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return int.from_bytes(digest.digest()[:8], "big") >> 1 or 1


def skips_rlds_signal(name: str, top: str, dtype: str, width: int) -> bool:
    words, first = name_words(name) or [""], name_words(top) or [""]
    if width != 1 or not {"timestamp", "id", "index"} & set(words) or TELLING & set(words):
        return False
    is_reward = first[-1] in ("reward", "rewards") and not {"last", "prev", "previous"} & set(first)
    is_named_otherwise = {words[0], words[-1]} & {"reward", "rewards"} or {"action", "actions"} & set(words)
    is_flag = dtype == "bool" or (not is_named_otherwise and (words[-1] in FLAGS or words[0] == "is"))
    return not (first[0] in ("action", "actions") or is_reward or is_flag)


def covers_rlds_picture(last_name: str, dtype: str, shape: Sequence[int]) -> bool:
    is_named = bool(({"depth"} | MASKS) & set(name_words(last_name)))
    is_flat = tuple(shape[2:]) in ((), (1,)) and (dtype in ("uint8", "uint16") or is_named)
    is_plainly_picture = min(shape[:2]) >= 32 and (is_flat or (dtype == "uint8" and tuple(shape[2:]) in ((3,), (4,))))
    return not is_plainly_picture and math.prod(shape) <= 4096


def covers_array_picture(dtype: str, shape: Sequence[int]) -> bool:
    return not dtype.startswith("uint") and math.prod(shape) <= 4096


def covers_lerobot_picture(dtype: str, channels: int, *, is_depth: bool) -> bool:
    return not (channels == 1 if is_depth else dtype == "uint8" and channels in (1, 3))
