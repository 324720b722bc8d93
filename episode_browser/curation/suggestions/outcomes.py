"""Proposes to drop what failed."""

from dataclasses import dataclass, field

import numpy as np

from ...loaders.errors import counted
from ..table.built_in import outcomes_of
from .episodes import Episodes
from .suggestion import Suggestion


@dataclass
class Failures:
    items: list[Suggestion] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    lacks_pictures: bool = False


def failures(episodes: Episodes) -> Failures:
    table, found = episodes.table, Failures()
    outcomes = outcomes_of(table.dataset, table.snapshot, table.reviews, table.own)
    for position in np.flatnonzero(outcomes == 0).tolist():
        found.items.append(episodes.suggestion(position, "failed", "It is recorded as a failure.", drop=True))
    found.remarks.append(f"The outcome of {counted(int((outcomes >= 0).sum()), 'episode')} is recorded.")
    return found
