"""Serves the keep list as totals, commands and files, and the tags that are in use."""

from dataclasses import asdict

import numpy as np
from starlette.exceptions import HTTPException
from starlette.responses import Response

from ....curation.reviews import KeepList, as_csv, as_json, keep_list
from ....curation.reviews.on_demand import match_reviews, read_limit
from ...state import DatasetScan
from ..endpoint import Call
from ..serving import NO_STORE
from .payloads import KeepListSpec, Totals
from .serialisers import shown, unsettled_spec, used_tags

UNSETTLED_LISTED = 2000


def _chosen(call: Call) -> KeepList:
    store = call.scan.review_store
    match_reviews(store, read_limit(store.catalogue))
    return keep_list(store, only_kept=call.query.get("only") == "kept")


def summary(call: Call) -> KeepListSpec:
    chosen, dataset = _chosen(call), call.scan.dataset
    kept = [review for review in chosen.reviews.by_episode.values() if review.is_kept(only_kept=chosen.only_kept)]
    lengths = call.scan.snapshot().statistics.lengths.copy()
    before = _totals(call.scan, len(dataset), float(lengths.sum()), dataset.total_steps)
    for review in kept:
        position = dataset.position_of(review.episode)
        if review.trim or not np.isnan(lengths[position]):  # With a trim, the source's length does not matter.
            lengths[position] = review.kept_steps(int(np.nan_to_num(lengths[position])))
    pending_first = sorted(chosen.reviews.unsettled, key=lambda each: each.status == "gone")
    kept_steps = float(lengths[list(map(dataset.position_of, chosen.keep))].sum())
    return {
        "before": before,
        "after": _totals(call.scan, len(chosen.keep), kept_steps),
        "edited": sum(bool(review.trim or review.cuts or review.task or review.segments) for review in kept),
        "warning": chosen.warning,
        "unsettled": list(map(unsettled_spec, pending_first[:UNSETTLED_LISTED])),
        "unsettledCount": len(pending_first),
        "shown": shown(call.scan.review_store.catalogue),
        "commands": list(map(asdict, dataset.training_commands(chosen.keep, chosen.drop))),
    }


def _totals(scan: DatasetScan, episodes: int, counted: float, declared: int | None = None) -> Totals:
    steps = declared if np.isnan(counted) else int(counted)
    seconds = steps / scan.dataset.fps if steps is not None and scan.dataset.fps else None
    return {"episodes": episodes, "steps": steps, "seconds": seconds}


def tags(call: Call) -> dict[str, list[str]]:
    return {"tags": used_tags(call.scan, call.scan.readable_reviews())}


def file(call: Call) -> Response:
    if call.path["kind"] == "csv":
        return Response(as_csv(call.scan.review_store, _chosen(call)), 200, NO_STORE, "text/csv")
    if call.path["kind"] == "json":
        return Response(as_json(call.scan.review_store, _chosen(call)), 200, NO_STORE, "application/json")
    raise HTTPException(404)
