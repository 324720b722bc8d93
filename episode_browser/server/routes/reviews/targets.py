"""Finds the episodes that a change is for. They must be the recordings that the page showed."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from starlette.exceptions import HTTPException

from ....curation.reviews import Catalogue, Fingerprint, values
from ....curation.reviews.files.rows import LISTING
from ....curation.reviews.matching import match
from ....curation.reviews.on_demand import read_limit, read_until_matched
from ....curation.reviews.spans import Span
from ....curation.selection import Selection
from ....curation.table import Answer, ask, table_of
from ....loaders.readers import Array
from ...state import DatasetScan
from ..endpoint import Call

SEARCH_S = 20  # The search that the page has shown is repeated if the server has restarted since.
CHANGED = "The dataset has changed since this page showed it, so nothing was saved. Check the episode, and try again."
OTHER_MATCHES = "The filter now matches other episodes, so nothing was changed. Try again, or stop the scan first."


def selection_stamp(scan: DatasetScan, ids: Array, spans: Array | None = None) -> str:
    """Returns the hash that a bulk review sends back, to prove that it is of the rows that were shown."""
    rows = np.sort(ids) if spans is None else np.column_stack([ids, spans])[np.lexsort((spans[:, 0], ids))]
    return f"{scan.review_store.catalogue.revision} {hashlib.sha256(rows.tobytes()).hexdigest()[:16]}"


def fingerprint(shown: object, episode: int) -> Fingerprint:
    """Reads the episode's fingerprint from a `Shown`. Raises ValueError."""
    if not isinstance(shown, Mapping) or not re.fullmatch(LISTING, str(shown.get("listing"))):
        raise ValueError("the page does not say which dataset it shows")
    content = int(str(shown.get("content") or _distinct(shown).get(str(episode)) or 0), 16)
    return Fingerprint(episode, str(shown.get("revision")), shown["listing"], content)


def _distinct(shown: Mapping[str, Any]) -> Mapping[str, Any]:
    return given if isinstance(given := shown.get("distinct"), Mapping) else {}


def episodes_now(call: Call, episodes: object, shown: Any) -> tuple[Call, list[int | None]]:
    """Returns the numbers that a page's recordings have now, with None for any that is not found for certain.

    Also returns the call, whose scan is renewed if files have been replaced without the metadata.
    """
    if not isinstance(episodes, list) or not episodes:
        raise ValueError("the request names no episodes")
    seen, scan = [fingerprint(shown, values.whole_number(each, "episode")) for each in episodes], call.scan
    last = max(seen, key=lambda each: each.episode)  # A deletion anywhere before it moves this one.
    is_at_hand = shown.get("content") or not scan.dataset.files.is_remote
    if last.content and is_at_hand and scan.dataset.has_episode(last.episode):
        opened = call.workspace.datasets.open_episode(scan.address, scan.dataset, last.episode)
        call = replace(call, scan=call.workspace.scans.showing(scan.address, scan.dataset, opened))
    catalogue = call.scan.review_store.catalogue
    is_same = call.scan is scan and last.revision == catalogue.revision
    may_have_moved = [] if is_same else [each for each in seen if each.content]
    numbers = [each.episode for each in may_have_moved]
    most = read_limit(catalogue)
    read_until_matched(catalogue, numbers, lambda: (match(each, catalogue).status for each in may_have_moved), most)
    return call, [_number_of(each, catalogue, is_distinct=str(each.episode) in _distinct(shown)) for each in seen]


def _number_of(seen: Fingerprint, catalogue: Catalogue, *, is_distinct: bool) -> int | None:
    """A recording that had copies could be mistaken for one of them, so it counts only where it cannot have moved."""
    found = match(seen, catalogue).episode
    is_unmoved = found == seen.episode and (seen.revision == catalogue.revision or catalogue.has_only_grown(seen))
    return found if is_distinct or is_unmoved else None


def _listed(call: Call, given: Mapping[str, Any]) -> Answer:
    selection = Selection.from_query(call.query)
    answer = ask(call.scan, table_of(call.scan, ranking=selection.ranking), selection, SEARCH_S)
    if given["selection"] != selection_stamp(call.scan, answer.ids, answer.spans):
        raise HTTPException(409, OTHER_MATCHES)
    return answer


def targets(call: Call, given: Mapping[str, Any]) -> tuple[Call, list[int]]:
    """Also returns the call, whose scan is renewed if an episode's file has been replaced."""
    if "selection" in given:
        return call, np.unique(_listed(call, given).ids).tolist()
    call, found = episodes_now(call, given.get("episodes"), given.get("shown"))
    if None in found:
        raise HTTPException(409, CHANGED)
    return call, list(dict.fromkeys(episode for episode in found if episode is not None))


def stretch_targets(call: Call, given: Mapping[str, Any]) -> tuple[Call, dict[int, list[Span]]]:
    """Returns, by episode, the stretches that a page has picked. Each is given as its episode, first and last step."""
    picked, stretches = given["stretches"], defaultdict[int, list[Span]](list)
    if "selection" in given:
        if (answer := _listed(call, given)).spans is None:
            raise ValueError("the filter lists episodes, and not moments")
        for number, (first, last) in zip(answer.ids.tolist(), answer.spans.tolist(), strict=True):
            stretches[number].append((first, last))
        return call, dict(stretches)
    if not isinstance(picked, list) or not all(isinstance(each, list) and len(each) == 3 for each in picked):
        raise ValueError("a stretch is not an episode with a first and a last step")
    call, found = episodes_now(call, [episode for episode, _, _ in picked], given.get("shown"))
    for episode, (_, *steps) in zip(found, picked, strict=True):
        if episode is None:
            raise HTTPException(409, CHANGED)
        stretches[episode].append(values.span(steps, "stretch"))
    return call, dict(stretches)
