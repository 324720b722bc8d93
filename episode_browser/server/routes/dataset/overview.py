"""What the Dataset page's header and Overview show."""

from collections import defaultdict
from typing import Any, TypedDict

import numpy as np

from ....analysis.checks import checks_by_name, evenly_spaced
from ....analysis.scan import Snapshot
from ....curation.table import table_of
from ....loaders.readers import Array
from ....player.meanings import meanings_spec
from ....player.payloads import MeaningsSpec
from ...state import DatasetScan
from ..endpoint import Call
from ..reviews import serialisers
from ..reviews.payloads import ReviewCounts
from . import charts, findings, layout, state
from .payloads import About, Checks, PerEpisode

PICTURED, USUAL_PICTURED = 8, 2


class Pictured(TypedDict):
    id: int
    step: int | None
    """None stands for the last step."""
    camera: str | None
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
    hasSignals: bool
    isCostlyToRead: bool
    scanned: int
    withoutFrames: int
    failed: int
    failedAndFaulty: int
    """So many of the failures count as broken or doubtful too. Dropped episodes are in none of these counts."""
    standingOut: int
    """So many episodes stand out, though they have no problem and no verdict."""
    edition: str
    sceneCamera: str | None
    """Small pictures are taken from it, unless that is the first camera anyway."""
    pictured: list[Pictured]
    trainer: Trainer | None
    meanings: MeaningsSpec
    layout: dict[str, Any]


def overview(call: Call) -> Overview:
    snapshot = call.scan.snapshot()
    statistics, answer = snapshot.statistics, snapshot.trainer
    standing_out = _standing_out(call.scan, snapshot)
    about, has_failed = state.about(call.scan, snapshot), state.has_outcome(call.scan, "failure")
    has_failed = has_failed & _is_kept(call.scan, snapshot)
    return {
        "about": about,
        "checks": call.scan.cached(
            "checks", (snapshot, call.scan.readable_reviews()), lambda: findings.checks(call.scan, snapshot)
        ),
        "reviews": serialisers.review_counts(call),
        "lengths": charts.per_episode(snapshot, statistics.lengths),
        "returns": charts.per_episode(snapshot, statistics.returns),
        "hasSignals": bool(statistics.distributions),
        "isCostlyToRead": call.scan.starts_with_sample,
        "scanned": statistics.scanned,
        "withoutFrames": int(snapshot.without_frames.sum()),
        "failed": int(has_failed.sum()),
        "failedAndFaulty": int((has_failed & snapshot.assessment.is_faulty).sum()),
        "standingOut": len(standing_out),
        "edition": call.scan.name,
        "sceneCamera": state.pictured_camera(call.scan, snapshot),
        "trainer": {"loads": answer.loads, "sentence": answer.sentence, "reasons": answer.reasons} if answer else None,
        "pictured": pictured(call.scan, snapshot, standing_out),
        "meanings": meanings_spec(statistics.meanings, call.scan.dataset),
        "layout": layout.layout_spec(call.scan.dataset, statistics.meanings),
    }


def _is_kept(scan: DatasetScan, snapshot: Snapshot) -> Array:
    dropped = [episode for episode, review in scan.readable_reviews().by_episode.items() if not review.is_kept()]
    return ~np.isin(snapshot.statistics.ids, dropped)


def _standing_out(scan: DatasetScan, snapshot: Snapshot) -> Array:
    """Returns their positions, in the order in which they need a look."""
    table = table_of(scan)
    ranking, has_no_verdict = table.ranking, np.asarray(table.columns["verdict"].values) == "none"
    is_new = ranking.stands_out & has_no_verdict & ~snapshot.assessment.is_faulty & ~ranking.labels.has_failed
    positions = np.flatnonzero(is_new)
    return positions[np.argsort(-ranking.needs_look[positions], kind="stable")]


