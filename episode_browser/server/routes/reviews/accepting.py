"""Compares a list of suggestions with the reviews as they are now, and turns the accepted ones into edits."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from starlette.exceptions import HTTPException

from ....curation.reviews import Edit, Review, Reviews, values
from ....curation.reviews.spans import merged, without
from ....curation.suggestions import Suggestion
from ...state.suggestions import SuggestionList
from ..endpoint import Call
from .effects import effect_of

Standing = Literal["open", "accepted", "stale"]
"""A suggestion is stale if someone has decided something else about its episode since it was made."""

GONE = "The dataset has changed or the server has restarted since these suggestions were made. Look at the new ones."


def standings(made: SuggestionList, episode: int, reviews: Reviews) -> dict[int, Standing]:
    """Returns the standing of each of the episode's rows, by index. Notes, tags and segments make none stale."""
    before, now = made.before(episode), reviews.of(episode)
    own = {index: made.rows[index].suggestion for index in made.by_episode[episode]}
    accepted = [index for index, each in own.items() if now != before and _is_in_force(each, before, now)]
    expected = before
    for index in accepted:
        expected = own[index].applied_to(expected)
    is_stale = _decisions(now) != _decisions(expected)
    found: dict[int, Standing] = dict.fromkeys(accepted, "accepted")
    for index in own.keys() - found.keys():
        found[index] = "stale" if is_stale or _has_lost_its_counterpart(own[index], made, reviews) else "open"
    return found


def _decisions(review: Review) -> tuple[object, ...]:
    return review.verdict, review.outcome, review.trim, review.cuts, review.task, review.dismissed


def _is_in_force(suggestion: Suggestion, before: Review, now: Review) -> bool:
    if suggestion.drop:
        return not now.is_kept()
    removed = effect_of(before, suggestion.applied_to(before), suggestion.length)["removed"]
    return without(removed, now.kept_spans(suggestion.length)) == removed


def _has_lost_its_counterpart(suggestion: Suggestion, made: SuggestionList, reviews: Reviews) -> bool:
    """If the twin of a copy has been dropped by hand, dropping the copy too would leave neither."""
    if not suggestion.drop or suggestion.usual is None:
        return False
    other = suggestion.usual[0]
    is_proposed = any(made.rows[index].suggestion.drop for index in made.by_episode.get(other, ()))
    return made.before(other).is_kept() and not reviews.of(other).is_kept() and not is_proposed


class Acceptance:
    """The rows that a request accepts. It names the list as `suggestions`, and runs of its rows as `edit.accept`."""

    def __init__(self, call: Call, given: Mapping[str, Any]) -> None:
        made = call.workspace.suggestions.named(call.scan, given["suggestions"])
        if made is None or made.state != "done":
            raise HTTPException(409, GONE)
        self._made, self._store = made, call.scan.review_store
        self._chosen = defaultdict[int, list[int]](list)
        for index in _indexes(given.get("edit"), len(made.rows)):
            self._chosen[made.rows[index].suggestion.episode].append(index)
        if made.has_edited_files(self._chosen):
            call.workspace.scans.of(call.scan.address, call.scan.dataset, anew=True)
            raise HTTPException(409, GONE)
        self.episodes = list(self._chosen)
        self.stale: list[int] = []
        """`edits` adds each episode that it leaves alone."""

    def edits(self, review: Review) -> list[Edit]:
        """The store calls it inside its transaction, so no other change can come between the check and the edits."""
        episode, edits = review.episode, list[Edit]()
        standing = standings(self._made, episode, self._store.latest)
        if any(standing[index] == "stale" for index in self._chosen[episode]):
            self.stale.append(episode)
            return []
        for index in self._chosen[episode]:
            # What another tab has accepted too is stored again, so that it stays if that tab undoes its change.
            base = self._made.before(episode) if standing[index] == "accepted" else review.edited(edits)
            edits += self._made.rows[index].suggestion.edits(base)
        return edits


def _indexes(edit: object, count: int) -> Iterable[int]:
    runs = edit.get("accept") if isinstance(edit, Mapping) else None
    if not isinstance(runs, list) or not runs:
        raise ValueError("the request accepts no suggestion")
    spans = merged(values.span(run, "run of suggestions") for run in runs)
    if spans[-1][1] >= count:
        raise ValueError(f"the list has no suggestion {spans[-1][1]}")
    return (index for first, last in spans for index in range(first, last + 1))
