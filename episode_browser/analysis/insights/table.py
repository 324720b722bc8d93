"""The insights of all scanned episodes, gathered in any order."""

import copy
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np

from ...loaders.readers import Array
from .autocorrelation import LONGEST_LAG
from .discrete import tally
from .episode import EpisodeInsights
from .grasps import Grip, Habit
from .lag import Ballot, ballots


@dataclass(frozen=True, eq=False)
class GripperUse:
    """One gripper over the dataset."""

    example: Grip
    rows: Array
    """By position: its swings, whether it rises first, its span and which way it seems to close. NaN if unknown."""

    def known(self) -> Array:
        return np.asarray(self.rows[~np.isnan(self.rows[:, 0])])

    def counts(self, habit: Habit) -> Array:
        swings, rises_first, spans, _ = self.rows.T
        return np.where(np.isnan(swings), np.nan, habit.count(swings, rises_first, spans))


class InsightTable:
    """Arrays are by position, and NaN where nothing is known."""

    def __init__(self, count: int) -> None:
        self.idle, self.trims = np.full((2, count, 2), np.nan, np.float32)
        self.path_lengths, self.smoothness = np.full((2, count), np.nan)
        self.paths_of = Counter[str]()
        self.outlines: dict[int, Array] = {}
        self.grippers: dict[str, GripperUse] = {}
        self.lag_votes = Counter[Ballot]()
        self.autocorrelation = np.zeros((2, LONGEST_LAG + 1), np.int64)
        """By lag: the sum over the episodes, and their number."""
        self.transitions: dict[str, Counter[tuple[int, int]]] = {}

    def __copy__(self) -> "InsightTable":
        """One that later episodes leave as it is."""
        made = InsightTable(0)
        vars(made).update({name: copy.copy(value) for name, value in vars(self).items()})
        made.grippers = {name: replace(use, rows=use.rows.copy()) for name, use in self.grippers.items()}
        made.transitions = {name: counts.copy() for name, counts in self.transitions.items()}
        return made

    def add(self, position: int, episode: EpisodeInsights) -> None:
        self.idle[position], self.trims[position] = episode.idle, episode.trim
        self.path_lengths[position], self.smoothness[position] = episode.path_length, episode.smoothness
        if episode.path_of:
            self.paths_of[episode.path_of] += 1
        if episode.outline is not None:
            self.outlines[position] = episode.outline
        for grip in episode.grips:
            if grip.gripper not in self.grippers:
                self.grippers[grip.gripper] = GripperUse(grip, np.full((len(self.idle), 4), np.nan, np.float32))
            self.grippers[grip.gripper].rows[position] = len(grip.swings), grip.rises_first, grip.span, grip.upward
        for votes in episode.lags:
            self.lag_votes.update(ballots(votes))
        if (curve := episode.autocorrelation) is not None:
            self.autocorrelation[0, : len(curve)] += curve
            self.autocorrelation[1, : len(curve)] += 1
        if episode.choices:
            self.transitions.setdefault(episode.choices.field, Counter()).update(tally(episode.choices))

    def habits(self) -> dict[str, Habit]:
        """Of the grippers that are used. One without a name must look like a gripper in most episodes."""
        measured = np.count_nonzero(~np.isnan(self.idle[:, 0]))
        known = {name: use.known() for name, use in sorted(self.grippers.items())}
        full_spans = defaultdict[str, float](float)  # a hand that is never used is judged by the other
        for name, rows in known.items():
            field = self.grippers[name].example.field
            full_spans[field] = max(full_spans[field], float(np.quantile(rows[:, 2], 0.9, method="higher")))
        habits = {}
        for name, rows in known.items():
            grip, (swings, rises_first, spans, upward) = self.grippers[name].example, rows.T
            is_likely = not grip.is_inferred or 2 * len(rows) > measured
            if is_likely and (habit := Habit.of(swings, rises_first, spans, upward, full_spans[grip.field])):
                habits[name] = habit
        return habits

    def grasps(self) -> Array:
        """Of all grippers together."""
        counts = [self.grippers[name].counts(habit) for name, habit in self.habits().items()]
        return np.asarray(np.sum(counts, axis=0)) if counts else np.full(len(self.idle), np.nan)

    def suggested_trim(self, position: int) -> tuple[int, int] | None:
        first, last = self.trims[position].tolist()
        return None if np.isnan(first) else (int(first), int(last))
