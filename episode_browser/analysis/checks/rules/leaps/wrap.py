"""Angles that go from one end of a turn to the other."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from .....loaders.model import naming
from .....loaders.readers import Array
from ...check import Check
from ...episode_data import EpisodeData
from ...finding import Finding, Severity
from ...statistics import DatasetStatistics
from .steps import Leap, LeapingDimension, has_positions, leaping_dimensions, without_copies

ANGLE_TURNS = 2 * np.pi, 360
PER_CENT_TURN, ENCODER_TURN = 200, 4096  # LeRobot's joints go from -100 to 100, and a 12-bit encoder's up to 4,095.
TURNS = *ANGLE_TURNS, PER_CENT_TURN, ENCODER_TURN


@dataclass(frozen=True, slots=True)
class Turn:
    leap: Leap
    unit: float  # A full turn is this much.
    is_joint: bool


class Wrap(Check[list[Turn]]):
    """The values of the whole dataset tell whether a turn of that size fits the dimension's unit."""

    name = "wrap"
    title = "Angle wraps around"
    reason = "Neighbouring poses get distant values, and a policy averages across them."
    remedy = "Unwrap the angle, or calibrate the joint again."
    common_remedy = ""
    needs = "positions"
    explains = ("calibration", "stale-start")
    WRAP_TOLERANCE = 0.03  # A wrap may differ from a full turn by this share, besides the joint's own motion.
    WRAP_NEIGHBOUR = 0.3  # If the step before or after goes on by this share of the move, it is only a quick ramp.

    def covers(self, own: Finding, other: Finding) -> bool:
        return own.column == other.column and super().covers(own, other)

    def measure(self, data: EpisodeData) -> list[Turn] | None:
        found = []
        for dimension in data.once(leaping_dimensions):
            for unit, steps in self.turns(dimension).items():
                again = f" ({len(steps):,} in this episode)" if len(steps) > 1 else ""
                leap = dimension.leap(self, int(steps[0]), f", a full turn{again}.")
                found.append(Turn(leap, unit, _is_joint(data, dimension)))
        return found if has_positions(data) else None

    @classmethod
    def turns(cls, dimension: LeapingDimension) -> dict[float, Array]:
        """Returns the steps that would be a full turn, by the size of a turn."""
        largest = float(dimension.sizes.max())
        slack = {unit: cls.WRAP_TOLERANCE * unit + 2 * dimension.pace for unit in TURNS}
        if not (units := [unit for unit in TURNS if 0.8 * largest - slack[unit] < unit <= largest + slack[unit]]):
            return {}
        # A quick ramp goes on in the same direction before or after, where a wrap stands alone or flips back.
        sizes, moves = dimension.sizes, np.pad(np.nan_to_num(np.diff(dimension.values.astype(np.float64))), 1)
        direction = np.sign(moves[1:-1])
        is_alone = np.maximum(moves[:-2] * direction, moves[2:] * direction) < cls.WRAP_NEIGHBOUR * sizes
        is_leap, found = is_alone & (sizes > 0.8 * largest), {}
        for unit in units:
            is_turn = is_leap & (np.abs(sizes - unit) <= slack[unit])
            if is_turn.any() and cls._fits(unit, np.nanmax(np.abs(dimension.values))):
                found[unit] = 1 + np.flatnonzero(is_turn)
        return found

    @classmethod
    def _fits(cls, unit: float, reach: float) -> bool:
        """Percentages end at ±100, and an angle that lies more than two turns from zero is in another unit."""
        return bool(reach <= unit * (0.5 + cls.WRAP_TOLERANCE if unit == PER_CENT_TURN else 2))

    def assess(self, measurements: Mapping[int, list[Turn]], dataset: DatasetStatistics) -> Iterable[Finding]:
        for episode, turns in measurements.items():
            first_of_kind: dict[tuple[str, Severity], Leap] = {}
            for turn in turns:
                if severity := self._severity(turn, dataset):
                    first_of_kind.setdefault((turn.leap.field, severity), turn.leap.reported(severity=severity))
            yield from without_copies(episode, first_of_kind.values())

    def _severity(self, turn: Turn, dataset: DatasetStatistics) -> Severity | None:
        """Returns None if the dimension, or most of its kind beside it, are in another unit than the turn."""
        name, column = turn.leap.field, turn.leap.column
        moments = dataset.distributions[name].moments
        if column >= len(moments.low):  # The signal is wider than in other episodes.
            return None
        reaches = np.maximum(-moments.low, moments.high)
        kinds = np.array([dataset.meanings.at((name, each)).kind for each in range(len(reaches))])
        if not self._fits(turn.unit, max(reaches[column], np.median(reaches[kinds == kinds[column]]))):
            return None
        # A heading, or a hand's orientation, is kept within one turn by design.
        is_within = moments.high[column] - moments.low[column] <= (1 + self.WRAP_TOLERANCE) * turn.unit
        return "note" if is_within and turn.unit in ANGLE_TURNS and not turn.is_joint else self.severity


def _is_joint(data: EpisodeData, dimension: LeapingDimension) -> bool:
    """Tells whether it is named as a joint, or is driven to a target and not named as a part of a pose."""
    name, column, label = dimension.name, dimension.column, dimension.signal.labels[dimension.column]
    is_driven = any(
        (name == each.action and column in each.columns) or (name == each.state and column in each.columns.values())
        for each in data.motion.pairings
    )
    return naming.is_joints(f"{name} {label}") or (is_driven and not naming.is_pose(name, label))
