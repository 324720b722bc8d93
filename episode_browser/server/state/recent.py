"""The sources that this user opened last. A shared server keeps none, since its visitors are many."""

import json
import threading
from contextlib import suppress
from pathlib import Path

from ...atomic import drafting
from ...loaders.sources import data_folder
from ...sample import SAMPLES
from .previews import previews_folder

KEPT = 6
_WRITING = threading.Lock()


def _file() -> Path:
    return data_folder() / "recent.json"


class RecentSources:
    def __init__(self, *, is_kept: bool) -> None:
        self._is_kept = is_kept

    def read(self) -> list[str]:
        """Returns the newest first. The list is a convenience, so one that cannot be read counts as empty."""
        with suppress(OSError, RecursionError, ValueError):
            stored = json.loads(_file().read_bytes()) if self._is_kept else []
            if isinstance(stored, list):
                return list(dict.fromkeys(source for source in stored if isinstance(source, str) and source))[:KEPT]
        return []

    def remember(self, source: str) -> None:
        with _WRITING, suppress(OSError):
            before, is_preview = self.read(), Path(source).is_relative_to(previews_folder())
            if not self._is_kept or source in (*SAMPLES, *before[:1]) or is_preview:
                return
            _file().parent.mkdir(parents=True, exist_ok=True)
            with drafting(_file()) as draft:
                draft.write_text(json.dumps([source, *(other for other in before if other != source)][:KEPT]))
