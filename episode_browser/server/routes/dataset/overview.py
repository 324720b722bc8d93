"""What the Dataset page's header and Overview show."""

from typing import Any, TypedDict

import numpy as np

from ....analysis.checks import checks_by_name, evenly_spaced
from ....analysis.scan import Snapshot
from ....player.meanings import meanings_spec
from ....player.payloads import MeaningsSpec
from ...state import DatasetScan
from ..endpoint import Call
from ..reviews import serialisers
from ..reviews.payloads import ReviewCounts
from . import charts, findings, layout, state
from .payloads import About, Checks, PerEpisode

PICTURED = 8


class Pictured(TypedDict):
    id: int
    step: int | None
    """None stands for the last step."""
    severity: str | None
    caption: str


class Trainer(TypedDict):
    loads: bool | None
    sentence: str
    reasons: list[str]


class Overview(TypedDict):
    about: About
    checks: Checks
    reviews: ReviewCounts
    lengths: PerEpisode | None
    returns: PerEpisode | None
    scanned: int
    withoutFrames: int
    edition: str
    pictured: list[Pictured]
    trainer: Trainer | None
    meanings: MeaningsSpec
    layout: dict[str, Any]


def overview(call: Call) -> Overview:
    snapshot = call.scan.snapshot()
    statistics, answer = snapshot.statistics, snapshot.trainer
    return {
        "about": state.about(call.scan, snapshot),
        "checks": call.scan.cached(
            "checks", (snapshot, call.scan.readable_reviews()), lambda: findings.checks(call.scan, snapshot)
        ),
        "reviews": serialisers.review_counts(call),
        "lengths": charts.per_episode(snapshot, statistics.lengths),
        "returns": charts.per_episode(snapshot, statistics.returns),
        "scanned": statistics.scanned,
        "withoutFrames": int(snapshot.without_frames.sum()),
        "edition": call.scan.name,
        "trainer": {"loads": answer.loads, "sentence": answer.sentence, "reasons": answer.reasons} if answer else None,
        "pictured": pictured(call.scan, snapshot),
        "meanings": meanings_spec(statistics.meanings, call.scan.dataset),
        "layout": layout.layout_spec(call.scan.dataset, statistics.meanings),
    }


def pictured(scan: DatasetScan, snapshot: Snapshot) -> list[Pictured]:
    """Returns the worst episodes, each at its finding, and then others, spread evenly, at their last step."""
    if not snapshot.has_cameras:
        return []
    statistics, assessment = snapshot.statistics, snapshot.assessment
    pictures: dict[int, Pictured] = {}

    def add(episode: int, step: int | None = None, severity: str | None = None, caption: str = "") -> None:
        pictures.setdefault(episode, {"id": episode, "step": step, "severity": severity, "caption": caption})

    for finding in assessment.open_findings:
        if finding.episode is not None and finding.severity != "note" and len(pictures) < PICTURED // 2:
            add(finding.episode, finding.step, finding.severity, checks_by_name()[finding.check].title)
    for episode in statistics.ids[statistics.successes == 0][: PICTURED // 2 - len(pictures)].tolist():
        add(episode, caption="Failure")
    # A remote episode that has been scanned is in the cache already.
    others = statistics.ids[statistics.is_scanned] if scan.dataset.files.is_remote else statistics.ids
    if scan.is_running and scan.dataset.files.is_remote:
        others = others[:0]
    others = others[~np.isin(others, list(pictures))]
    for episode in others[sorted(evenly_spaced(len(others), PICTURED - len(pictures)))].tolist() if len(others) else ():
        add(episode)
    return list(pictures.values())