def pictured(scan: DatasetScan, snapshot: Snapshot, standing_out: Array) -> list[Pictured]:
    """Returns a picture of each kind of problem, then second ones, then what stands out, and then usual episodes."""
    if not snapshot.has_cameras:
        return []
    statistics, pictures = snapshot.statistics, list[Pictured]()
    is_kept, has_failed = _is_kept(scan, snapshot), state.has_outcome(scan, "failure")
    kinds = _problems_by_kind(snapshot)
    if failures := statistics.ids[is_kept & has_failed][:PICTURED].tolist():
        kinds.append([_at_the_end(episode, "Failed") for episode in failures])

    def not_yet_shown(kind: list[Pictured]) -> list[Pictured]:
        return [each for each in kind if all(each["id"] != other["id"] for other in pictures)]

    for kind in kinds[:PICTURED]:
        pictures.append((not_yet_shown(kind) or kind)[0])
    for kind in kinds * PICTURED:
        if len(pictures) < PICTURED // 2:
            pictures += [each for each in not_yet_shown(kind) if _may_have_picture(scan, snapshot, each["id"])][:1]
    # A few places are left for usual episodes, beside which the others can be judged.
    for kind in _reasons_by_kind(scan, snapshot, standing_out) * PICTURED:
        if len(pictures) < PICTURED - USUAL_PICTURED:
            pictures += not_yet_shown(kind)[:1]
    is_offered = is_kept & ~np.isin(statistics.ids, [each["id"] for each in pictures])
    if scan.dataset.files.is_remote:
        # An episode that has been scanned is in the cache already.
        is_offered &= statistics.is_scanned & (not scan.is_running)
    # A picture with no badge suggests a usual episode, so one with a problem is taken only for want of those.
    is_usual = is_offered & ~snapshot.assessment.is_faulty & ~has_failed & ~scan.ranking().stands_out
    others, room = statistics.ids[is_usual if is_usual.any() else is_offered], PICTURED - len(pictures)
    chosen = others[sorted(evenly_spaced(len(others), room))].tolist() if len(others) and room else []
    return pictures + list(map(_at_the_end, chosen))


def _may_have_picture(scan: DatasetScan, snapshot: Snapshot, episode: int) -> bool:
    """It has none if the scan looked and found every camera missing, damaged or blank."""
    pictures, position = snapshot.statistics.pictures, scan.dataset.position_of(episode)
    return not pictures.is_sampled[position] or any(pictures.has_samples(name, position) for name in pictures.cameras)


def _at_the_end(episode: int, caption: str = "") -> Pictured:
    return {"id": episode, "step": None, "camera": None, "severity": None, "caption": caption}


def _reasons_by_kind(scan: DatasetScan, snapshot: Snapshot, standing_out: Array) -> list[list[Pictured]]:
    ranking, kinds = scan.ranking(), defaultdict[str, list[Pictured]](list)
    for position in standing_out[: PICTURED**2].tolist():
        reason, episode = ranking.reasons(position)[0], int(snapshot.statistics.ids[position])
        kinds[reason.kind].append(_at_the_end(episode, reason.text) | {"step": reason.step, "camera": reason.camera})
    return list(kinds.values())


def _problems_by_kind(snapshot: Snapshot) -> list[list[Pictured]]:
    """Returns a few episodes for each check that has open errors or warnings, the worst checks first."""
    kinds = defaultdict[str, dict[int, Pictured]](dict)
    for finding in snapshot.assessment.open_findings:
        check = checks_by_name()[finding.check]
        is_visible = finding.episode is not None or finding.shared_by or check.marks_example
        if finding.severity != "note" and is_visible and finding.place and len(kinds[check.name]) < PICTURED:
            episode, step = finding.place
            picture: Pictured = {
                "id": episode,
                "step": step,
                "camera": None,
                "severity": finding.severity,
                "caption": check.title,
            }
            kinds[check.name].setdefault(episode, picture)
    return [list(kind.values()) for kind in kinds.values()]
