"""Reads a JSON file's lists `keep` and `drop`. Where they contradict its reviews, someone has edited them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from .. import values
from ..catalogue import Fingerprint
from ..review import Review
from .rows import LISTING, Row


def with_edited_lists(
    stored: Mapping[str, Any], rows: list[Row], lapsed: set[str], episodes: Sequence[int]
) -> list[Row]:
    """Turns each edit of the lists into a verdict. `lapsed` names the rows that the lists did not count."""
    if "keep" not in stored and "drop" not in stored:
        return rows
    applied = {row.review.episode: row for row in rows if row.where not in lapsed}
    # Format 1 does not say which choice its lists were made with.
    choices = [stored["only_kept"] is True] if "only_kept" in stored else [False, True] if applied else [False]
    verdicts = min((_edits(stored, applied, episodes, only_kept=choice) for choice in choices), key=len)
    listing = str(stored.get("listing")) if re.fullmatch(LISTING, str(stored.get("listing"))) else ""
    edited = []
    for episode, verdict in sorted(verdicts.items()):
        unreviewed = Row("the keep list", Review(episode), Fingerprint(episode, "", listing))
        row = applied.get(episode, unreviewed)
        if row.was_kept is None and row.review.verdict not in (None, verdict):
            said = f"{row.where} says {row.review.verdict} of episode {episode}"
            raise ValueError(f"{said}, but the lists keep and drop say otherwise")
        edited.append(replace(row, review=replace(row.review, verdict=verdict)))
    return [row for row in rows if row.where in lapsed or row.review.episode not in verdicts] + edited


def _edits(
    stored: Mapping[str, Any], applied: Mapping[int, Row], episodes: Sequence[int], *, only_kept: bool
) -> dict[int, str]:
    keep, drop = _numbers(stored, "keep"), _numbers(stored, "drop")
    count = values.whole_number(stored["episodes"], "count of episodes") if "episodes" in stored else len(episodes)
    taken_out = episodes[:count] if len(keep | drop) < count else ()
    verdicts = {}
    for episode in {*keep, *drop, *taken_out}:
        was_kept = not only_kept
        if (row := applied.get(episode)) and row.was_kept is not None:
            was_kept = row.was_kept
        elif row and "only_kept" not in stored:
            was_kept = row.review.is_kept(only_kept=only_kept)
        keep_differs = "keep" in stored and (episode in keep) != was_kept
        drop_differs = "drop" in stored and (episode in drop) == was_kept
        if keep_differs or drop_differs:
            verdicts[episode] = "drop" if was_kept else "keep"
    return verdicts


def _numbers(stored: Mapping[str, Any], key: str) -> set[int]:
    if not isinstance(listed := stored.get(key, []), list):
        raise ValueError(f"{key} is not a list of episodes")
    return {values.whole_number(value, f"episode in {key}") for value in listed}
