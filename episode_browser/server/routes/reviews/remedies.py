"""Shows what a finding's fix would do to each episode, and makes the edits only as they were shown."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from starlette.exceptions import HTTPException

from ....analysis.checks import Finding, Fix
from ....analysis.scan import Snapshot
from ....curation.reviews import Review, values
from ....curation.reviews.fixes import edits_of, fixes_in
from ....curation.reviews.losses import Activity
from ....curation.reviews.store import EditsFor
from ....loaders.errors import DatasetError, UnavailableError
from ....player.landmarks import activity_in, grasp_spans
from ...state import DatasetScan
from .effects import effect_of
from .payloads import FixPreview, FixRow

SECONDS_A_REQUEST = 1.0  # A preview reads every episode, so that of many comes in several answers.
CHANGED = "The findings or reviews have changed since the preview, so nothing was changed. Look at it again."


@dataclass(frozen=True)
class Planned:
    finding: Finding
    fix: Fix
    review: Review
    length: int


class Remedy:
    """One kind of fix for one check's open findings, in which each episode has its own step or task."""

    def __init__(self, asked: object, scan: DatasetScan, snapshot: Snapshot, episodes: list[int]) -> None:
        if not isinstance(asked, Mapping):
            raise ValueError("the request names no fix")
        self._asked: Mapping[str, Any] = asked
        self._scan, self._snapshot = scan, snapshot
        self._planned: dict[int, Planned] = {}
        reviews, check, kind = scan.review_store.current(), str(asked.get("check")), str(asked.get("kind"))
        for episode in episodes:
            position = scan.dataset.position_of(episode)
            if offered := fixes_in(snapshot.assessment, position, check).get(kind):
                self._planned[episode] = Planned(*offered, reviews.of(episode), int(scan.results.lengths[position]))
        if not self._planned:
            raise HTTPException(409, "This finding is gone or has been dealt with, so nothing was changed.")

    @property
    def _stamp(self) -> str:
        shown = [
            (at, each.fix, each.review.verdict, each.review.kept_spans(each.length))
            for at, each in self._planned.items()
        ]
        return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]

    def preview(self, start: int) -> FixPreview:
        """Returns as many rows from `start` on as can be read in a moment, and at least one."""
        rows, deadline = [], time.monotonic() + SECONDS_A_REQUEST
        for planned in list(self._planned.values())[start:]:
            rows.append(self._row(planned))
            if time.monotonic() > deadline:
                break
        return {
            "rows": rows,
            "count": len(self._planned),
            "stamp": self._stamp,
            "edition": self._scan.name,
            "hasCameras": self._snapshot.has_cameras,
        }

    def edits(self) -> EditsFor:
        """The request has the preview's `stamp`, and the episodes to leave alone as `except`."""
        if self._asked.get("stamp") != self._stamp:
            raise HTTPException(409, CHANGED)
        if not isinstance(spared := self._asked.get("except", []), list):
            raise ValueError("the episodes to leave alone are not a list")
        chosen = self._planned.keys() - {values.whole_number(each, "episode") for each in spared}
        fixes = {episode: self._planned[episode] for episode in chosen}
        return lambda review: edits_of(each.fix, review, each.length) if (each := fixes.get(review.episode)) else []

    def _row(self, planned: Planned) -> FixRow:
        review, fix, whole = planned.review, planned.fix, (0, planned.length - 1)
        edits = edits_of(fix, review, planned.length)
        activity = self._activity(planned)
        after = review.edited(edits)
        cautions = activity.cautions_for(review.trim or whole, after.trim or whole)
        if fix.kind == "drop" and review.verdict == "keep":
            cautions.append("It is marked Keep.")
        return {
            **effect_of(review, after, planned.length),
            "task": fix.task or None,
            "message": planned.finding.message,
            "step": planned.finding.step,
            "camera": planned.finding.field if planned.finding.field in self._snapshot.statistics.cameras else None,
            "grasps": grasp_spans(activity),
            "cautions": cautions if edits else ["Too few steps would be left, so it cannot be trimmed."],
            "isPossible": bool(edits),
        }

    def _activity(self, planned: Planned) -> Activity:
        """Nothing is known of a broken episode but its length."""
        try:
            episode = self._scan.dataset.episode(planned.review.episode)
        except UnavailableError:
            raise
        except DatasetError:
            return Activity(planned.length)
        return activity_in(self._scan, self._snapshot, episode)
