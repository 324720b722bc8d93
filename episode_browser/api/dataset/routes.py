"""The Dataset page's requests, and the player's for findings and reviews. They name what a page has opened."""

from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ..checks import content_digest
from ..loaders import DatasetError, RemoteError, malformed_as_error
from ..player import NEIGHBOURS, NO_STORE
from ..settings import LAUNCH
from . import charts, review_routes, state
from .endpoint import Handler, endpoint_for, json_object
from .selection import Selection, neighbourhood
from .survey import Survey, survey_of
from .thumbnails import thumbnail


def overview_routes() -> list[BaseRoute]:
    reading: dict[str, Handler] = {
        "datasets/{token}/progress": lambda _, survey, __: state.progress(survey),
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
            endpoint_for(handler, for_episode=path.startswith("episodes"), takes_file=path.endswith("import")),
            methods=[method],
        )
        for method, handlers in (("GET", reading), ("POST", changing))
        for path, handler in handlers.items()
    ]


def overview(_: Request, survey: Survey, __: bytes) -> object:
    with survey.lock:
        return {
            "about": state.about(survey),
            "checks": state.checks(survey),
            "reviews": state.review_counts(survey),
            "lengths": charts.per_episode(survey, survey.tally.lengths),
            "returns": charts.per_episode(survey, survey.tally.returns),
            "heatMap": charts.heat_map(survey),
            "scanned": survey.tally.scanned,
        }


def declared(_: Request, survey: Survey, __: bytes) -> object:
    return survey.remembered("declared", None, lambda: charts.declared_heat_map(survey))


def dimensions(_: Request, survey: Survey, __: bytes) -> object:
    with survey.lock:
        return {"signals": charts.dimensions(survey), "scanned": survey.tally.scanned, "count": len(survey.dataset)}


def episodes(request: Request, survey: Survey, _: bytes) -> object:
    page = request.query_params.get("page", "")
    with survey.lock:
        selection = Selection.from_query(request.query_params)
        return state.page_of_episodes(survey, selection, int(page) if page.isdecimal() and len(page) < 10 else 1)


def picture(request: Request, survey: Survey, _: bytes) -> Response:
    if request.query_params.get("edition") != survey.name:  # the number may be another episode's by now
        raise HTTPException(404)
    with malformed_as_error(survey.dataset.location, "the frame"):
        data = thumbnail(survey, request.path_params["id"])
    kind = "image/png" if data.startswith(b"\x89PNG") else "image/jpeg"
    return Response(data, 200, NO_STORE | {"Cache-Control": "private, max-age=86400"}, kind)


def steer_scan(_: Request, survey: Survey, body: bytes) -> object:
    given = json_object(body)
    action, tab = given.get("do"), str(given.get("tab") or "")[:64] or None
    if action not in ("stop", "again", "rows", "frames"):
        raise HTTPException(400, "`do` must be stop, again, rows or frames.")
    is_anothers = survey.is_running and (tab is None or not survey.run or survey.run.starter != tab)
    if not LAUNCH.may_review and (is_anothers or action == "again"):
        raise HTTPException(403, "All visitors share this scan, so you can only stop one that you started.")
    if action == "stop":
        survey.stop()
    elif action == "again":
        survey = survey_of(survey.address, survey.dataset, anew=True)
    else:
        survey.start(frames=action == "frames", starter=tab)
    return state.progress(survey)


def findings(request: Request, survey: Survey, _: bytes) -> object:
    opened, selection = request.state.opened, Selection.from_query(request.query_params)
    position = survey.dataset.position_of(opened.episode.id)
    content = content_digest(opened.episode)
    if survey.tally.contents[position] not in (0, content) and opened.has_arrived:  # its file has been replaced
        survey = survey_of(survey.address, survey.dataset, anew=True)
    if not survey.starts_with_sample or selection.depends_on_scan(survey):
        survey.begin()
    with suppress(RemoteError):  # the player says so itself
        survey.look_at(position, opened.as_read)
    try:
        review = state.reviewed(
            survey, survey.ledger.current().get(opened.episode.id), content if opened.has_arrived else None
        )
        failure = None if LAUNCH.may_review else "This server was started without --allow-reviews."
    except DatasetError as error:
        review, failure = None, str(error)
    with survey.lock:
        return state.episode_findings(survey, position) | {
            "progress": state.progress(survey),
            "review": review,
            "cannotReview": failure,
            "selection": neighbourhood(survey, selection, position, NEIGHBOURS) if selection.query() else None,
        }


def check_frames(request: Request, survey: Survey, _: bytes) -> object:
    opened = request.state.opened
    survey.look_at(survey.dataset.position_of(opened.episode.id), opened.as_read, frames=True)
    return {}
