"""What is to be made of a scene, and how the work is followed and stopped."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import TypeVar

from ...loaders.errors import DatasetError, RemoteError, malformed_as_error
from ...summary import counted
from .scene import Shot

Result = TypeVar("Result")

KINDS = ("mp4", "gif", "png", "html")
LOOKAHEAD = 3


@dataclass(frozen=True)
class Options:
    kind: str
    is_bare: bool = False
    scale: float = 1
    is_storyboard: bool = False


@dataclass(frozen=True)
class Limits:
    steps: int = 100_000
    pixels: float = float("inf")
    """Of all the frames that are read."""
    size: float = float("inf")


class CancelledError(Exception):
    pass


@dataclass(eq=False)
class Progress:
    done: int = 0
    total: int = 0
    on_step: Callable[[], None] = lambda: None
    cancelled: threading.Event = field(default_factory=threading.Event)
    missing: Counter[str] = field(default_factory=Counter)
    """The frames that could not be read, by camera."""

    def advance(self) -> None:
        self.done += 1
        self.on_step()
        if self.cancelled.is_set():
            raise CancelledError

    @property
    def notes(self) -> list[str]:
        return [
            f"{name}: {counted(count, 'frame')} cannot be read, and will show as missing."
            for name, count in self.missing.items()
            if count
        ]


def or_failure(shot: Shot, step: int, read: Callable[[], Result]) -> Result | DatasetError:
    """A server's failure is raised instead, since the frame is not known to be missing."""
    try:
        with malformed_as_error(shot.name, f"the frame of step {step}"):
            return read()
    except RemoteError:
        raise
    except DatasetError as error:
        return error


def in_step(readers: Sequence[Callable[[int], Result]], steps: Iterable[int]) -> Iterator[list[Result]]:
    """Each reader's result for each step. Each has a thread of its own, so that it decodes its video in order."""
    with ExitStack() as stack:
        threads = [stack.enter_context(ThreadPoolExecutor(1, "sharing")) for _ in readers]
        coming = deque[list[Future[Result]]]()
        for step in steps:
            coming.append([thread.submit(read, step) for thread, read in zip(threads, readers, strict=True)])
            if len(coming) > LOOKAHEAD:
                yield [each.result() for each in coming.popleft()]
        for results in coming:
            yield [each.result() for each in results]
