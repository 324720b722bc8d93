"""The sources that this user opened last. A shared server keeps none, since its visitors are many."""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path

from .loaders import data_folder
from .settings import LAUNCH, SAMPLE_SOURCE

KEPT = 6
_WRITING = threading.Lock()


def _file() -> Path:
    return data_folder() / "recent.json"


def recent_sources() -> list[str]:
    """Newest first. The list is a convenience, so one that cannot be read counts as empty."""
    with suppress(OSError, RecursionError, ValueError):
        stored = [] if LAUNCH.is_shared else json.loads(_file().read_bytes())
        if isinstance(stored, list):
            return list(dict.fromkeys(source for source in stored if isinstance(source, str) and source))[:KEPT]
    return []


def remember(source: str) -> None:
    with _WRITING, suppress(OSError):
        before = recent_sources()
        if LAUNCH.is_shared or source in (SAMPLE_SOURCE, *before[:1]):
            return
        draft = _file().with_suffix(f".{os.getpid()}")
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps([source, *(other for other in before if other != source)][:KEPT]))
        draft.replace(_file())
