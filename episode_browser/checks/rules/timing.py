"""What an episode's timestamps show."""

import numpy as np

from ...loaders import Array
from .. import thresholds
from ..check import EpisodeCheck
from ..episode_data import EpisodeData
from ..finding import Finding
from ..moments import quantiles


class Gap(EpisodeCheck):
    name = "gap"
    title = "Timing gap"
    severity = "warning"
    reason = "A chunk of actions across it moves faster than the robot did."
    remedy = "Drop the episode, or split it at the gap."
    needs = "timestamps"
    GAP_PERIODS = 2.5

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        if (periods := _periods(data)) is None:
            return None
        name = data.episode.clock.name
        if (periods <= 0).any():
            step = int((periods <= 0).argmax()) + 1
            return [self.finding(f"{name} stands still or runs backwards at step {step}.", name, step)]
        usual, is_gap = data.once(_gaps)
        if not is_gap.any():
            return []
        step, others = int(periods.argmax()) + 1, int(is_gap.sum()) - 1
        message = f"{periods.max():.3g} s pass before step {step}, where {usual:.3g} s is usual"
        return [self.finding(message + (f"; there are {others:,} more gaps." if others else "."), name, step)]


class Rate(EpisodeCheck):
    name = "rate"
    title = "Rate is not the declared one"
    severity = "warning"
    reason = "The policy runs at the wrong speed, and loaders that seek by time fetch the wrong frames."
    remedy = "Declare the true rate, or resample the steps."
    needs = "timestamps and a declared rate"
    RATE_TOLERANCE = 0.015

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        fps, name = data.episode.fps, data.episode.clock.name
        if (periods := _periods(data)) is None or not fps:
            return None
        steady = periods[(periods > 0) & ~data.once(_gaps)[1]]
        error = abs(steady.mean() * fps - 1) if len(steady) else 0
        if error > self.RATE_TOLERANCE and error * len(periods) >= 1:  # by the end, it is a frame off
            message = f"{name} gives {1 / steady.mean():.3g} steps a second on average, but {fps:g} are declared."
            return [self.finding(message, name)]
        return []


def _periods(data: EpisodeData) -> Array | None:
    return data.episode.clock.periods if len(data.episode) >= thresholds.FEWEST_STEPS else None


def _gaps(data: EpisodeData) -> tuple[float, Array]:
    """The usual period, and which are gaps."""
    periods = np.asarray(_periods(data))
    usual, longer = quantiles([np.sort(periods)], [0.5, 0.75]).ravel().tolist()
    # A clock that jitters all the time has long periods without losing a step.
    return usual, periods > max(Gap.GAP_PERIODS * usual, 2 * longer)
