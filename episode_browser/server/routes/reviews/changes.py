"""The requests that change reviews, and those that show a change before it is made."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from functools import wraps
from typing import Any, TypeVar

from starlette.exceptions import HTTPException

from ....curation.reviews import ChangeRequest, ChangeResult, Edit, Review, values
from ....curation.reviews.conflicts import ConflictError
from ....curation.reviews.importing import Import, plan_import
from ....curation.reviews.on_demand import read_limit
from ....curation.reviews.spans import step_count
from ....curation.reviews.store import EditsFor
from ..endpoint import Call
from .accepting import Acceptance
from .edits import TooShortError, edits_for, remedy_of, stretch_edits, trims_of
from .effects import effect_of
from .payloads import Changed, Effect, FixPreview, Located, TrimPreview, Undone
from .serialisers import signing, why_not_review
from .targets import CHANGED, episodes_now, stretch_targets, targets

Answer = TypeVar("Answer")

TRIMS_LISTED = 200


def _permitted(handler: Callable[[Call], Answer]) -> Callable[[Call], Answer]:
    @wraps(handler)
    def guarded(call: Call) -> Answer:
        if objection := why_not_review(call):
            raise HTTPException(403, objection)
        try:
            return handler(call)
        except ValueError as error:
            raise HTTPException(400, f"Nothing was changed: {error}.") from error
        except ConflictError as error:
            raise HTTPException(412, str(error)) from error

    return guarded


def _request(call: Call, given: Mapping[str, Any]) -> ChangeRequest:
    default = signing(call.workspace.settings, call.headers)
    typed = "" if default["isFixed"] else values.text(given.get("author"), "author")
    if not (request := values.text(given.get("request"), "label")):
        raise ValueError("the request has no id")
    since = None if given.get("since") is None else values.whole_number(given["since"], "last change")
    return ChangeRequest(typed or default["name"], request, since)


def _answer(result: ChangeResult) -> Changed:
    return {"changed": result.changed, "agreed": result.agreed, "overrides": list(result.overrides)}


@_permitted
def review(call: Call) -> Changed:
    given = call.json()
    request = _request(call, given)
    if earlier := call.scan.review_store.result_of(request):  # its filter may no longer match what it changed
        return _answer(earlier)
    stale: list[int] = []
    edits: EditsFor
    if "suggestions" in given:
        acceptance = Acceptance(call, given)
        episodes, edits, stale = acceptance.episodes, acceptance.edits, acceptance.stale
    elif "stretches" in given:
        call, found = stretch_targets(call, given)
        episodes, edits = list(found), stretch_edits(given.get("edit"), call.scan, found)
    else:
        call, episodes = targets(call, given)
        edits = edits_for(given.get("edit"), call.scan, episodes, request.author)
    store, too_short = call.scan.review_store, list[int]()

    def possible_edits(review: Review) -> Iterable[Edit]:
        """Among several episodes, one that would become too short is left alone, and the answer names it."""
        try:
            return edits(review)
        except TooShortError:
            if len(episodes) == 1:
                raise
            too_short.append(review.episode)
            return []

    following = [] if call.scan.dataset.files.is_remote else map(store.next_episode, episodes)
    call.scan.read_for_review(episodes)
    call.scan.read_for_review([episode for episode in following if episode is not None])
    result = store.change(request, episodes, possible_edits)
    if len(episodes) > 1:  # A scan may have read some of them while the change was saved.
        store.remember_recordings()
    answer = _answer(result)
    if too_short:
        answer["tooShort"] = too_short
    if stale:
        answer["stale"] = stale
    return answer


@_permitted
def preview_trim(call: Call) -> TrimPreview:
    given = call.json()
    call, episodes = targets(call, given)
    reviews, rows, too_short = call.scan.review_store.current(), list[Effect](), []
    for episode, trim in trims_of(given.get("ends"), call.scan, episodes).items():
        before = reviews.of(episode)
        effect = effect_of(before, before.edited(trim.edits(before)), trim.length)
        if trim.applied_to(before.trim, before.cuts) is None:
            too_short.append(episode)
        elif effect["removed"]:
            rows.append(effect)
    return {
        "episodes": len(rows),
        "steps": sum(step_count(row["removed"]) for row in rows),
        "tooShort": too_short[:TRIMS_LISTED],
        "tooShortCount": len(too_short),
        "rows": rows[:TRIMS_LISTED],
    }


@_permitted
def preview_fix(call: Call) -> FixPreview:
    given = call.json()
    call, episodes = targets(call, given)
    return remedy_of(given.get("fix"), call.scan, episodes).preview(values.whole_number(given.get("start"), "start"))


def locate(call: Call) -> Located:
    """Tells a page that is about to list the dataset anew which numbers its selected episodes have now."""
    given = call.json()
    try:
        call, episodes = episodes_now(call, given.get("episodes"), given.get("shown"))
    except ValueError as error:
        raise HTTPException(400, f"The request is malformed: {error}.") from error
    return {"episodes": episodes, "revision": call.scan.review_store.catalogue.revision}


@_permitted
def undo(call: Call) -> Undone:
    given = call.json()
    result = call.scan.review_store.undo(_request(call, given), values.text(given.get("undo"), "label"))
    return {"changed": result.changed, "overriddenBy": list(result.overridden_by)}


@_permitted
def settle(call: Call) -> Changed:
    """`choices` pairs a recording with the episode that it is, or with null to discard its review."""
    given = call.json()
    pairs = given.get("choices")
    if not isinstance(pairs, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise ValueError("its choices are not pairs")
    choices: dict[int, int | None] = {}
    for recording, episode in pairs:
        if not isinstance(recording, int):  # It is negative if it was reviewed under an earlier key.
            raise ValueError("a choice names no recording")
        if episode is not None:
            number = values.whole_number(episode, "episode")
            if not call.scan.dataset.has_episode(number):
                raise ValueError(f"there is no episode {number}")
            call, (episode,) = episodes_now(call, [number], given.get("shown"))
            if episode is None:
                raise HTTPException(409, CHANGED)
        choices[recording] = episode
    call.scan.read_for_review([episode for episode in choices.values() if episode is not None])
    return _answer(call.scan.review_store.settle(_request(call, given), choices))


def _planned(call: Call) -> Import:
    catalogue = call.scan.review_store.catalogue
    return plan_import(call.query.get("name", "The file"), call.body, catalogue, read_limit(catalogue))


@_permitted
def preview_import(call: Call) -> dict[str, Any]:
    return asdict(_planned(call).preview(call.scan.review_store.current()))


@_permitted
def import_reviews(call: Call) -> Changed:
    request, store = _request(call, call.query), call.scan.review_store
    if earlier := store.result_of(request):
        return _answer(earlier)
    plan = _planned(call)
    if plan.preview(store.current()).stamp != call.query.get("stamp"):
        raise HTTPException(409, "The reviews or the dataset have changed since the preview. Import the file again.")
    call.scan.read_for_review(list(plan.given))
    return _answer(store.change(request, plan.given, plan.edits_for))
