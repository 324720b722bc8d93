"""When a gripper closes on something, and opens again."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...loaders.model import Role, Segment
from ...loaders.readers import Array
from ..meaning import Motion, swings_of

LEAST_RANGE = 0.25  # A gripper is used in an episode if it covers this share of its range in those that use it most.
LEAST_CLOSED = 0.4  # A grasp takes it to this share of its range in the episode, counted from the open end.
LEAST_REACH = 0.15  # The arm has left home at this share of its greatest distance from its start.


@dataclass(frozen=True, eq=False)
class GripperTrace:
    """One gripper in one episode."""

    gripper: str
    swings: Array  # At these steps it is half way from one side to the other.
    closes_first: bool
    span: float
    middle: float  # This value lies half way between its extremes.

    @property
    def summary(self) -> Array:
        return np.array([len(self.swings), self.closes_first, self.span, self.middle])


def gripper_traces(motion: Motion) -> list[GripperTrace]:
    """A gripper whose closed side is unknown has no trace."""
    traces = []
    for gripper in motion.meanings.grippers:
        if (closure := motion.closure(gripper)) is not None:
            if motion.episode.signals[gripper.field].role is Role.STATE:
                closure[0] = closure[1]  # A sensor's first row is often stale.
            steps, closes_first = swings_of(closure, motion.episode.fps)
            steps = _without_gestures(steps, closure, motion.arm_rows(), closes_first=closes_first)
            span, middle = float(np.ptp(closure)), float(closure.max() + closure.min()) / 2
            traces.append(GripperTrace(gripper.name, np.array(steps, np.int32), closes_first, span, middle))
    return traces


def _without_gestures(steps: list[int], closure: Array, places: Array | None, *, closes_first: bool) -> list[int]:
    """Leaves out a closing that goes only a little way, and of several, a first or last one at the arm's start."""
    start = 0 if closes_first else 1
    edges = [*steps[start:], len(closure)]
    closings = list(map(range, edges[::2], edges[1::2]))
    least = closure.min() + LEAST_CLOSED * np.ptp(closure)
    kept = [each for each in closings if closure[each.start : each.stop].max() >= least]
    if places is not None and kept[1:]:
        distances = np.linalg.norm(places - places[1], axis=1)
        is_home = distances < LEAST_REACH * distances.max()
        kept = kept[1:] if is_home[kept[0].start] else kept
        if kept[1:] and kept[-1].stop < len(closure) and is_home[kept[-1].stop]:
            kept.pop()
    return [*steps[:start], *(edge for each in kept for edge in (each.start, each.stop) if edge < len(closure))]


@dataclass(frozen=True)
class GraspRule:
    """What counts as a grasp of one gripper throughout a dataset."""

    least_span: float
    usually_releases: bool  # Episodes end empty-handed, so a further closing that lasts to the end is only a rest.
    closed_above: float
    """Where episodes start open, a gripper that stays above this may hold something throughout. Else it is infinite."""

    @classmethod
    def of(cls, traces: Array, full_span: float) -> "GraspRule | None":
        """Each column of `traces` is an episode's `GripperTrace.summary`. A gripper that is never used has no rule."""
        least_span = LEAST_RANGE * full_span
        swings, closes_first, spans, middles = traces
        is_used = (spans > least_span) & (swings > 0)
        if not is_used.any():
            return None
        has_released = swings[is_used] + closes_first[is_used] >= 3
        closed_above = np.median(middles[is_used]) if closes_first[is_used].mean() > 0.5 else np.inf
        return cls(least_span, bool(has_released.mean() > 0.5), float(closed_above))

    def count(self, traces: Array) -> Array:
        """Returns NaN where the number is not known."""
        swings, closes_first, spans, middles = traces
        closings, ends_closed = (swings + closes_first) // 2, (swings + closes_first) % 2 == 0
        rests = self.usually_releases & ends_closed & (closings > 1)
        return np.where(spans <= self.least_span, np.where(middles > self.closed_above, np.nan, 0), closings - rests)

    def grasps(self, trace: GripperTrace, length: int) -> list[range]:
        """Returns the steps of each grasp."""
        count = int(np.nan_to_num(self.count(trace.summary)))
        edges = [*trace.swings.tolist()[0 if trace.closes_first else 1 :], length]
        return list(map(range, edges[::2], edges[1::2]))[:count]


def segments_around(grasps: list[range], length: int) -> list[Segment]:
    """Divides the episode wherever a grasp begins or ends."""
    edges = sorted({0, length, *(edge for grasp in grasps for edge in (grasp.start, grasp.stop))}) if grasps else []

    def label(step: int) -> str:
        if any(step in grasp for grasp in grasps):
            return "hold"
        return "reach" if any(step < grasp.start for grasp in grasps) else "retreat"

    return [Segment(start, stop - 1, label(start)) for start, stop in pairwise(edges) if stop - start > 1]


def grasps_by_gripper(traces: list[GripperTrace], rules: dict[str, GraspRule], length: int) -> dict[str, list[range]]:
    return {trace.gripper: rules[trace.gripper].grasps(trace, length) for trace in traces if trace.gripper in rules}
