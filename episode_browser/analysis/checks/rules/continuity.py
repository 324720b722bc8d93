"""Steps that do not belong with their neighbours: a stale start, a second take, a torn frame."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ....loaders.errors import short_list
from ....loaders.model import Role, naming
from ....loaders.readers import Array
from ...meaning import dimension_name, reference_span
from .. import thresholds
from ..breaks import Breaks, breaks_in
from ..check import Check, EpisodeCheck, Evidence
from ..episode_data import EpisodeData
from ..finding import Finding, Fix, format_distinctly
from ..frames import decoded_cameras
from ..statistics import DatasetStatistics
from .cameras import filming_cameras, is_filmed
from .leaps import LeapingDimension, leaping_dimensions

STEPS_AFTER = 5
MOST_SIGNALS = 4
NEAR = 3  # A stale row lies within this many least leaps of the previous episode's end.


def _breaks(data: EpisodeData) -> dict[str, Breaks]:
    return {name: breaks_in(camera) for name, camera in filming_cameras(data).items()}


@dataclass(frozen=True, eq=False, slots=True)
class Suspect:
    """A start that may be stale."""

    finding: Finding
    start: int = 0  # Its signal begins at this index of `Ends.last`.
    columns: Array | None = None  # These columns leap. A camera has neither columns nor rows.
    rows: Array | None = None
    """The first row, the first sound row, and how near the first must be to the end of the previous episode."""


@dataclass(frozen=True, eq=False, slots=True)
class Ends:
    last: Array  # The last rows of all positions are joined in it.
    suspects: list[Suspect]


class StaleStart(Check[Ends]):
    """No robot goes from rest to speed and back within a step. The previous episode's end decides doubtful cases."""

    name = "stale-start"
    title = "Stale first step"
    reason = "The step is old data from a buffer, so the policy sees the wrong scene just when it has to start."
    remedy = "Trim the stale steps."
    common_remedy = "Trim the stale steps in every episode, and have the recorder read its sensors before it starts."
    is_mended_by_dropping = False
    is_mended_by_trimming_all = True
    needs = "positions, or cameras and a scan of their frames"
    evidence = Evidence(shows_end_of_other=True)
    explains = ("jump", "two-takes")
    STALE_OF_RANGE = 0.02  # A stale row lies this share of the range from the next row.
    STALE_OVER_NEXT = 6  # That leap is also this many times as large as the steps after it.
    STALE_NEAR_LAST = 0.3  # Half of both will do if the previous episode ended within this share of the leap from it.

    def measure(self, data: EpisodeData) -> Ends | None:
        motion = data.motion
        targets = [pairing.action for pairing in motion.pairings if not naming.is_rate(pairing.action)]
        names = [name for name in [*list(motion.positions)[:MOST_SIGNALS], *targets] if name in data.step_sizes]
        suspects, start, cameras = list[Suspect](), 0, data.once(_breaks)
        for name in names:
            suspects += self._in_rows(data, name, start)
            start += data.episode.signals[name].width
        for name, breaks in cameras.items():
            if breaks.stale:
                which = f"frame of {name} does" if breaks.stale == 1 else f"{breaks.stale} frames of {name} do"
                message = f"The first {which} not go with those that follow."
                suspects.append(Suspect(self._about(breaks.stale, message, name)))
        last = np.concatenate([[], *(data.episode.signals[name].rows[-1] for name in names)])
        return Ends(last, suspects) if names or cameras else None

    def _about(self, steps: int, message: str, field: str) -> Finding:
        return self.finding_over(range(steps), message, field, fixes=(Fix("trim-start", steps),))

    def _in_rows(self, data: EpisodeData, name: str, start: int) -> Iterator[Suspect]:
        signal, sizes, moments = data.episode.signals[name], data.step_sizes[name], data.distributions[name].moments
        spans = moments.high - moments.low
        least = self.STALE_OF_RANGE * np.maximum(spans, reference_span(spans))
        if not (sizes[: thresholds.STALE_STEPS] > least / 2).any():
            return
        for steps in range(1, min(thresholds.STALE_STEPS, len(sizes) - STEPS_AFTER) + 1):
            leap, others = sizes[steps - 1], np.concatenate([sizes[: steps - 1], sizes[steps : steps + STEPS_AFTER]])
            strengths = np.minimum(leap / least, leap / others.max(axis=0) / self.STALE_OVER_NEXT)
            if not (strengths >= 0.5).any():
                continue
            # A gripper or a switch may well flip at once.
            is_steady = np.count_nonzero(sizes, axis=0) > thresholds.SWITCH_VALUES
            is_steady[data.motion.is_kind(name, "gripper", "finger")] = False
            strengths = np.where((strengths >= 0.5) & (is_steady | (steps == 1)), strengths, 0)
            strengths = np.where(is_steady, strengths, strengths.clip(max=0.5))
            columns = np.flatnonzero(strengths)
            if len(columns):
                column, rows = int(columns[(leap / least * strengths.clip(max=1))[columns].argmax()]), signal.rows
                before, after = format_distinctly(*rows[steps - 1 : steps + 1, column].tolist())
                message = f"{dimension_name(name, signal, column)} leaps from {before} to {after} at step {steps}."
                # A command may be given at once.
                is_firm = strengths.max() >= 1 and signal.role is Role.STATE and steps == 1
                finding = replace(self._about(steps, message, name), column=column, strength=1 if is_firm else 0.5)
                yield Suspect(finding, start, columns, np.array([rows[0], rows[steps], NEAR * least]))
                return

    def assess(self, measurements: Mapping[int, Ends], dataset: DatasetStatistics) -> Iterable[Finding]:
        previous = {after: before for before, after in pairwise(dataset.ids.tolist())} if measurements else {}
        for episode, ends in measurements.items():
            if ends.suspects:
                other = previous.get(episode)
                before = None if other is None else measurements.get(other)
                last = before.last if before and len(before.last) == len(ends.last) else None
                findings = [self._judged(suspect, other, last) for suspect in ends.suspects]
                firm = [finding for finding in findings if finding.strength >= 1] or findings
                yield replace(max(firm, key=lambda finding: finding.last_step or 0), episode=episode, other=other)

    def _judged(self, suspect: Suspect, other: int | None, last: Array | None) -> Finding:
        if last is None or suspect.rows is None:
            return suspect.finding
        first, sound, near = suspect.rows
        apart, leap = first - last[suspect.start : suspect.start + len(first)], first - sound
        # One joint may well end where it starts by chance, and one gripper's flip outweigh the rest.
        for part in slice(None), suspect.columns:
            most = min(self.STALE_NEAR_LAST * np.linalg.norm(leap[part]), np.linalg.norm(near[part]))
            if not np.linalg.norm(apart[part]) <= most:
                return suspect.finding
        return replace(
            suspect.finding, message=f"{suspect.finding.message} It starts where episode {other} ended.", strength=1
        )


