"""Keeps the reviews of earlier releases valid. Changing anything that is named here makes stored reviews lapse.

A review is found by its dataset's key, which is made here, and then by its recording's fingerprint. Two parts of a
fingerprint come from the loaders, because only they have the stored values at hand:

- `Episode.digest` covers the fields that format 1 of the reviews took for signals, whatever they are taken for now.
  For logs, arrays and tables, it covers the values and the task as release 0.2.0 read them. A format says which these
  are in `Episode.digest_scope`, by the rules in `loaders/model/digest.py`.
- `Camera.fingerprint_picture` is a frame as release 0.2.0 showed it, before any correction of its turn, colour or time.

The stores in `tests/curation/reviews/format-1/`, `format-2/` and `format-3/` guard all of this.
"""

import ast
import json
import re
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass

from ...loaders.model import Dataset, named_part
from ...sample import SAMPLES
from . import schema

MOST_PATTERNS = 24


def dataset_key(dataset: Dataset) -> str:
    """Returns the key under which the dataset's reviews are stored."""
    folder = dataset.location if dataset.location in SAMPLES else dataset.files.identity
    return _key(dataset, folder, _subset(dataset))


def key_test(dataset: Dataset) -> Callable[[str], bool]:
    """Returns a function that says whether the reviews under a stored key are this dataset's."""
    known = {dataset_key(dataset), *earlier_keys(dataset)}
    return lambda key: key in known or _is_key_of_a_part(dataset, key)


def earlier_keys(dataset: Dataset) -> list[str]:
    """Returns the other keys under which its recordings may have been reviewed."""
    subset = _subset(dataset)
    # Files of one pattern were a subset of their own in release 0.2.0, or until other files arrived beside them.
    patterns = [pattern for pattern in dataset.file_patterns if pattern != subset]
    keys = [_key(dataset, dataset.files.identity, pattern) for pattern in patterns[:MOST_PATTERNS]]
    # A pattern holds its split's folder. Its files were no split in release 0.2.0, or until another split arrived.
    if dataset.split and dataset.inference.is_joined:
        keys += [
            _key(dataset, dataset.files.identity, each, has_split=False)
            for each in dataset.file_patterns[:MOST_PATTERNS]
        ]
    # Release 0.2.0 linked to a folder's only file, and stored reviews made through that link under the file.
    if subset and dataset.file_patterns == dataset.subsets == [subset]:
        if subset.lower().endswith(".zarr"):
            keys.append(_key(dataset, dataset.files.child(subset).identity, None))
        else:
            folder, _, name = subset.rpartition("/")
            keys.append(_key(dataset, dataset.files.child(folder).identity, name))
    return keys


def _is_key_of_a_part(dataset: Dataset, key: str) -> bool:
    """Whether the key is that of some of its episodes, opened by their own file or folder, with the same steps.

    Release 0.2.0 could open some folders only in that way. There may be thousands, so stored keys are tested.
    """
    if dataset.inference.episodes != "folders" or dataset.inference.clock:
        return False
    folder, subset, split, *cut = ast.literal_eval(key)
    if split or cut != ["files", None] or not f"{folder}/".startswith(f"{dataset.files.identity}/"):
        return False
    path = re.sub("[0-9]+", "#", f"{folder}/{subset}".removeprefix(f"{dataset.files.identity}/"))
    return any(path in (pattern, pattern.rpartition(".")[0]) for pattern in dataset.file_patterns)


def _subset(dataset: Dataset) -> str | None:
    return named_part(dataset.subset) if dataset.reviews_subset is None else dataset.reviews_subset or None


def _key(dataset: Dataset, folder: str, subset: str | None, *, has_split: bool = True) -> str:
    # An optional split only picks among the same episodes.
    key = folder, subset, named_part(dataset.split) if has_split and not dataset.splits_are_optional else None
    # Another way to cut the episodes or their steps makes other episodes, which have reviews of their own.
    # Release 0.2.0 read an episode's folder by its main file alone, and joining the others to it moves no step.
    cut = "files" if dataset.inference.episodes == "folders" else dataset.inference.episodes, dataset.inference.clock
    return ascii((*key, *cut) if any(cut) else key)


@dataclass
class _Recording:
    """A recording's review, after the rows of format 1 that have been migrated so far."""

    number: int
    content: int = 0
    verdict: str | None = None
    note: tuple[str, int | None] = ("", None)


def migrate_format_1(database: sqlite3.Connection) -> None:
    """Format 1 stored the whole review with each change. Its tables stay in the file, untouched."""
    schema.create(database)
    rows = database.execute(
        """SELECT id, dataset, episode, verdict, note, step, time, revision, COALESCE(content, 0)
           FROM changes JOIN reviews ON change = id WHERE NOT undone ORDER BY id, reviews.rowid"""
    ).fetchall()
    by_content: dict[tuple[str, int, int], _Recording] = {}
    by_revision: dict[tuple[str, int, str], _Recording] = {}
    for count, (change, dataset, episode, verdict, note, step, time, revision, content) in enumerate(rows, 1):
        history = change, dataset, f"format-1-{change}", time
        database.execute("INSERT OR IGNORE INTO history VALUES (?, ?, ?, '', ?, NULL, NULL)", history)
        # A review that was made before its episode had been read has no digest.
        recording = by_content.get((dataset, episode, content)) or by_revision.get((dataset, episode, revision))
        if recording is None or (content and recording.content not in (0, content)):
            recording = _Recording(count)
        by_revision[dataset, episode, revision] = recording
        if content:
            by_content[dataset, episode, content], recording.content = recording, content
        fingerprint = change, recording.number, episode, revision, recording.content
        database.execute("INSERT INTO sightings VALUES (?, ?, 0, ?, ?, '', ?, NULL, '', '[]')", fingerprint)
        edits: list[tuple[str, str, object]] = []
        if verdict != recording.verdict:
            edits.append(("verdict", "", verdict))
        if (note, step) != recording.note:
            value = {"text": note, "step": step, "author": "", "time": time} if note else None
            edits.append(("note", f"format-1-{recording.number}", value))
        for part, item, given in edits:
            edit = change, recording.number, part, item, json.dumps(given)
            database.execute("INSERT INTO edits VALUES (?, ?, ?, ?, ?)", edit)
        recording.verdict, recording.note = verdict, (note, step)
