"""The Dataset page's requests, and the player's for findings and reviews."""

import json
from dataclasses import asdict

from starlette.exceptions import HTTPException
from starlette.routing import BaseRoute

from ....analysis.scan import Depth
from ....curation.reviews import Reviews
from ....curation.reviews.matching import match
from ....curation.selection import Selection
from ....curation.table import neighbourhood
from ....loaders.errors import DatasetError
from ....player.groups import plot_groups
from ....player.landmarks import grasp_marks, grasps_in
from ....player.manifest import NEIGHBOURS
from ....player.meanings import meanings_spec, meanings_version
from ...state import Workspace
from ..endpoint import Call, Handler, routes_for
from ..reviews import serialisers, targets
from . import (
    charts,
    comparing,
    evaluating,
    exporting,
    files,
    findings,
    insights,
    layout,
    listing,
    overview,
    recipes,
    state,
    table,
)
from .payloads import Dimensions, EpisodeStatus, Progress
from .thumbnails import thumbnail


def dataset_routes(workspace: Workspace) -> list[BaseRoute]:
    reading: dict[str, Handler] = {
        "datasets/{token}/progress": lambda call: state.progress(call.scan),
        "datasets/{token}/overview": overview.overview,
        "datasets/{token}/unused": files.unused,
        "datasets/{token}/other-reviews": files.other_reviews,
        "datasets/{token}/dimensions": dimensions,
        "datasets/{token}/episodes": listing.episodes,
        "datasets/{token}/names": table.names,
        "datasets/{token}/offers": table.offers,
        "datasets/{token}/plot": table.plot,
        "datasets/{token}/evidence": findings.evidence,
        "datasets/{token}/insights": insights.insights,
        "datasets/{token}/subsets": insights.subsets,
        "datasets/{token}/thumbnails/{id:int}": thumbnail,
        "datasets/{token}/export": exporting.state,
        "datasets/{token}/recipe.json": recipes.saved,
        "datasets/{token}/bands": comparing.bands,
        "episodes/{token}/relatives": comparing.relatives,
        "episodes/{token}/earlier": files.earlier_link,
        "episodes/{token}/findings": episode_status,
        "episodes/{token}/meanings": episode_meanings,
    }
    posted: dict[str, Handler] = {
        "datasets/{token}/layout": layout.change,
        "datasets/{token}/rates": evaluating.rates,
        "datasets/{token}/with-predictions": evaluating.with_predictions,
        "datasets/{token}/scan": control_scan,
        "datasets/{token}/scan-subset": insights.scan_subset,
        "datasets/{token}/export": exporting.steer,
        "datasets/{token}/recipe": recipes.edit,
        "datasets/{token}/load-recipe": recipes.load,
        "datasets/{token}/preview-export": exporting.preview,
        "episodes/{token}/check-frames": check_frames,
    }
    return routes_for(workspace, reading, posted)


def dimensions(call: Call) -> Dimensions:
    statistics = call.scan.snapshot().statistics
    return {"signals": charts.dimensions(statistics), "scanned": statistics.scanned, "count": len(statistics.ids)}


def control_scan(call: Call) -> Progress:
    given, scan = call.json(), call.scan
    action, tab = given.get("do"), str(given.get("tab") or "")[:64] or None
    if action not in ("stop", "again", "rows", "samples", "frames"):
        raise HTTPException(400, "`do` must be stop, again, rows, samples or frames.")
    is_someone_elses = scan.is_running and (tab is None or not scan.job or scan.job.starter != tab)
    if not scan.may_review and (is_someone_elses or action == "again"):
        raise HTTPException(403, "All visitors share this scan, so you can only stop one that you started.")
    if action == "stop":
        scan.stop()
    elif action == "again":
        scan.scanner.store.forget()
        scan = call.workspace.scans.of(scan.address, scan.dataset, anew=True)
    else:
        scan.start(depth=Depth[action.upper()], starter=tab)
    return state.progress(scan)


def episode_status(call: Call) -> EpisodeStatus:
    scan, opened, selection = call.scan, call.opened, Selection.from_query(call.query)
    position = scan.dataset.position_of(opened.episode.id)
    near = neighbourhood(scan, selection, position, NEIGHBOURS) if selection.query() else None
    if not scan.starts_with_sample or (near and near["isPartial"]):
        scan.begin()
    try:
        reviews, objection = scan.review_store.current(), serialisers.why_not_review(call)
    except DatasetError as error:
        reviews, objection = Reviews(), str(error)
    unsettled = [each for each in reviews.unsettled if opened.episode.id in each.candidates]
    progress = state.progress(scan)  # first, or the scan could end unnoticed after the findings were taken
    snapshot = scan.snapshot(position)
    grasps = grasps_in(scan, snapshot, opened.episode)
    return {
        "findings": findings.episode_findings(snapshot, position, reviews),
        "suggestions": insights.suggestions(snapshot, position, grasps, len(opened.episode)),
        "grasps": grasp_marks(grasps),
        "broken": int(snapshot.assessment.whose_worst_is("error").sum()),
        "isChecked": bool(snapshot.depths[position]),
        "hasFrames": bool(snapshot.depths[position] == Depth.FRAMES),
        "progress": progress,
        "dismissed": [
            findings.described(each, snapshot, reviews) for each in snapshot.assessment.dismissed.get(position, [])
        ],
        "review": serialisers.review_spec(reviews.of(opened.episode.id)),
        "unsettled": list(map(serialisers.unsettled_spec, unsettled)),
        "labels": serialisers.used_labels(scan, reviews),
        "cannotReview": objection,
        "signing": serialisers.signing(call.workspace.settings, call.headers),
        "isReplaced": _is_replaced(call),
        "meaningsVersion": meanings_version(scan.results.meanings),
        "selection": near,
    }


def episode_meanings(call: Call) -> dict[str, object]:
    """Returns the parts of the manifest that change when a scan settles the meanings."""
    dataset, episode = call.scan.dataset, call.opened.episode
    meanings = call.scan.scanner.meanings_for(episode)
    return {
        "meanings": meanings_spec(meanings, dataset),
        "groups": [asdict(group) for group in plot_groups(episode.shown_signals, meanings)],
        "layout": layout.layout_spec(dataset, meanings),
    }


def _is_replaced(call: Call) -> bool:
    """Says whether the recording that the player first showed under this number may have been replaced."""
    episode = call.opened.episode.id
    try:
        first = targets.fingerprint(json.loads(call.query["first"]), episode)
    except (KeyError, RecursionError, ValueError):
        return False
    return match(first, call.scan.review_store.catalogue).episode != episode


def check_frames(call: Call) -> None:
    position = call.scan.dataset.position_of(call.opened.episode.id)
    call.scan.scanner.scan_one(position, Depth.FRAMES, read=call.opened.as_read)