class TwoTakes(EpisodeCheck):
    name = "two-takes"
    title = "Two takes in one episode"
    reason = "The scene or the robot is reset within it, so the policy learns a leap that it cannot make."
    remedy = "Keep the better take, or drop the episode."
    needs = "positions, or cameras and a scan of their frames"
    evidence = Evidence(plots_largest_leaps=True)
    explains = ("jump", "long", "grasps", "calibration")
    RESET_DIMENSIONS = 3  # This many dimensions leap together between takes, and a quarter of those that move.
    RESET_OF_RANGE = 0.08  # Each leaps by this share of the signal's reference span.

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        cameras = data.once(_breaks)
        found = list(self._resets(data))
        for name, breaks in cameras.items():
            found += [(cut, name, f"The picture of {name} cuts to another") for cut in breaks.cuts]
        found.sort(key=lambda each: each[0])
        if not found:
            return [] if data.motion.positions or cameras else None
        step, name, words = found[0]
        steps = [step for step, _, _ in found]
        message = f"{words} at step {step}."
        if later := [after for before, after in pairwise(steps) if after - before > thresholds.SAME_FAULT_STEPS]:
            message += f" There are more breaks, at step {short_list(later, 5)}."
        return [self.finding(message, name, step, fixes=(Fix("trim-end", step - 1), Fix("trim-start", steps[-1])))]

    def covers(self, own: Finding, other: Finding) -> bool:
        return other.check != "jump" or super().covers(own, other)

    def _resets(self, data: EpisodeData) -> Iterator[tuple[int, str, str]]:
        """Yields the steps at which many dimensions of the pose leap together, and stay."""
        leaping = [each for each in data.once(leaping_dimensions) if each.name == data.motion.pose]
        if len(leaping) < 2 or leaping[0].signal.role is not Role.STATE:
            return
        name, spans = leaping[0].name, np.ptp(leaping[0].signal.rows, axis=0)
        wide = reference_span(spans)
        moving = int((spans > wide / 4).sum())
        fewest = max(min(self.RESET_DIMENSIONS, moving), moving / 4, 2)
        if len(leaping) < fewest:
            return
        counts = np.sum([_is_reset(each, self.RESET_OF_RANGE * wide) for each in leaping], axis=0)
        for step in (1 + np.flatnonzero(counts >= fewest)).tolist():
            if step > thresholds.STALE_STEPS:
                yield step, name, f"{counts[step - 1]} dimensions of {name} leap to another pose"


def _is_reset(dimension: LeapingDimension, least: float) -> Array:
    """Tells for each move but the last whether it is far larger than the dimension's pace and the moves beside it."""
    sizes, values = dimension.sizes, dimension.values
    beside = sizes[1:].copy()
    np.maximum(beside[1:], sizes[:-2], out=beside[1:])
    is_mirrored = np.abs(values[1:] + values[:-1]) < sizes / 20  # This is a quaternion's sign, or half a turn.
    least = max(thresholds.JUMP_OVER_OWN_PACE * dimension.pace, least)
    return np.asarray((sizes[:-1] > np.maximum(least, 3 * beside)) & ~is_mirrored[:-1])


class TornFrames(EpisodeCheck):
    name = "torn-frames"
    title = "Torn or stray frames"
    reason = "The policy is shown something that was not there. A few do little harm, but they point to a bad cable."
    remedy = "Drop the episode if there are many, and check the camera's connection."
    needs = "cameras and continuous motion, and a scan of the frames"

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        findings = []
        for name, breaks in data.once(_breaks).items():
            if steps := [step for stretch in breaks.torn for step in stretch]:
                message = f"{name} shows something else for a moment, at step {short_list(steps, 6)}."
                findings.append(self.finding_over(breaks.torn[0], message, name))
        return findings if data.once(decoded_cameras) and is_filmed(data) else None
