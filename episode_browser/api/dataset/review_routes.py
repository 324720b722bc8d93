"""The requests that change reviews, or hand them on."""

from dataclasses import asdict, replace
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from .. import reviews
from ..checks import content_digest
from ..loaders import DatasetError
from ..player import NO_STORE
from ..settings import LAUNCH
from . import state
from .endpoint import json_object
from .keep_list import applying_now, keep_list
from .selection import Selection
from .survey import Survey

LONGEST_NOTE = 10_000
CHANGED_LISTED = 200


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
    changes = _changes(json_object(body), len(episode))
    if not request.state.opened.has_arrived:
        raise HTTPException(409, "Part of this episode did not arrive. Reload, and review it then.")
    return {"change": survey.ledger.record([episode.id], changes, content_digest(episode))}


def review_selection(request: Request, survey: Survey, body: bytes) -> object:
    changes, selection = _changes(given := json_object(body)), Selection.from_query(request.query_params)
    with survey.lock:
        ids = survey.tally.ids[selection.matches(survey)]
    if given.get("selection") != state.selection_stamp(survey, ids):
        raise HTTPException(409, "Other episodes match by now, so nothing was changed. Look again, or stop the scan.")
    return {"change": survey.ledger.record(ids.tolist(), changes), "count": len(ids)}


def undo(_: Request, survey: Survey, body: bytes) -> object:
    _require_permission()
    if type(change := json_object(body).get("change")) is not int or not 0 < change < 2**63:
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
    changed = [[review.episode, review.verdict, review.note] for review, applies in chosen.reviews if not applies]
    return {
        "keep": len(chosen.keep),
        "drop": len(chosen.drop),
        "changed": changed[:CHANGED_LISTED],
        "commands": list(map(asdict, survey.dataset.training_commands(chosen.keep, chosen.drop))),
    }


def export(request: Request, survey: Survey, _: bytes) -> Response:
    chosen = keep_list(survey, only_kept=request.query_params.get("only") == "kept")
    if request.path_params["kind"] == "csv":
        return Response(reviews.as_csv(chosen.reviews), 200, NO_STORE, "text/csv")
    return Response(
        reviews.as_json(survey.dataset, chosen.reviews, chosen.keep, chosen.drop), 200, NO_STORE, "application/json"
    )
