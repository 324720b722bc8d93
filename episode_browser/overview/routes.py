"""The Dataset page's requests, and the player's for findings and reviews. They name what a page has opened."""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any
from weakref import WeakValueDictionary

import anyio.to_thread
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from .. import library, reviews
from ..checks import content_digest
from ..loaders import DatasetError, RemoteError, malformed_as_error
from ..player import NEIGHBOURS, NO_STORE
from ..settings import LAUNCH
from . import charts, state
from .keep_list import applying_now, keep_list
from .selection import Selection, neighbourhood
from .survey import Survey, survey_of
from .thumbnails import thumbnail

LARGEST_BODY = 256 << 20
LONGEST_NOTE = 10_000
OWN_PAGE = "x-episode-browser"  # another site's page cannot set a header on a request to this server
THREADS = 4
_THREADS: WeakValueDictionary[tuple[str, object], anyio.CapacityLimiter] = WeakValueDictionary()

Handler = Callable[[Request, Survey, bytes], object]


def overview_routes() -> list[BaseRoute]:
    reading: dict[str, Handler] = {
        "datasets/{token}/progress": lambda _, survey, __: state.progress(survey),
        "datasets/{token}/overview": overview,
        "datasets/{token}/declared": declared,
        "datasets/{token}/dimensions": dimensions,
        "datasets/{token}/episodes": episodes,
        "datasets/{token}/thumbnails/{id:int}": picture,
        "datasets/{token}/commands": commands,
        "datasets/{token}/reviews.{kind}": export,
        "episodes/{token}/findings": findings,
    }
    changing: dict[str, Handler] = {
        "datasets/{token}/scan": steer_scan,
        "datasets/{token}/review": review_selection,
        "datasets/{token}/import": import_reviews,
        "datasets/{token}/undo": undo,
        "episodes/{token}/undo": undo,
        "episodes/{token}/review": review_episode,
        "episodes/{token}/check-frames": check_frames,
    }
    return [
        Route(f"/{path}", _endpoint(handler, for_episode=path.startswith("episodes")), methods=[method])
        for method, handlers in (("GET", reading), ("POST", changing))
        for path, handler in handlers.items()
    ]


def _endpoint(handler: Handler, *, for_episode: bool) -> Callable[[Request], Awaitable[Response]]:
    def respond(request: Request, body: bytes) -> Response:
        try:
            if (survey := _survey_for(request, for_episode=for_episode)) is None:
                return PlainTextResponse("The dataset has changed, or the server has restarted.", 404, NO_STORE)
            answer = handler(request, survey, body)
        except DatasetError as error:
            return PlainTextResponse(str(error).encode(errors="replace"), 422, NO_STORE)
        return (
            answer if isinstance(answer, Response) else Response(json.dumps(answer), 200, NO_STORE, "application/json")
        )

    async def endpoint(request: Request) -> Response:
        body = bytearray()
        if request.method == "POST" and OWN_PAGE not in request.headers:
            raise HTTPException(403, "Only this app's own pages may change anything.")
        async for chunk in request.stream():
            body += chunk
            if len(body) > (LARGEST_BODY if handler is import_reviews and LAUNCH.may_review else 8 * LONGEST_NOTE):
                raise HTTPException(413, "The request is too large.")
        # A gallery that waits for a server must not hold up the rest of its page, or other datasets.
        threads = _THREADS.setdefault((request.path_params["token"], handler), anyio.CapacityLimiter(THREADS))
        return await anyio.to_thread.run_sync(respond, request, bytes(body), limiter=threads)

    return endpoint


def _survey_for(request: Request, *, for_episode: bool) -> Survey | None:
    """None unless the token still names what its page shows. An episode is left in `request.state.opened`."""
    token = request.path_params["token"]
    address, episode_id = library.origin_of(token) or (None, None)
    if address is None or for_episode != (episode_id is not None):
        return None
    dataset = library.dataset_at(address)
    if episode_id is not None:
        if not dataset.has_episode(episode_id):
            return None
        request.state.opened = opened = library.open_episode(address, dataset, episode_id)
        # While a dataset is recorded its tokens change, but a review of the same recording still holds.
        shown = library.as_it_was(token) if request.method == "POST" else None
        if opened.token != token and (shown is None or content_digest(shown) != content_digest(opened.episode)):
            return None
    return survey_of(address, dataset)


