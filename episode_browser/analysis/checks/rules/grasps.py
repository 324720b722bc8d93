"""Episodes that grasp more or less often than the others."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ....loaders.errors import counted
from ....loaders.readers import Array
from ...meaning import groups_of
from ..check import Check, Evidence
from ..finding import Finding
from ..statistics import DatasetStatistics


class OddGrasps(Check[None]):
    name = "grasps"
    is_symptom = True
    title = "Unusual number of grasps"
    reason = "An extra grasp is often a retry, and a missing one an unfinished attempt. The policy imitates both."
    remedy = "Watch it. Drop it, unless the policy is to learn to recover."
    needs = "a gripper whose closed side is known, in five episodes or more of a task that has a usual number of grasps"
    evidence = Evidence(plots_whole_episode=True)
    GRASP_GROUP = 5  # A task needs this many episodes to have a usual number of grasps.
    GRASP_AGREEMENT = 0.8  # This share of them must have that number.

    def count_checked(self, measured: int, dataset: DatasetStatistics) -> int:
        return sum(len(positions) for positions, _, _ in self._agreeing(dataset))

    def assess(self, measurements: Mapping[int, None], dataset: DatasetStatistics) -> Iterable[Finding]:
        counted_by = dataset.insights.grasps_by_gripper()
        grippers = [gripper for gripper in dataset.meanings.grippers if gripper.name in counted_by]
        by_gripper = np.array([counted_by[gripper.name] for gripper in grippers])
        for positions, counts, usual in self._agreeing(dataset):
            own, others = by_gripper[:, positions], int((counts == usual).sum())
            for at in np.flatnonzero(counts != usual).tolist():
                oddest = np.abs(own[:, at] - own[:, (counts == usual).argmax()]).argmax()
                gripper, count = grippers[oddest], counted(int(counts[at]), "grasp")
                message = f"It has {count}, where {others:,} episodes of its task have {usual}."
                yield self.finding(
                    message, gripper.field, column=gripper.columns[0], episode=int(dataset.ids[positions[at]])
                )

    def _agreeing(self, dataset: DatasetStatistics) -> Iterator[tuple[Array, Array, int]]:
        """For each task whose episodes nearly all agree, yields their positions, their grasps and the usual number."""
        grasps = dataset.insights.grasps()
        known = np.flatnonzero(np.isfinite(grasps))
        tasks = dataset.tasks[known] + 1
        known = known[np.bincount(tasks)[tasks] >= self.GRASP_GROUP]
        for members in groups_of(dataset.tasks[known]):
            positions = known[members]
            counts = grasps[positions].astype(int)
            tally = np.bincount(counts)
            if tally.max() >= self.GRASP_AGREEMENT * len(counts):
                yield positions, counts, int(tally.argmax())
