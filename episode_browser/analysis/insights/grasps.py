"""When a gripper opens and closes. Which way is closed is settled over the whole dataset."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...loaders.model import Segment, naming
from ...loaders.readers import Array
from ..meaning import Gripper, Motion, seconds_to_steps

SWING = 0.25  # A gripper opens or closes if it moves by this share of its range in the episode.
LEAST_RANGE = 0.25  # That range must exceed this share of its range in the episodes that use it most.
CLEAR_STALL = 0.05
FLICKER_S, FLICKER_SHARE = 0.35, 0.05


@dataclass(frozen=True, eq=False)
class GripperTrace:
    """One gripper in one episode."""

    gripper: str
    field: str
    column: int
    is_inferred: bool
    swings: Array  # At these steps it is half way from one side to the other.
    rises_first: bool
    span: float
    upward: float  # It is above zero if it seems to close upward, below if downward, and infinite if a name says so.


def gripper_traces(motion: Motion) -> list[GripperTrace]:
    return [_trace(motion, gripper) for gripper in motion.grippers]


def _trace(motion: Motion, gripper: Gripper) -> GripperTrace:
    signal, column = motion.episode.signals[gripper.field], gripper.columns[0]
    rows = signal.rows[:, gripper.columns].astype(np.float64)
    is_hand = len(gripper.columns) > 1
    values = np.abs(rows - rows[1]).mean(axis=1) if is_hand else rows[:, 0]
    values[0] = values[1]  # The first row is often stale.
    turns = _turning_points(values)
    swings = [start + _half_way(values[start : stop + 1]) for start, stop in pairwise(turns)]
    briefest = min(seconds_to_steps(motion.episode, FLICKER_S), FLICKER_SHARE * len(values))
    swings = _without_flicker(swings, len(values), briefest)
    rises_first = bool(swings) and bool(values[turns[1]] > values[turns[0]])
    named = True if is_hand else naming.closes_upward(gripper.name, signal.names or ())
    upward = _stall(motion, gripper, swings, rises_first=rises_first) if named is None else (named - 0.5) * np.inf
    steps, span = np.array(swings, np.int32), float(np.ptp(values))
    return GripperTrace(gripper.name, gripper.field, column, gripper.is_inferred, steps, rises_first, span, upward)


def _turning_points(values: Array) -> list[int]:
    """Returns the steps of the extremes between which it moves by a large share of its range."""
    least = float(SWING * np.ptp(values))
    if not least:
        return []
    moving = np.flatnonzero(np.diff(values))
    is_rising = values[moving + 1] > values[moving]
    candidates = [*moving[1:][is_rising[1:] != is_rising[:-1]].tolist(), len(values) - 1]
    levels = dict(zip([0, *candidates], values.take([0, *candidates]).tolist(), strict=True))
    turns, direction, low, high = list[int](), 0, 0, 0
    for step in candidates:
        if levels[step] < levels[low]:
            low = step
        if levels[step] > levels[high]:
            high = step
        if direction <= 0 and levels[step] - levels[low] >= least:
            turns.append(low)
            direction, high = 1, step
        elif direction >= 0 and levels[high] - levels[step] >= least:
            turns.append(high)
            direction, low = -1, step
    return [*turns, high if direction > 0 else low] if turns else []


def _without_flicker(swings: list[int], length: int, briefest: float) -> list[int]:
    """Leaves out the swings that are undone at once, or that come just before the episode's end."""
    kept: list[int] = []
    for swing in swings:
        if kept and swing - kept[-1] < briefest:
            kept.pop()
        elif length - swing >= briefest:
            kept.append(swing)
    return kept


def _half_way(swing: Array) -> int:
    return int((np.abs(swing - swing[0]) >= abs(swing[-1] - swing[0]) / 2).argmax())


def _stall(motion: Motion, gripper: Gripper, swings: list[int], *, rises_first: bool) -> float:
    """An object keeps the fingers from going as far as they are told, and only on the closed side."""
    column = gripper.columns[0]
    pairing = next((each for each in motion.pairings if each.action == gripper.field and column in each.columns), None)
    if pairing is None or len(swings) < 2:
        return 0.0
    commanded = motion.actions[pairing.action].rows[:, column]
    reached = motion.positions[pairing.state].rows[:, pairing.columns[column]]
    if not np.ptp(commanded) / 4 < np.ptp(reached) < 1.5 * np.ptp(commanded):  # They are in different units.
        return 0.0
    short = {True: 0.0, False: 0.0}
    for place, (start, stop) in enumerate(pairwise(swings[:9])):
        is_high, middle = rises_first == (place % 2 == 0), (start + stop) // 2
        short[is_high] = max(short[is_high], float(commanded[middle] - reached[middle]) * (1 if is_high else -1))
    return (short[True] - short[False]) / float(np.ptp(commanded))


@dataclass(frozen=True)
class GraspRule:
    """What counts as a grasp of one gripper throughout a dataset."""

    least_span: float
    closes_upward: bool
    is_assumed: bool  # `closes_upward` rests only on the guess that episodes start with the gripper open.
    rests_closed: bool  # The gripper starts closed, and closes again on nothing at the end.

    @classmethod
    def of(cls, swings: Array, rises_first: Array, spans: Array, upward: Array, full_span: float) -> "GraspRule | None":
        """Each array has one value for each episode. Returns None for a gripper that is never used."""
        least_span = LEAST_RANGE * full_span
        is_used = (spans > least_span) & (swings > 0)
        if not is_used.any():
            return None
        sign = float(np.quantile(upward[is_used], 0.5, method="nearest"))
        mostly_rises, is_assumed = bool(rises_first[is_used].mean() >= 0.5), abs(sign) < CLEAR_STALL
        is_upward = mostly_rises if is_assumed else sign > 0
        rests_closed = mostly_rises != is_upward and bool(np.median(swings[is_used]) >= 4)
        return cls(least_span, is_upward, is_assumed, rests_closed)

    def count(self, swings: Array, rises_first: Array, spans: Array) -> Array:
        starts_open = rises_first == self.closes_upward
        closings = (swings + starts_open) // 2
        ends_closed = (swings % 2 == 1) == starts_open
        return np.where(spans > self.least_span, closings - (self.rests_closed & ends_closed & (closings > 1)), 0)

    def grasps(self, trace: GripperTrace, length: int) -> list[range]:
        """Returns the steps of each grasp."""
        count = int(self.count(np.array(len(trace.swings)), np.array(trace.rises_first), np.array(trace.span)))
        first_closing = 0 if trace.rises_first == self.closes_upward else 1
        edges = [*trace.swings.tolist()[first_closing:], length]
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
