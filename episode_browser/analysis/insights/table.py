"""The insights of all scanned episodes, gathered in any order."""

import copy
from collections import Counter, defaultdict

import numpy as np

from ...loaders.readers import Array
from ..meaning import Meanings
from .autocorrelation import LONGEST_LAG
from .episode import EpisodeInsights
from .grasps import GraspRule
from .lag import NOT_MOVED
from .pauses import Pause
from .scene import SceneStates
from .track import Track


class InsightTable:
    """Its arrays are indexed by position, and are NaN where nothing is known."""

    def __init__(self, count: int, meanings: Meanings) -> None:
        self.meanings = meanings
        self.idle_heads, self.idle_tails = np.full((2, count), np.nan, np.float32)
        self.trims = np.full((count, 2), np.nan, np.float32)
        self.pauses: dict[int, list[Pause]] = {}
        self.path_lengths, self.smoothness = np.full((2, count), np.nan)
        self.paths_of = Counter[str]()
        self.poses: dict[int, Array] = {}
        self.tracks: dict[int, Track] = {}
        self.scenes: dict[int, SceneStates] = {}
        self.grippers: dict[str, Array] = {}
        """Each has the episodes' `GripperTrace.summary` as its columns."""
        self.lag_votes = Counter[tuple[int, int]]()
        self.autocorrelation_sums, self.autocorrelation_counts = np.zeros((2, LONGEST_LAG + 1), np.int64)
        self.transitions: dict[str, Counter[tuple[int, int]]] = {}

    def __copy__(self) -> "InsightTable":
        """Returns a copy that does not change when more episodes are added."""
        made = InsightTable(0, self.meanings)
        vars(made).update({name: copy.copy(value) for name, value in vars(self).items()})
        made.meanings, made.grippers = self.meanings, {name: rows.copy() for name, rows in self.grippers.items()}
        made.transitions = {name: counts.copy() for name, counts in self.transitions.items()}
        return made

    def add(self, position: int, episode: EpisodeInsights) -> None:
        self.idle_heads[position], self.idle_tails[position] = episode.idle or (np.nan, np.nan)
        self.trims[position] = episode.trim
        if episode.pauses:
            self.pauses[position] = episode.pauses
        self.path_lengths[position], self.smoothness[position] = episode.path_length, episode.smoothness
        if episode.path_of:
            self.paths_of[episode.path_of] += 1
        if episode.poses is not None:
            self.poses[position] = episode.poses
        if episode.track:
            self.tracks[position] = episode.track
        if episode.scene:
            self.scenes[position] = episode.scene
        for trace in episode.traces:
            if trace.gripper not in self.grippers:
                self.grippers[trace.gripper] = np.full((4, len(self.trims)), np.nan, np.float32)
            self.grippers[trace.gripper][:, position] = trace.summary
        self.lag_votes.update((index, vote) for index, vote in enumerate(episode.lags.tolist()) if vote != NOT_MOVED)
        if (curve := episode.autocorrelation) is not None:
            self.autocorrelation_sums[: len(curve)] += curve
            self.autocorrelation_counts[: len(curve)] += 1
        if episode.transitions:
            self.transitions.setdefault(episode.transitions.field, Counter()).update(episode.transitions.counts())

    def grasp_rules(self) -> dict[str, GraspRule]:
        """Returns a rule for each gripper that is used and whose closed side is known."""
        grippers = [gripper for gripper in self.meanings.grippers if gripper.name in self.grippers]
        known = {name: rows[:, ~np.isnan(rows[0])] for name, rows in self.grippers.items()}
        full_spans = defaultdict[str, float](float)  # A hand that is never used is judged by the other.
        for gripper in grippers:
            own = float(np.quantile(known[gripper.name][2], 0.9, method="higher"))
            full_spans[gripper.field] = max(full_spans[gripper.field], own)
        rules = {each.name: GraspRule.of(known[each.name], full_spans[each.field]) for each in grippers}
        return {name: rule for name, rule in rules.items() if rule}

    def grasps_by_gripper(self) -> dict[str, Array]:
        return {name: rule.count(self.grippers[name]) for name, rule in self.grasp_rules().items()}

    def grasps(self) -> Array:
        """Counts each episode's grasps, of all grippers together. A count of only some grippers would mislead."""
        counts = list(self.grasps_by_gripper().values())
        if not counts or self.meanings.without_closed_side:
            return np.full(len(self.trims), np.nan)
        return np.asarray(np.sum(counts, axis=0))

    def suggested_trim(self, position: int) -> tuple[int, int] | None:
        first, last = self.trims[position].tolist()
        return None if np.isnan(first) else (int(first), int(last))
