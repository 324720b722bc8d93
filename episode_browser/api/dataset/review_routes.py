"""The requests that change reviews, or hand them on."""

from dataclasses import asdict, replace

from starlette.exceptions import HTTPException
from starlette.responses import Response

from ... import reviews
from ...loaders import DatasetError
from ...workspace import Selection
from ...workspace.keep_list import applying_now, keep_list
from ..serving import NO_STORE
from . import state
from .endpoint import Call
from .payloads import Change, KeepListSpec

LONGEST_NOTE = 10_000
CHANGED_LISTED = 200


def _require_permission(call: Call) -> None:
    if not call.scan.may_review:
        raise HTTPException(403, "This server is shared, and was started without --allow-reviews.")


def _changes(call: Call, steps: int = 0) -> dict[str, object]:
    _require_permission(call)
    given = call.json()
    note, step = given.get("note"), given.get("step")
    if "verdict" in given and given["verdict"] in (None, *reviews.VERDICTS):
        return {"verdict": given["verdict"]}
    is_a_step = step is None or (type(step) is int and 0 <= step < steps)
    if isinstance(note, str) and len(note) <= LONGEST_NOTE and is_a_step:
        return {"note": note.strip().encode(errors="replace").decode(), "step": step if note.strip() else None}
    raise HTTPException(400, f"Give a verdict, or a note of at most {LONGEST_NOTE:,} characters at one of the steps.")


def review_episode(call: Call) -> Change:
    episode = call.opened.episode
    changes = _changes(call, len(episode))
    if not call.opened.has_arrived:
        raise HTTPException(409, "Part of this episode did not arrive. Reload, and review it then.")
    return {"change": call.scan.ledger.record([episode.id], changes, episode.digest)}


def review_selection(call: Call) -> Change:
    changes, scan = _changes(call), call.scan
    snapshot = scan.snapshot()
    ids = snapshot.statistics.ids[Selection.from_query(call.query).matches(scan, snapshot)]
    if call.json().get("selection") != state.selection_stamp(scan, ids):
        raise HTTPException(409, "Other episodes match by now, so nothing was changed. Look again, or stop the scan.")
    return {"change": scan.ledger.record(ids.tolist(), changes), "count": len(ids)}


def undo(call: Call) -> None:
    _require_permission(call)
    change = call.json().get("change")
    if type(change) is not int or not 0 < change < 2**63:
        raise HTTPException(400, "`change` must be the number of a change.")
    call.scan.ledger.undo(change)


def import_reviews(call: Call) -> Change:
    _require_permission(call)
    name, ledger = call.query.get("name", "The file"), call.scan.ledger
    found = reviews.read_file(name, call.body, ledger.revision)
    applying = applying_now(call.scan, found)
    if not applying:
        cause = "its reviews are of other episodes than those that have these numbers here"
        raise DatasetError(name, cause, "Open the dataset, or the revision, that it was made for.")
    change = ledger.add(replace(review, revision=ledger.revision) for review in applying)
    return {"change": change, "count": len(applying), "left": len(found) - len(applying)}


def commands(call: Call) -> KeepListSpec:
    chosen = keep_list(call.scan, only_kept=call.query.get("only") == "kept")
    changed = [(review.episode, review.verdict, review.note) for review, applies in chosen.reviews if not applies]
    return {
        "keep": len(chosen.keep),
        "drop": len(chosen.drop),
        "changed": changed[:CHANGED_LISTED],
        "commands": list(map(asdict, call.scan.dataset.training_commands(chosen.keep, chosen.drop))),
    }


def export(call: Call) -> Response:
    chosen = keep_list(call.scan, only_kept=call.query.get("only") == "kept")
    if call.path["kind"] == "csv":
        return Response(reviews.as_csv(chosen.reviews), 200, NO_STORE, "text/csv")
    text = reviews.as_json(call.scan.dataset, chosen.reviews, chosen.keep, chosen.drop)
    return Response(text, 200, NO_STORE, "application/json")