def _object(body: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(body))
    except (RecursionError, TypeError, ValueError):
        raise HTTPException(400, "The request is not a JSON object.") from None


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
    match _object(body).get("do"):
        case "stop":
            survey.stop()
        case "again":
            survey = survey_of(survey.address, survey.dataset, anew=True)
        case "rows" | "frames" as depth:
            survey.start(frames=depth == "frames")
        case _:
            raise HTTPException(400, "`do` must be stop, again, rows or frames.")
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


def _require_permission() -> None:
    if not LAUNCH.may_review:
        raise HTTPException(403, "This server is shared, and was started without --allow-reviews.")


def _changes(given: dict[str, Any], steps: int = 0) -> dict[str, object]:
    _require_permission()
    note, step = given.get("note"), given.get("step")
    if "verdict" in given and given["verdict"] in (None, *reviews.VERDICTS):
        return {"verdict": given["verdict"]}
    if (
        isinstance(note, str)
        and len(note) <= LONGEST_NOTE
        and (step is None or (type(step) is int and 0 <= step < steps))
    ):
        return {"note": note.strip().encode(errors="replace").decode(), "step": step if note.strip() else None}
    raise HTTPException(400, f"Give a verdict, or a note of at most {LONGEST_NOTE:,} characters at one of the steps.")


def review_episode(request: Request, survey: Survey, body: bytes) -> object:
    episode = request.state.opened.episode
    changes = _changes(_object(body), len(episode))
    if not request.state.opened.has_arrived:
        raise HTTPException(409, "Part of this episode did not arrive. Reload, and review it then.")
    return {"change": survey.ledger.record([episode.id], changes, content_digest(episode))}


def review_selection(request: Request, survey: Survey, body: bytes) -> object:
    changes, selection = _changes(given := _object(body)), Selection.from_query(request.query_params)
    with survey.lock:
        ids = survey.tally.ids[selection.matches(survey)]
    if given.get("selection") != f"{survey.ledger.revision} {state.fingerprint(ids)}":
        raise HTTPException(409, "Other episodes match by now, so nothing was changed. Look again, or stop the scan.")
    return {"change": survey.ledger.record(ids.tolist(), changes), "count": len(ids)}


def undo(_: Request, survey: Survey, body: bytes) -> object:
    _require_permission()
    if type(change := _object(body).get("change")) is not int or not 0 < change < 2**63:
        raise HTTPException(400, "`change` must be the number of a change.")
    survey.ledger.undo(change)
    return {}


def import_reviews(request: Request, survey: Survey, body: bytes) -> object:
    _require_permission()
    name = request.query_params.get("name", "The file")
    found = reviews.read_file(name, body, survey.ledger.revision)
    applying = applying_now(survey, found)
    if not applying:
        cause = "its reviews are of other episodes than those that have these numbers here"
        raise DatasetError(name, cause, "Open the dataset, or the revision, that it was made for.")
    change = survey.ledger.add(replace(review, revision=survey.ledger.revision) for review in applying)
    return {"change": change, "count": len(applying), "left": len(found) - len(applying)}


def commands(request: Request, survey: Survey, _: bytes) -> object:
    chosen = keep_list(survey, only_kept=request.query_params.get("only") == "kept")
    return {
        "keep": len(chosen.keep),
        "drop": len(chosen.drop),
        "changed": [[review.episode, review.verdict, review.note] for review, applies in chosen.reviews if not applies][
            :200
        ],
        "commands": list(map(asdict, survey.dataset.training_commands(chosen.keep, chosen.drop))),
    }


def export(request: Request, survey: Survey, _: bytes) -> Response:
    chosen = keep_list(survey, only_kept=request.query_params.get("only") == "kept")
    if request.path_params["kind"] == "csv":
        return Response(reviews.as_csv(chosen.reviews), 200, NO_STORE, "text/csv")
    return Response(
        reviews.as_json(survey.dataset, chosen.reviews, chosen.keep, chosen.drop), 200, NO_STORE, "application/json"
    )
