"""Commands that were logged after the movement that they caused."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ....loaders.errors import counted
from ....loaders.model import Role
from ....loaders.readers import Array
from ...insights import lag
from ...insights.grasps import gripper_traces
from ...meaning import seconds_to_steps
from .. import thresholds
from ..check import ComparingCheck
from ..episode_data import EpisodeData
from ..finding import Finding, Mend
from ..statistics import DatasetStatistics
from .cameras import filming_cameras

SETTLING_S = 0.2  # An arm counts as still if it is slow for this long before and after, since pictures may trail it.
SLOW = 0.15  # It is slow below this share of the speed that it exceeds for a tenth of the episode.


@dataclass(frozen=True, eq=False, slots=True)
class LeadUp:
    """What a camera shows up to a gripper's first command to close, or to open."""

    gripper: str
    camera: str
    is_closing: bool
    step: int
    changes: Array  # It ends at `step`, and is NaN where the arm moves, which would hide the fingers' own movement.


class LateCommand(ComparingCheck[list[LeadUp]]):
    """The state shows it where there is one. A gripper that is only in the action is watched in the pictures."""

    name = "late-command"
    title = "Command logged after the movement"
    reason = "The policy learns to give the command only once it sees the movement, so on the robot it never starts."
    remedy = "Shift those actions in the export's recipe, and have the recorder log a command when it is sent."
    common_remedy = ""
    needs = (
        "a state that follows an action, or a gripper's commands and a scan of the frames, in three episodes or more"
    )
    is_mended_by_dropping = False
    marks_example = True
    PEAK_OVER_REST = 3  # The fingers change the picture this many times as much as it changes before and after.

    def measure(self, data: EpisodeData) -> list[LeadUp] | None:
        motion, cameras = data.motion, filming_cameras(data)
        places, followed = motion.arm_rows(), {link.action for link in motion.meanings.links}
        unfollowed = {
            gripper.name
            for gripper in motion.meanings.grippers
            if gripper.field in motion.by_column
            and data.episode.signals[gripper.field].role is Role.ACTION
            and not any((gripper.field, column) in followed for column in gripper.columns)
        }
        if places is None or not (cameras and unfollowed):
            return [] if followed else None
        is_still = _is_still(places, seconds_to_steps(data.episode, SETTLING_S))
        reach = min(seconds_to_steps(data.episode, lag.LONGEST_S), lag.MOST_REACH)
        lead_ups = []
        for name, camera in cameras.items():
            changes = np.pad(np.where(is_still, camera.changes, np.nan), (reach, 0), constant_values=np.nan)
            for trace in (trace for trace in gripper_traces(motion) if trace.gripper in unfollowed):
                for index, step in enumerate(trace.swings[:2].tolist()):
                    before = changes[step : step + reach + 1].astype(np.float16)
                    lead_ups.append(LeadUp(trace.gripper, name, trace.closes_first == (index == 0), step, before))
        return lead_ups

    def assess(self, measurements: Mapping[int, list[LeadUp]], dataset: DatasetStatistics) -> Iterable[Finding]:
        yield from self._by_the_state(dataset)
        seen = defaultdict[tuple[str, str], dict[bool, dict[int, LeadUp]]](lambda: {True: {}, False: {}})
        for episode in sorted(measurements):
            for lead_up in measurements[episode]:
                seen[lead_up.gripper, lead_up.camera][lead_up.is_closing][episode] = lead_up
        findings = {gripper: found for (gripper, _), own in seen.items() if (found := self._by_pictures(own, dataset))}
        yield from findings.values()

    def _by_the_state(self, dataset: DatasetStatistics) -> Iterator[Finding]:
        parts = defaultdict[tuple[str, bool], list[lag.JointLag]](list)
        for joint in lag.joint_lags(dataset.insights.lag_votes, dataset.meanings):
            parts[joint.link.action[0], joint.is_gripper].append(joint)
        for (field, _), joints in parts.items():
            late = [each for each in joints if each.quartiles[1] < 0 and each.episodes >= thresholds.FEWEST_TO_COMPARE]
            if 2 * len(late) >= len(joints):
                joint = sorted(late, key=lambda each: each.steps)[len(late) // 2]
                action, state = (dataset.dimension_name(*end) for end in (joint.link.action, joint.link.state))
                more = f" So do {counted(len(late) - 1, 'more dimension')}." if late[1:] else ""
                message = (
                    f"{action} changes {counted(-joint.steps, 'step')} after {state} does.{more} {_shift(-joint.steps)}"
                )
                example = int(dataset.ids[dataset.is_readable.argmax()]), None
                mend = Mend("shift", field, 1 - joint.steps, tuple(sorted({each.link.action[1] for each in late})))
                yield self.finding(
                    message,
                    field,
                    column=joint.link.action[1],
                    example=example,
                    mends=(mend,),
                    shared_by=joint.episodes,
                )

    def _by_pictures(self, seen: dict[bool, dict[int, LeadUp]], dataset: DatasetStatistics) -> Finding | None:
        """Closing and opening must both show it, wherever the episodes have both."""
        enough = {way: list(own.values()) for way, own in seen.items() if len(own) >= thresholds.FEWEST_TO_COMPARE}
        leads = {way: lead for way, lead_ups in enough.items() if (lead := self._lead(lead_ups))}
        if not leads or len(leads) < len(enough):
            return None
        way = max(leads, key=leads.__getitem__)
        # The example is an episode in which the picture plainly changes at that moment.
        episode, lead_up = max(seen[way].items(), key=lambda item: np.nan_to_num(item[1].changes[-1 - leads[way]]))
        gripper = next(each for each in dataset.meanings.grippers if each.name == lead_up.gripper)
        extent = " and ".join(
            f"{counted(lead, 'step')} before {'closing' if is_closing else 'opening'}"
            for is_closing, lead in leads.items()
        )
        message = (
            f"{gripper.name} seems to come after the fingers move: while the arm is still, {lead_up.camera} shows a "
            f"movement {extent} is commanded. {_shift(leads[way])}"
        )
        example = episode, lead_up.step - leads[way]
        return self.finding(
            message,
            gripper.field,
            column=gripper.columns[0],
            example=example,
            last_step=lead_up.step,
            mends=(Mend("shift", gripper.field, leads[way] + 1, gripper.columns),),
            shared_by=len(seen[way]),
        )

    def _lead(self, lead_ups: list[LeadUp]) -> int | None:
        """Returns by how many steps a brief movement precedes the command in most episodes, if one does."""
        changes = np.array([each.changes for each in lead_ups if len(each.changes) == len(lead_ups[0].changes)], float)
        known = np.flatnonzero(2 * np.isfinite(changes).sum(axis=0) > len(changes))
        if not len(known):
            return None
        usual = np.nanmedian(changes[:, known], axis=0)
        peak = int(usual.argmax())
        is_rest = self.PEAK_OVER_REST * usual < usual[peak]
        if not (is_rest[:peak].any() and is_rest[peak:].any()):
            return None
        return int(changes.shape[1] - 1 - known[np.flatnonzero(is_rest[:peak])[-1] + 1])


def _is_still(places: Array, margin: int) -> Array:
    speeds = np.linalg.norm(np.diff(places, axis=0, prepend=places[:1]), axis=1)
    fastest_near = sliding_window_view(np.pad(speeds, margin, "edge"), 2 * margin + 1).max(axis=1)
    return np.asarray(fastest_near <= SLOW * np.quantile(speeds, 0.9))


def _shift(lead: int) -> str:
    """A command belongs one step before the first sign of its effect."""
    return f"A shift of {lead + 1} would mend it: each row takes the command from {counted(lead + 1, 'step')} later."
