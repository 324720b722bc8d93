"""What is to be made of a scene, and within which limits."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TypeVar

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
    """It counts all the frames that are read."""
    size: float = float("inf")


def in_step(readers: Sequence[Callable[[int], Result]], steps: Iterable[int]) -> Iterator[list[Result]]:
    """Yields each reader's result for each step. Each has its own thread, so that it decodes in order."""
    with ExitStack() as stack:
        threads = [stack.enter_context(ThreadPoolExecutor(1, "sharing")) for _ in readers]
        coming = deque[list[Future[Result]]]()
        for step in steps:
            coming.append([thread.submit(read, step) for thread, read in zip(threads, readers, strict=True)])
            if len(coming) > LOOKAHEAD:
                yield [each.result() for each in coming.popleft()]
        for results in coming:
            yield [each.result() for each in results]
