"""First rows or frames that are left over from before the episode."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from .....loaders.model import Role
from .....loaders.readers import Array
from ....meaning import Stack, dimension_name
from ... import thresholds
from ...check import Check, Evidence
from ...episode_data import EpisodeData
from ...finding import Finding, Fix, format_distinctly
from ...frames import DecodedCamera, decoded_cameras
from ...moments import moments_of
from ...statistics import DatasetStatistics
from ...step_sizes import step_sizes
from .agreement import is_much_less
from .arm import AROUND, FAR, SUDDEN, is_sudden, ranges
from .pictures import BREAK_SHARE, camera_breaks

EXAMINED = thresholds.STALE_STEPS + AROUND


@dataclass(frozen=True, eq=False, slots=True)
class Suspect:
    """A signal or a camera whose first steps do not go with those that follow."""

    field: str
    finding: Finding
    first: Array  # These are its positions or its thumbnail at step 0, and `sound` the same after the leap.
    sound: Array
    is_unmistakable: bool

    def starts_at(self, end: Array | None) -> bool:
        if end is None or end.shape != self.first.shape:
            return False
        first = self.first.astype(np.float64)
        return is_much_less(float(np.linalg.norm(end - first)), float(np.linalg.norm(self.sound - first)))


@dataclass(frozen=True, eq=False, slots=True)
class Ends:
    last: dict[str, Array]  # It has the last positions of each signal, and the last thumbnail of each camera.
    suspects: list[Suspect]


def _first_leaps(stack: Stack, name: str) -> Array:
    """Returns each position's sudden moves in the first steps as shares of its range, and zero for the others."""
    is_position, steps = stack.is_kind(name, "position"), stack.once(step_sizes, name)
    moments, sizes = stack.once(moments_of, name)[0], steps.sizes[:, is_position, :EXAMINED]
    is_leap = is_sudden(sizes) & (sizes > SUDDEN * steps.smallest[:, None, None])
    shares = np.where(is_leap, sizes / ranges((moments.high - moments.low)[:, is_position])[..., None], 0)
    return shares[..., : thresholds.STALE_STEPS]


class StaleStart(Check[Ends]):
    """No robot goes from rest to speed and back within a step. The previous episode's end is the second side."""

    name = "stale-start"
    title = "Stale first step"
    reason = "The step is old data from a buffer, so the policy sees the wrong scene just when it has to start."
    remedy = "Trim the stale steps."
    common_remedy = "Trim the stale steps in every episode, and have the recorder read its sensors before it starts."
    is_mended_by_dropping = False
    is_mended_by_trimming_all = True
    needs = "positions, or cameras and a scan of their frames"
    evidence = Evidence(shows_end_of_other=True)
    explains = ("jump",)
    STALE_OF_RANGE = 0.02  # A stale row lies this share of the range from the next row.

    def measure(self, data: EpisodeData) -> Ends | None:
        ends = Ends({}, [])
        for name in data.step_sizes:
            columns = data.motion.is_kind(name, "position").nonzero()[0]
            # One value may well equal the previous episode's last by chance.
            if len(columns) > 1 and name not in data.meanings.objects:
                ends.last[name] = data.episode.signals[name].rows[-1, columns]
                ends.suspects.extend(self._in_rows(data, name, columns))
        for name, breaks in data.once(camera_breaks).items():
            camera = data.once(decoded_cameras)[name]
            ends.last[name] = _thumbnail(camera, len(camera.changed) - 1)
            ends.suspects.extend(self._in_frames(name, camera, breaks.cuts))
        return ends if ends.last else None

    def _about(self, steps: int, message: str, field: str, column: int | None = None) -> Finding:
        return self.finding_over(range(steps), message, field, column=column, fixes=(Fix("trim-start", steps),))

    def _in_rows(self, data: EpisodeData, name: str, columns: Array) -> Iterator[Suspect]:
        if len(data.episode) <= EXAMINED:
            return
        signal, shares = data.episode.signals[name], data.motion.own_array(_first_leaps, name)
        if shares.max() >= self.STALE_OF_RANGE:
            largest = shares.max(axis=0)
            steps = 1 + int(largest.argmax())
            column = int(columns[shares[:, steps - 1].argmax()])
            before, after = format_distinctly(*signal.rows[steps - 1 : steps + 1, column].tolist())
            message = f"{dimension_name(name, signal, column)} leaps from {before} to {after} at step {steps}."
            # A command may be given at once, and so only the measured pose tells by itself.
            is_measured = name == data.motion.pose and signal.role is Role.STATE
            is_unmistakable = is_measured and bool(largest.max() >= FAR)
            rows = signal.rows[0, columns], signal.rows[steps, columns]
            yield Suspect(name, self._about(steps, message, name, column), *rows, is_unmistakable)

    def _in_frames(self, name: str, camera: DecodedCamera, cuts: list[int]) -> Iterator[Suspect]:
        sizes = camera.changed[1 : 1 + EXAMINED]
        steps = 1 + int(sizes[: thresholds.STALE_STEPS].argmax()) if len(sizes) == EXAMINED else 0
        if steps and (steps in cuts or (sizes[steps - 1] >= BREAK_SHARE and is_sudden(sizes)[steps - 1])):
            which = f"frame of {name} does" if steps == 1 else f"{steps} frames of {name} do"
            finding = self._about(steps, f"The first {which} not go with those that follow.", name)
            yield Suspect(name, finding, _thumbnail(camera, 0), _thumbnail(camera, steps), steps in cuts)

    def assess(self, measurements: Mapping[int, Ends], dataset: DatasetStatistics) -> Iterable[Finding]:
        previous = {after: before for before, after in pairwise(dataset.ids.tolist())} if measurements else {}
        suspects = [(episode, suspect) for episode, ends in measurements.items() for suspect in ends.suspects]
        left_over = {
            suspect
            for episode, suspect in suspects
            if (before := measurements.get(previous.get(episode, -1)))
            and suspect.starts_at(before.last.get(suspect.field))
        }
        # Once the recorder is known to do this, the other leaps follow a take that was thrown away.
        is_habit = len(left_over) >= max(thresholds.FEWEST_TO_COMPARE, len(suspects) / 2)
        for episode, ends in measurements.items():
            if stale := [each for each in ends.suspects if each in left_over or each.is_unmistakable or is_habit]:
                # The longest trim mends them all.
                worst = max(stale, key=lambda each: (each.finding.last_step, each.field == dataset.meanings.pose))
                message, other = worst.finding.message, previous.get(episode)
                if worst in left_over:
                    message += f" It starts where episode {other} ended."
                yield replace(worst.finding, episode=episode, other=other, message=message)


def _thumbnail(camera: DecodedCamera, step: int) -> Array:
    """It is stored for every episode, so it has a sixteenth of the shrunk frame's pixels."""
    return camera.grey(step)[2::4, 2::4].copy()
