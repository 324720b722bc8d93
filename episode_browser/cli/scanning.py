"""The scan that `check` and `insights` run."""

import sys
from collections.abc import Iterator
from functools import partial

from ..analysis.scan import Scanner, workers
from ..loaders.errors import DatasetError
from ..summary import counted

REMOTE_PROCESSES = 4  # more would only meet a server's rate limit


def scan_all(scanner: Scanner, pool: workers.Workers | None, *, frames: bool) -> str | None:
    """Returns why it stopped early, if it did."""
    dataset = scanner.dataset

    def advance() -> Iterator[None]:
        yield from scanner.restore(frames=frames)
        waiting = scanner.pending(range(len(dataset)), frames=frames)
        start = partial(workers.spawned, REMOTE_PROCESSES if dataset.files.is_remote else workers.core_count())
        yield from scanner.scan(waiting, frames=frames, workers=pool, start=start)

    try:
        if sys.stderr.isatty():
            from .terminal import show_progress

            show_progress(advance(), scanner.results)
        else:
            list(advance())
    except DatasetError as error:
        return f"The scan stopped after {scanner.results.scanned:,} of {counted(len(dataset), 'episode')}. {error}"
    return None
