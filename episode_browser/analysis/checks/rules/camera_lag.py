"""Pictures that show a motion later or earlier than the measured positions do."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ....loaders.errors import counted
from ....loaders.readers import Array
from ...meaning import seconds_to_steps
from .. import thresholds
from ..check import Check, EpisodeCheck, stacked_by_name
from ..episode_data import EpisodeData
from ..finding import Finding, Mend
from ..joints import scaled_positions
from ..statistics import DatasetStatistics
from .cameras import filming_cameras

FARTHEST_S = 2.5  # Lags are sought this far either way.
FASTEST_S, SLOWEST_S = 0.07, 0.5  # Faster changes are repeated frames and keyframes. Slower ones do not fix a moment.

Pair = tuple[str, str, float | None]
"""A camera, the state that it is compared with, and their rate."""


@dataclass(frozen=True)
class Peak:
    """The best of a row of matches, whose middle is for no lag."""

    lag: int
    height: float
    rival: float  # This is the best match that does not lie on the peak's own slopes.

    @classmethod
    def of(cls, matches: Array) -> Self:
        best = int(matches.argmax())
        slopes = np.cumsum(matches <= 0)
        rival = matches[slopes != slopes[best]].max(initial=0)
        return cls(best - len(matches) // 2, float(matches[best]), float(rival))


class CameraLag(Check[dict[Pair, Array]]):
    """The picture changes most when the arm moves fastest. One episode may match best anywhere, so many are pooled."""

    name = "camera-lag"
    title = "Pictures and positions out of step"
    reason = (
        "A row pairs a picture with the pose of another moment. The policy then fails on a robot with another delay."
    )
    remedy = (
        "Shift the late field in the export's recipe, unless it will be just as late when the policy runs. "
        "With a shift of n, row t takes that field's value of step t + n."
    )
    common_remedy = ""
    needs = "cameras and measured positions, and a scan of the frames"
    LAG_S = 0.1  # A lag matters if it is longer than this, and than one step. Most cameras take about as long.
    LAG_LEAD = 1.5  # The match must be this many times as good as at no lag, and as at any other peak.
    LAG_OVER_CHANCE = 1.25  # It must also exceed them by this much. Chance gave up to 0.8 in 500 real episodes.

    def measure(self, data: EpisodeData) -> dict[Pair, Array] | None:
        """Returns for each lag the correlation of the two, times the root of the episode's seconds."""
        cameras, episode = filming_cameras(data), data.episode
        if not cameras or (path := data.once(scaled_positions)) is None or data.motion.pose is None:
            return None
        reach, fastest, slowest = (seconds_to_steps(episode, each) for each in (FARTHEST_S, FASTEST_S, SLOWEST_S))
        speed = _rises_and_falls(np.linalg.norm(np.diff(path, axis=0), axis=1), fastest, slowest)
        weight = np.sqrt(len(speed) * FARTHEST_S / reach)
        matches = {}
        for name, camera in cameras.items():
            change = _rises_and_falls(camera.changes[1:], fastest, slowest)
            correlations = np.correlate(np.pad(change, reach), speed, "valid")
            matches[name, data.motion.pose, episode.fps] = (weight * correlations).astype(np.float16)
        return matches

    def assess(self, measurements: Mapping[int, dict[Pair, Array]], dataset: DatasetStatistics) -> Iterable[Finding]:
        for pair, episodes, stored in stacked_by_name(measurements):
            matches = stored.astype(np.float32)
            reach = matches.shape[1] // 2
            near = max(self.LAG_S * reach / FARTHEST_S, 1)
            lags = matches.argmax(axis=1) - reach
            pooled = matches.sum(axis=0) / np.sqrt(len(matches))  # Chance then has the same size as in one episode.
            usual = Peak.of(pooled).lag
            agrees, common = np.abs(lags - usual) <= near, None
            if len(episodes) < thresholds.FEWEST_TO_COMPARE or agrees.mean() <= 0.5:
                usual = 0
            elif abs(usual) > near and self._is_clear(pooled, 0):
                clearest = episodes[int(matches[:, reach + usual].argmax())]
                extent = f"{agrees.sum():,} of the {len(episodes):,} episodes compared agree."
                message = f"{_describe(pair, usual)} {extent}"
                common = _shift(pair, usual, dataset)
                yield self.finding(message, pair[0], example=(clearest, None), mends=(common,), shared_by=len(episodes))
            # In a short episode, any one move matches any one change.
            is_long = np.isin(episodes, dataset.ids[dataset.lengths >= 2 * matches.shape[1]])
            for row in np.flatnonzero(is_long & (np.abs(lags - usual) > near) & (np.abs(lags) > near)).tolist():
                if self._is_clear(matches[row], usual):
                    own = _shift(pair, int(lags[row]), dataset)
                    # The shift that the other episodes need must not be added to this one's.
                    mends = (own, replace(common, value=0)) if common and common.field != own.field else (own,)
                    yield self.finding(_describe(pair, int(lags[row])), pair[0], episode=episodes[row], mends=mends)

    def _is_clear(self, matches: Array, expected: int) -> bool:
        """Tells whether the best lag matches far better than the expected one, and than any other peak."""
        peak = Peak.of(matches)
        rival = max(peak.rival, float(matches[len(matches) // 2 + expected]))
        return peak.height >= max(self.LAG_LEAD * rival, rival + self.LAG_OVER_CHANCE)


class LoggedLate(EpisodeCheck):
    """A log's stamps tell the delay without any frame. It is only a note, since the loader has made it good."""

    name = "logged-late"
    title = "Pictures logged after their stamps"
    severity = "note"
    reason = "A converter that goes by the log's times pairs each picture with a later pose."
    remedy = "Export from here, which pairs them by their stamps, or have your converter do the same."
    common_remedy = ""
    is_listed_when_quiet = False

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        findings, fps = [], data.episode.fps or 0
        for name, camera in data.episode.cameras.items():
            if shift := round(camera.logging_delay * fps):
                late = f"{counted(shift, 'step')} ({camera.logging_delay:.2g} s)"
                mended = f"Pairing by stamps, as is done here, shifts it by +{shift}."
                findings.append(self.finding(f"{name} is logged {late} after its header stamps. {mended}", name))
        return findings if data.episode.channels else None


def _describe(pair: Pair, lag: int) -> str:
    """No picture is taken ahead of time, so where the pictures lead it is the positions that are late."""
    camera, state, fps = pair
    extent = f"{abs(lag)} steps" + (f" ({abs(lag) / fps:.2g} s)" if fps else "")
    order, late = ("after", camera) if lag > 0 else ("before", f"the arm's positions in {state}")
    return (
        f"{camera} shows the arm's motion {extent} {order} {state} does. Shifting {late} by +{abs(lag)} lines them up."
    )


def _shift(pair: Pair, lag: int, dataset: DatasetStatistics) -> Mend:
    camera, state, _ = pair
    if lag > 0:
        return Mend("shift", camera, lag)
    meanings = dataset.meanings.fields[state].meanings
    return Mend("shift", state, -lag, tuple(column for column, meaning in enumerate(meanings) if meaning.is_arm))


def _rises_and_falls(sizes: Array, fastest: int, slowest: int) -> Array:
    """Returns a vector of length 1, or zeros if nothing varies. Neither a cut nor the fastest move may decide alone."""
    sizes = sizes.clip(max=np.quantile(sizes, 0.98))
    levels = np.log1p(3 * _smoothed(sizes, fastest) / (sizes.mean() or 1))
    varying = levels - _smoothed(levels, slowest)
    return np.asarray(varying / max(float(np.linalg.norm(varying)), 1e-6))


def _smoothed(values: Array, reach: int) -> Array:
    weights = np.hanning(2 * reach + 3)[1:-1]
    return np.convolve(np.pad(values, reach, "reflect"), weights / weights.sum(), "valid")
