"""What an episode's timestamps show."""

import numpy as np

from ....loaders.errors import counted
from ....loaders.readers import Array
from .. import thresholds
from ..check import EpisodeCheck, Evidence
from ..episode_data import EpisodeData
from ..finding import Finding, Mend
from ..moments import quantile


class Gap(EpisodeCheck):
    name = "gap"
    title = "Timing gap"
    reason = "A chunk of actions that spans the gap moves faster than the robot did."
    remedy = (
        "Drop the episode, or cut out a step at the gap with C in the player. An export splits it if the arm moved."
    )
    needs = "timestamps"
    explains = ("two-takes",)
    GAP_PERIODS = 2.5  # A gap exceeds the median period by this factor.
    GAP_FAINT = 0.7  # From this share of that, as with one lost step, it counts towards a fault of the whole dataset.

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        if (periods := _periods(data)) is None:
            return None
        name = data.episode.clock.name
        if (periods <= 0).any():
            step = int((periods <= 0).argmax()) + 1
            return [self.finding(f"{name} stands still or runs backwards at step {step}.", name, step)]
        usual, least = data.once(_gaps)
        strength = float(periods.max() / least)
        if strength < self.GAP_FAINT:
            return []
        step, others = int(periods.argmax()) + 1, max(int((periods > least).sum()) - 1, 0)
        message = f"{periods.max():.3g} s pass before step {step}, where {usual:.3g} s is usual"
        message += f"; it has {counted(others, 'more gap')}." if others else "."
        return [self.finding(message, name, step, strength=strength)]


class Rate(EpisodeCheck):
    name = "rate"
    title = "Rate is not the declared one"
    reason = "The policy runs at the wrong speed, and loaders that seek by time fetch the wrong frames."
    remedy = "Set the rate in the export's recipe, which resamples by the clock, or drop the episode."
    needs = "timestamps and a declared rate"
    evidence = Evidence(plots_clock_drift=True)
    common_remedy = (
        "Set the rate in the export's recipe, which resamples by the clock. Dropping episodes will not help."
    )
    RATE_TOLERANCE = 0.015  # The rate may be off by this share. The drift must also reach one frame.
    MEASURED_RATE_TOLERANCE = 0.1  # A rate that was only measured, on the first episode, may be off by this share.

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        fps, name = data.episode.fps, data.episode.clock.name
        periods = _periods(data)
        if periods is None or not fps:
            return None
        measured = None if data.dataset.layout.fps else data.dataset.inference.fps
        if measured and fps == data.episode.clock.measured_fps:  # Compare it with the first episode, not with itself.
            fps = measured
        _, longest = data.once(_gaps)
        steady = periods[(periods > 0) & (periods <= longest)]
        error = abs(steady.mean() * fps - 1) if len(steady) else 0
        drift = error * len(periods)  # The clock is this many frames off by the end.
        is_measured = fps == measured
        if is_measured and error < self.MEASURED_RATE_TOLERANCE:
            return []
        strength = float(min(error / self.RATE_TOLERANCE, np.inf if drift >= 1 else drift))
        # From half a frame on, the nearest one is wrong, which counts towards a fault of the dataset.
        if drift >= 0.5:
            claim = "were measured in the first episode" if is_measured else "are declared"
            message = f"{name} gives {1 / steady.mean():.4g} steps a second on average, but {fps:g} {claim}."
            return [self.finding(message, name, strength=strength, mends=(Mend("rate", value=fps),))]
        return []


def _periods(data: EpisodeData) -> Array | None:
    return data.episode.clock.periods if len(data.episode) >= thresholds.FEWEST_STEPS else None


def _gaps(data: EpisodeData) -> tuple[float, float]:
    return usual_and_longest_period(np.asarray(_periods(data)))


def usual_and_longest_period(periods: Array) -> tuple[float, float]:
    """Returns the usual period, and the longest that is not a gap."""
    ordered = np.sort(periods)
    usual, longer = (quantile(ordered, level) for level in (0.5, 0.75))
    # A clock that jitters all the time has long periods without losing a step.
    return usual, max(Gap.GAP_PERIODS * usual, 2 * longer)
