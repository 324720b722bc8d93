"""The requests for a list of suggested reviews. Accepting them is a change like any other."""

from collections import defaultdict

from starlette.exceptions import HTTPException

from ....curation.reviews import Catalogue
from ...state.suggestions import Row, SuggestionList, basis_of
from ..endpoint import Call
from .accepting import GONE, standings
from .effects import effect_of
from .payloads import SuggestionRow, SuggestionRows, SuggestionStatus


def start(call: Call) -> SuggestionStatus:
    """It waits for a running scan, unless the request says `now`."""
    call.scan.begin()
    if call.scan.is_running and call.json().get("now") is not True:
        return {"state": "waiting"}
    return _status(call, call.workspace.suggestions.newest(call.scan))


def status(call: Call) -> SuggestionStatus:
    return _status(call, call.workspace.suggestions.named(call.scan, call.query.get("list")))


def _status(call: Call, made: SuggestionList | None) -> SuggestionStatus:
    state = made.state if made else "cancelled"
    if made is None or state == "cancelled":
        return {"state": "gone"}
    if state != "done":
        return {"state": state, "list": made.id, "done": made.done, "total": made.total, "failure": made.failure}
    reviews, indexes = call.scan.review_store.current(), defaultdict[str, list[int]](list)
    for episode in made.by_episode:
        for index, standing in standings(made, episode, reviews).items():
            indexes[standing].append(index)
    return {
        "state": state,
        "list": made.id,
        "accepted": indexes["accepted"],
        "stale": indexes["stale"],
        "isOutdated": made.basis != basis_of(call.scan),
    }


def rows(call: Call) -> SuggestionRows:
    made = call.workspace.suggestions.named(call.scan, call.query.get("list"))
    if made is None or made.state != "done":
        raise HTTPException(409, GONE)
    scan = call.scan
    statistics, ranking = scan.snapshot().statistics, scan.ranking()
    texts = list(statistics.task_numbers)

    def described(row: Row) -> SuggestionRow:
        each, catalogue = row.suggestion, scan.review_store.catalogue
        before, position = made.before(each.episode), scan.dataset.position_of(each.episode)
        task, usual = statistics.tasks[position], each.usual
        is_about_ending = each.drop and each.step == each.length - 1
        if usual is None and is_about_ending and (other := ranking.usual(position)) is not None:
            usual = other, max((catalogue.length(other) or 0) - 1, 0)
        return {
            **effect_of(before, each.applied_to(before), each.length),
            "message": each.reason,
            "step": each.step,
            "camera": each.camera,
            "grasps": row.grasps,
            "cautions": row.cautions,
            "kind": each.kind,
            "title": each.title,
            "box": each.box,
            "usual": usual,
            "task": texts[task] if task >= 0 and len(texts) > 1 else None,
            "recording": _recording(catalogue, each.episode),
        }

    return {
        "rows": list(map(described, made.rows)),
        "remarks": made.remarks,
        "lacksPictures": made.lacks_pictures,
        "edition": made.edition,
    }


def _recording(catalogue: Catalogue, episode: int) -> str | None:
    content = catalogue.content(episode)
    return f"{content:x}.{catalogue.with_content(content).index(episode)}" if content else None
