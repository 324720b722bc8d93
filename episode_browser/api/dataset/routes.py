"""The Dataset page's requests, and the player's for findings and reviews."""

from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ...loaders import DatasetError, RemoteError, malformed_as_error
from ...scan import Depth
from ...workspace import Selection, Workspace, neighbourhood
from ..player import NEIGHBOURS
from ..serving import NO_STORE
from . import charts, review_routes, state
from .endpoint import Call, Handler, endpoint_for
from .payloads import Dimensions, EpisodeStatus, HeatMap, Listing, Overview, Progress
from .thumbnails import thumbnail


def dataset_routes(workspace: Workspace) -> list[BaseRoute]:
    reading: dict[str, Handler] = {
        "datasets/{token}/progress": lambda call: state.progress(call.scan),
        "datasets/{token}/overview": overview,
        "datasets/{token}/declared": declared,
        "datasets/{token}/dimensions": dimensions,
        "datasets/{token}/episodes": episodes,
        "datasets/{token}/thumbnails/{id:int}": picture,
        "datasets/{token}/commands": review_routes.commands,
        "datasets/{token}/reviews.{kind}": review_routes.export,
        "episodes/{token}/findings": findings,
    }
    changing: dict[str, Handler] = {
        "datasets/{token}/scan": steer_scan,
        "datasets/{token}/review": review_routes.review_selection,
        "datasets/{token}/import": review_routes.import_reviews,
        "datasets/{token}/undo": review_routes.undo,
        "episodes/{token}/undo": review_routes.undo,
        "episodes/{token}/review": review_routes.review_episode,
        "episodes/{token}/check-frames": check_frames,
    }
    return [
        Route(
            f"/{path}",
            endpoint_for(
                workspace, handler, for_episode=path.startswith("episodes"), takes_file=path.endswith("import")
            ),
            methods=[method],
        )
        for method, handlers in (("GET", reading), ("POST", changing))
        for path, handler in handlers.items()
    ]


def overview(call: Call) -> Overview:
    snapshot = call.scan.snapshot()
    statistics = snapshot.statistics
    return {
        "about": state.about(call.scan, snapshot),
        "checks": state.checks(snapshot),
        "reviews": state.review_counts(call.scan, snapshot),
        "lengths": charts.per_episode(snapshot, statistics.lengths),
        "returns": charts.per_episode(snapshot, statistics.returns),
        "heatMap": charts.heat_map(statistics),
        "scanned": statistics.scanned,
    }


def declared(call: Call) -> HeatMap | None:
    return call.scan.remembered("declared", None, lambda: charts.declared_heat_map(call.scan.dataset))


def dimensions(call: Call) -> Dimensions:
    statistics = call.scan.snapshot().statistics
    return {"signals": charts.dimensions(statistics), "scanned": statistics.scanned, "count": len(statistics.ids)}


def episodes(call: Call) -> Listing:
    page = call.query.get("page", "")
    number = int(page) if page.isdecimal() and len(page) < 10 else 1
    return state.page_of_episodes(call.scan, Selection.from_query(call.query), number)


def picture(call: Call) -> Response:
    if call.query.get("edition") != call.scan.name:  # the number may be another episode's by now
        raise HTTPException(404)
    with malformed_as_error(call.scan.dataset.location, "the frame"):
        data = thumbnail(call.scan, call.path["id"])
    kind = "image/png" if data.startswith(b"\x89PNG") else "image/jpeg"
    return Response(data, 200, NO_STORE | {"Cache-Control": "private, max-age=86400"}, kind)


def steer_scan(call: Call) -> Progress:
    given, scan = call.json(), call.scan
    action, tab = given.get("do"), str(given.get("tab") or "")[:64] or None
    if action not in ("stop", "again", "rows", "frames"):
        raise HTTPException(400, "`do` must be stop, again, rows or frames.")
    is_anothers = scan.is_running and (tab is None or not scan.run or scan.run.starter != tab)
    if not scan.may_review and (is_anothers or action == "again"):
        raise HTTPException(403, "All visitors share this scan, so you can only stop one that you started.")
    if action == "stop":
        scan.stop()
    elif action == "again":
        scan.scanner.store.forget()
        scan = call.workspace.scans.of(scan.address, scan.dataset, anew=True)
    else:
        scan.start(frames=action == "frames", starter=tab)
    return state.progress(scan)


def findings(call: Call) -> EpisodeStatus:
    scan, opened, selection = call.scan, call.opened, Selection.from_query(call.query)
    position = scan.dataset.position_of(opened.episode.id)
    digest = opened.episode.digest if opened.has_arrived else None
    if digest and scan.results.digests[position] not in (0, digest):  # its file has been replaced
        scan = call.workspace.scans.of(scan.address, scan.dataset, anew=True)
    if not scan.starts_with_sample or selection.depends_on_scan(scan.snapshot().statistics):
        scan.begin()
    with suppress(RemoteError):  # the player says so itself
        scan.scanner.scan_one(position, read=opened.as_read)
    try:
        review = state.reviewed(scan, scan.ledger.current().get(opened.episode.id), digest)
        failure = None if scan.may_review else "This server was started without --allow-reviews."
    except DatasetError as error:
        review, failure = None, str(error)
    progress = state.progress(scan)  # first, or the scan could end unnoticed after the findings were taken
    snapshot = scan.snapshot(position)
    return {
        "findings": state.episode_findings(snapshot, position),
        "broken": int(snapshot.assessment.whose_worst_is("error").sum()),
        "isChecked": bool(snapshot.depths[position]),
        "hasFrames": bool(snapshot.depths[position] == Depth.FRAMES),
        "progress": progress,
        "review": review,
        "cannotReview": failure,
        "selection": neighbourhood(scan, selection, position, NEIGHBOURS) if selection.query() else None,
    }


def check_frames(call: Call) -> None:
    position = call.scan.dataset.position_of(call.opened.episode.id)
    call.scan.scanner.scan_one(position, frames=True, read=call.opened.as_read)
