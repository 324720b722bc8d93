"""Which episodes a change is for. They must be the recordings that the page showed."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from starlette.exceptions import HTTPException

from ...loaders import Array
from ...reviews import Catalogue, Sighting, values
from ...reviews.files.rows import LISTING
from ...reviews.matching import match
from ...reviews.recognising import affordable, recognise
from ...workspace import DatasetScan, Selection
from ..endpoint import Call

CHANGED = "The dataset has changed since this page showed it, so nothing was saved. Look again."


def selection_stamp(scan: DatasetScan, ids: Array) -> str:
    """By which a bulk review proves that it is of the episodes that were shown."""
    return f"{scan.ledger.catalogue.revision} {hashlib.sha256(np.sort(ids).tobytes()).hexdigest()[:16]}"


def sighting(shown: object, episode: int) -> Sighting:
    """From a `Shown`. Raises ValueError."""
    if not isinstance(shown, Mapping) or not re.fullmatch(LISTING, str(shown.get("listing"))):
        raise ValueError("the page does not say which dataset it shows")
    return Sighting(episode, str(shown.get("revision")), shown["listing"], int(str(shown.get("content") or 0), 16))


def episodes_now(catalogue: Catalogue, seen: list[Sighting]) -> list[int | None]:
    """Their numbers by now; None for one that is not found for certain."""
    doubtful = [each for each in seen if each.content and each.revision != catalogue.revision]
    numbers = [each.episode for each in doubtful]
    recognise(catalogue, numbers, lambda: (match(each, catalogue) for each in doubtful), affordable(catalogue))
    return [match(each, catalogue).episode for each in seen]


def targets(call: Call, given: Mapping[str, Any]) -> tuple[Call, list[int]]:
    """With the call, whose scan is renewed if the episode's file has been replaced."""
    scan = call.scan
    if "selection" in given:
        snapshot = scan.snapshot()
        ids = snapshot.statistics.ids[Selection.from_query(call.query).matches(scan, snapshot)]
        if given["selection"] != selection_stamp(scan, ids):
            raise HTTPException(
                409, "Other episodes match by now, so nothing was changed. Look again, or stop the scan."
            )
        return call, ids.tolist()
    if not isinstance(given.get("episodes"), list) or not given["episodes"]:
        raise ValueError("it names no episodes")
    seen = [sighting(given.get("shown"), values.whole_number(each, "episode")) for each in given["episodes"]]
    if seen[0].content and scan.dataset.has_episode(seen[0].episode):
        opened = call.workspace.datasets.open_episode(scan.address, scan.dataset, seen[0].episode)
        call = replace(call, scan=call.workspace.scans.showing(scan.address, scan.dataset, opened))
    found = episodes_now(call.scan.ledger.catalogue, seen)
    if None in found:
        raise HTTPException(409, CHANGED)
    return call, list(dict.fromkeys(episode for episode in found if episode is not None))
