"""Collects the fields of an episode while a format reads them."""

from collections.abc import Sequence
from typing import Any

from ..errors import FaultKind, ReadWarning
from ..model.digest import DigestScope
from ..model.episode import Episode, task_changes
from ..model.signals import Signal
from ..readers import Camera


class EpisodeBuilder:
    def __init__(self, digest_scope: DigestScope) -> None:
        self.signals: dict[str, Signal] = {}
        self.cameras: dict[str, Camera] = {}
        self.texts: dict[str, Sequence[str]] = {}
        self.extras: dict[str, Sequence[Any]] = {}
        self.metadata: dict[str, Any] = {}
        self.warnings: list[ReadWarning] = []
        self._digest_scope = digest_scope

    def warn(self, text: str, kind: FaultKind = "oddity") -> None:
        self.warnings.append(ReadWarning(text, kind))

    def build(self, episode_id: int, length: int, task_text: str | None) -> Episode:
        """Returns the episode. `task_text` names the text that gives the task of each step."""
        tasks = self.texts[task_text] if task_text else []
        return Episode(
            id=episode_id,
            length=length,
            task=tasks[0] if tasks and tasks[0] else None,
            signals=self.signals,
            cameras=self.cameras,
            texts=self.texts,
            extras=self.extras,
            metadata=self.metadata,
            task_text=task_text,
            marks=task_changes(tasks),
            read_warnings=self.warnings,
            digest_scope=self._digest_scope,
        )
