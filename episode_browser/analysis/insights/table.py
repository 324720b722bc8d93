"""The insights of all scanned episodes, gathered in any order."""

import copy
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np

from ...loaders.readers import Array
from .autocorrelation import LONGEST_LAG
from .discrete import tally
from .episode import EpisodeInsights
from .grasps import GraspRule, GripperTrace
from .lag import Ballot, ballots


@dataclass(frozen=True, eq=False)
class GripperUse:
    """One gripper over the dataset."""

    example: GripperTrace
    rows: Array
    """By position: its swings, whether it rises first, its span and which way it seems to close. NaN if unknown."""

    def known(self) -> Array:
        return np.asarray(self.rows[~np.isnan(self.rows[:, 0])])

    def counts(self, rule: GraspRule) -> Array:
        swings, rises_first, spans, _ = self.rows.T
        return np.where(np.isnan(swings), np.nan, rule.count(swings, rises_first, spans))


class InsightTable:
    """Arrays are by position, and NaN where nothing is known."""

    def __init__(self, count: int) -> None:
        self.idle, self.trims = np.full((2, count, 2), np.nan, np.float32)
        self.path_lengths, self.smoothness = np.full((2, count), np.nan)
        self.paths_of = Counter[str]()
        self.poses: dict[int, Array] = {}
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
        if episode.poses is not None:
            self.poses[position] = episode.poses
        for trace in episode.traces:
            if trace.gripper not in self.grippers:
                self.grippers[trace.gripper] = GripperUse(trace, np.full((len(self.idle), 4), np.nan, np.float32))
            self.grippers[trace.gripper].rows[position] = len(trace.swings), trace.rises_first, trace.span, trace.upward
        for votes in episode.lags:
            self.lag_votes.update(ballots(votes))
        if (curve := episode.autocorrelation) is not None:
            self.autocorrelation[0, : len(curve)] += curve
            self.autocorrelation[1, : len(curve)] += 1
        if episode.transitions:
            self.transitions.setdefault(episode.transitions.field, Counter()).update(tally(episode.transitions))

    def grasp_rules(self) -> dict[str, GraspRule]:
        """Of the grippers that are used. One without a name must look like a gripper in most episodes."""
        measured = np.count_nonzero(~np.isnan(self.idle[:, 0]))
        known = {name: use.known() for name, use in sorted(self.grippers.items())}
        full_spans = defaultdict[str, float](float)  # a hand that is never used is judged by the other
        for name, rows in known.items():
            field = self.grippers[name].example.field
            full_spans[field] = max(full_spans[field], float(np.quantile(rows[:, 2], 0.9, method="higher")))
        grasp_rules = {}
        for name, rows in known.items():
            trace, (swings, rises_first, spans, upward) = self.grippers[name].example, rows.T
            is_likely = not trace.is_inferred or 2 * len(rows) > measured
            if is_likely and (rule := GraspRule.of(swings, rises_first, spans, upward, full_spans[trace.field])):
                grasp_rules[name] = rule
        return grasp_rules

    def grasps(self) -> Array:
        """Of all grippers together."""
        counts = [self.grippers[name].counts(rule) for name, rule in self.grasp_rules().items()]
        return np.asarray(np.sum(counts, axis=0)) if counts else np.full(len(self.idle), np.nan)

    def suggested_trim(self, position: int) -> tuple[int, int] | None:
        first, last = self.trims[position].tolist()
        return None if np.isnan(first) else (int(first), int(last))
