"""Writes a dataset's reviews, and its keep list, as JSON or CSV."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

from ....spreadsheet import as_cell
from ..keep_list import KeepList
from ..store import ReviewStore
from .rewriting import is_value
from .rows import COLUMNS, FILE_VERSION, written


def _rows(store: ReviewStore, chosen: KeepList, episodes: Iterable[int]) -> Iterator[dict[str, Any]]:
    for episode in episodes:
        review = chosen.reviews.of(episode)
        yield written(review, store.best_fingerprint(episode), is_kept=review.is_kept(only_kept=chosen.only_kept))
    yield from (written(each.review, each.seen, is_kept=None) for each in chosen.reviews.unsettled)


def as_json(store: ReviewStore, chosen: KeepList) -> str:
    """Puts each review on a line of its own, so that files can be read and compared."""
    dataset = store.catalogue.dataset
    about = {
        "format_version": FILE_VERSION,
        "source": dataset.location,
        "subset": dataset.subset,
        "split": dataset.split,
        "revision": dataset.revision,
        "episodes": len(dataset),
        "listing": store.catalogue.listing,
        "only_kept": chosen.only_kept,
        "unsettled": len(chosen.reviews.pending),
        "keep": chosen.keep,
        "drop": chosen.drop,
    }
    head = "".join(f" {json.dumps(name)}: {json.dumps(value)},\n" for name, value in about.items())
    rows = sorted(_rows(store, chosen, chosen.reviews.by_episode), key=lambda row: row["episode"])
    lines = ",\n".join(f"  {json.dumps(row)}" for row in rows)
    return f'{{\n{head} "reviews": [\n{lines}\n ]\n}}\n'


def as_csv(store: ReviewStore, chosen: KeepList) -> str:
    """Writes a row for every episode, reviewed or not."""
    text, kept = io.StringIO(), set(chosen.keep)
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    for row in _rows(store, chosen, store.catalogue.dataset.episode_ids):
        row["trim_first"], row["trim_last"] = row.pop("trim", (None, None))
        row["task"] = as_cell(row.get("task", ""), is_value)  # A note is safe in the JSON of the column `notes`.
        if row["applies"]:
            row["kept"] = "yes" if row["episode"] in kept else "no"
        writer.writerow({name: _cell(value) for name, value in row.items()})
    return "\ufeff" + text.getvalue()  # The byte order mark tells spreadsheets that it is UTF-8.


def _cell(value: object) -> object:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    return as_cell(value) if isinstance(value, str) else value
