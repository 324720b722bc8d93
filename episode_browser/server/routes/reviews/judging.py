"""Lists the rollouts of one dataset that the Judge page offers."""

from ....curation.query import QueryError, parsed_conditions
from ....curation.reviews import database
from ....curation.reviews.on_demand import match_reviews, read_limit
from ....curation.selection import Selection
from ....curation.table import ask, table_of
from ..endpoint import Call
from .serialisers import why_not_review

SEARCH_S = 2


def rollouts(call: Call) -> dict[str, object]:
    """Takes a link's filter. Rollouts that have an outcome in a review are left out, unless it has `again`."""
    if objection := why_not_review(call):
        return {"cannotReview": objection}
    scan, since = call.scan, database.last_change()
    match_reviews(scan.review_store, read_limit(scan.review_store.catalogue))
    was_scanning = scan.job is None or scan.is_running
    selection = Selection.from_query(call.query)
    parsed_conditions(selection.where)  # No scan would mend its syntax.
    try:
        answer = ask(scan, table_of(scan), selection, SEARCH_S)
    except QueryError:
        if not was_scanning:
            raise
        scan.begin()  # The episodes' own metadata become columns only as they are read.
        return {"isGrowing": True}
    if answer.is_partial:
        scan.begin()
    reviews = {} if call.query.get("again") else scan.review_store.current().by_episode
    judged = {episode for episode, review in reviews.items() if review.outcome}
    return {
        "episodes": sorted(set(answer.ids.tolist()) - judged),
        "since": since,
        "isPartial": answer.is_partial,
        "isGrowing": answer.is_partial and (was_scanning or bool(answer.reach and answer.reach.is_searching)),
    }
