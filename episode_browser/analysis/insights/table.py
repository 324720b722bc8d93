"""The insights of all scanned episodes, gathered in any order."""

import copy
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np

from ...loaders.readers import Array
from .autocorrelation import LONGEST_LAG
from .episode import EpisodeInsights
from .grasps import GraspRule, GripperTrace
from .lag import Vote


@dataclass(frozen=True, eq=False)
class GripperUse:
    """One gripper over the dataset."""

    example: GripperTrace
    rows: Array
    """By position: the trace's number of swings, `rises_first`, `span` and `upward`, or NaN if they are unknown."""

    def known(self) -> Array:
        return np.asarray(self.rows[~np.isnan(self.rows).all(axis=1)])

    def full_span(self) -> float:
        _, _, spans, _ = self.known().T
        return float(np.quantile(spans, 0.9, method="higher"))

    def counts(self, rule: GraspRule) -> Array:
        swings, rises_first, spans, _ = self.rows.T
        return np.where(np.isnan(swings), np.nan, rule.count(swings, rises_first, spans))


class InsightTable:
    """Its arrays are indexed by position, and are NaN where nothing is known."""

    def __init__(self, count: int) -> None:
        self.idle_heads, self.idle_tails = np.full((2, count), np.nan, np.float32)
        self.trims = np.full((count, 2), np.nan, np.float32)
        self.path_lengths, self.smoothness = np.full((2, count), np.nan)
        self.paths_of = Counter[str]()
        self.poses: dict[int, Array] = {}
        self.grippers: dict[str, GripperUse] = {}
        self.lag_votes = Counter[Vote]()
        self.autocorrelation_sums, self.autocorrelation_counts = np.zeros((2, LONGEST_LAG + 1), np.int64)
        self.transitions: dict[str, Counter[tuple[int, int]]] = {}

    def __copy__(self) -> "InsightTable":
        """Returns a copy that does not change when more episodes are added."""
        made = InsightTable(0)
        vars(made).update({name: copy.copy(value) for name, value in vars(self).items()})
        made.grippers = {name: replace(use, rows=use.rows.copy()) for name, use in self.grippers.items()}
        made.transitions = {name: counts.copy() for name, counts in self.transitions.items()}
        return made

    def add(self, position: int, episode: EpisodeInsights) -> None:
        self.idle_heads[position], self.idle_tails[position] = episode.idle or (np.nan, np.nan)
        self.trims[position] = episode.trim
        self.path_lengths[position], self.smoothness[position] = episode.path_length, episode.smoothness
        if episode.path_of:
            self.paths_of[episode.path_of] += 1
        if episode.poses is not None:
            self.poses[position] = episode.poses
        for trace in episode.traces:
            if trace.gripper not in self.grippers:
                self.grippers[trace.gripper] = GripperUse(trace, np.full((len(self.trims), 4), np.nan, np.float32))
            self.grippers[trace.gripper].rows[position] = len(trace.swings), trace.rises_first, trace.span, trace.upward
        for votes in episode.lags:
            self.lag_votes.update(votes.unpacked())
        if (curve := episode.autocorrelation) is not None:
            self.autocorrelation_sums[: len(curve)] += curve
            self.autocorrelation_counts[: len(curve)] += 1
        if episode.transitions:
            self.transitions.setdefault(episode.transitions.field, Counter()).update(episode.transitions.counts())

    def grasp_rules(self) -> dict[str, GraspRule]:
        """Returns a rule for each gripper that is used. An unnamed one must look like a gripper in most episodes."""
        measured = np.count_nonzero(~np.isnan(self.idle_heads))
        full_spans = defaultdict[str, float](float)  # A hand that is never used is judged by the other.
        for use in self.grippers.values():
            full_spans[use.example.field] = max(full_spans[use.example.field], use.full_span())
        rules = {}
        for name, use in sorted(self.grippers.items()):
            swings, rises_first, spans, upward = use.known().T
            is_likely = not use.example.is_inferred or 2 * len(swings) > measured
            if is_likely and (rule := GraspRule.of(swings, rises_first, spans, upward, full_spans[use.example.field])):
                rules[name] = rule
        return rules

    def grasps(self) -> Array:
        """Counts each episode's grasps, of all grippers together."""
        counts = [self.grippers[name].counts(rule) for name, rule in self.grasp_rules().items()]
        return np.asarray(np.sum(counts, axis=0)) if counts else np.full(len(self.trims), np.nan)

    def suggested_trim(self, position: int) -> tuple[int, int] | None:
        first, last = self.trims[position].tolist()
        return None if np.isnan(first) else (int(first), int(last))
