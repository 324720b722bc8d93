"""What one episode's actions and states show by themselves."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..loaders import MOTION_ROLES, Array, Episode, Role, Signal, name_words, some
from . import thresholds as limit
from .catalogue import SEVERITIES, Hit, Severity, told_apart
from .moments import column_blocks

PER_CENT_TURN = 200  # LeRobot's -100 to 100
ANGLE_TURNS = 2 * np.pi, 360, 4096  # the last is a 12-bit encoder's
SPIKY_WORDS = {
    "vel",
    "qvel",
    "velocity",
    "velocities",
    "acc",
    "effort",
    "force",
    "torque",
    "wrench",
    "current",
    "delta",
}
GRIPPER_WORDS = {"gripper", "grip", "finger", "claw", "suction"}
POSE_WORDS = {"cartesian", "pose", "eef", "ee", "tcp", "rotation", "rot", "orientation", "ori", "euler", "rpy"}
POSE_LABELS = {"roll", "pitch", "yaw", "rx", "ry", "rz"}
NOISE_BAND = 6  # standard deviations

Smooth = tuple[Array, Array, Array]
"""The rows of the moving dimensions, their ranges and their noise."""


@dataclass(frozen=True, slots=True)
class Leap:
    """A step that is far larger than the episode's others. The rest of the dataset decides whether it is a jump."""

    signal: str
    column: int
    size: float
    hit: Hit


def motion_signals(episode: Episode, *roles: Role) -> dict[str, Signal]:
    wanted = roles or MOTION_ROLES
    return {name: signal for name, signal in episode.signals.items() if signal.role in wanted and signal.values.size}


def is_continuous(signal: Signal) -> bool:
    return signal.values.dtype.kind == "f" and not signal.categories


def dimension_name(name: str, signal: Signal, column: int) -> str:
    return name if signal.width == 1 else f"{name}[{signal.labels[column]}]"


def steps_of(episode: Episode, seconds: float) -> int:
    return max(round(seconds * (episode.fps or limit.ASSUMED_FPS)), 2)


def runs(flags: Array) -> list[range]:
    edges = np.flatnonzero(np.diff(flags.astype(np.int8), prepend=0, append=0)).tolist()
    return list(map(range, edges[::2], edges[1::2]))


def non_finite(episode: Episode) -> Iterator[Hit]:
    for name, signal in episode.signals.items():
        if found := signal.non_finite():
            message = found.sentence(dimension_name(name, signal, found.column))
            # Other columns are often annotations that only some steps have.
            yield Hit("non-finite", message, name, found.step, "note" if signal.role is Role.OTHER else None)


def _is_constant(signal: Signal) -> bool:
    return bool((signal.values == signal.values[0]).all())


def no_motion(episode: Episode) -> Iterator[Hit]:
    """One still gripper or base means nothing, so all actions are taken together, and all states."""
    by_role = {
        role: {name: signal for name, signal in motion_signals(episode, role).items() if is_continuous(signal)}
        for role in MOTION_ROLES
    }
    still = {role: signals for role, signals in by_role.items() if signals and all(map(_is_constant, signals.values()))}
    dead = {name: signal for signals in still.values() for name, signal in signals.items()}
    severity: Severity | None = None
    if dead:
        is_zero = not any(signal.values.any() for signal in dead.values())
        if not is_zero and by_role[Role.STATE] and Role.STATE not in still:  # a steady velocity can be meant
            severity = "warning"
    else:
        dead, is_zero, severity = motion_signals(episode, Role.ACTION), False, "warning"
        if (
            not dead
            or len(episode) < steps_of(episode, limit.IDLE_TOTAL_S)
            or not all(map(_is_constant, dead.values()))
        ):
            return
    names = " and ".join(dead) if len(dead) < 3 else f"{next(iter(dead))} and {len(dead) - 1} more"
    state = f"{'is' if len(dead) == 1 else 'are'} {'zero' if is_zero else 'the same'}"
    yield Hit("no-motion", f"{names} {state} at every step.", next(iter(dead)), 0, severity)


def comparable_pairs(episode: Episode) -> list[tuple[str, str]]:
    actions, states = (motion_signals(episode, role) for role in MOTION_ROLES)
    return [
        (name, other)
        for name, action in actions.items()
        for other, state in states.items()
        if action.width == state.width > 1 and is_continuous(action) and not _is_constant(action)
    ]


def action_is_state(episode: Episode, pairs: list[tuple[str, str]]) -> Iterator[Hit]:
    for action, state in pairs:
        same = (episode.signals[action].rows == episode.signals[state].rows).all(axis=1)
        if same.mean() >= limit.SAME_STEPS_SHARE:
            yield Hit(
                "action-is-state", f"{action} is identical to {state}, step for step.", action, int(same.argmax())
            )


def step_sizes(signal: Signal) -> Array:
    """How far each dimension moves from each step to the next; zero beside a missing value."""
    rows = signal.rows
    sizes = np.subtract(rows[1:], rows[:-1], dtype=np.promote_types(rows.dtype, np.float32))
    if signal.width == 4 and np.allclose(np.linalg.norm(rows, axis=1), 1, atol=0.01):  # q and -q are one rotation
        flips = (rows[1:] * rows[:-1]).sum(axis=1) < 0
        sizes[flips] = (rows[1:] + rows[:-1])[flips]
    sizes[~np.isfinite(sizes)] = 0
    return np.asarray(np.abs(sizes, out=sizes))


def _turns(values: Array, sizes: Array, pace: float, *, is_switch: bool) -> Array:
    """Which steps are a full turn, in a unit that the dimension's values could be in."""
    reach = np.abs(values[np.isfinite(values)]).max()
    turns = [turn for turn in ANGLE_TURNS if reach <= limit.WRAP_REACH * turn]
    # Per cents end at ±100, and a gripper may well go from one end to the other.
    if reach <= (0.5 + limit.WRAP_TOLERANCE) * PER_CENT_TURN and not is_switch:
        turns.append(PER_CENT_TURN)
    is_turn = np.zeros(len(sizes), bool)
    for turn in turns:
        is_turn |= np.abs(sizes - turn) <= limit.WRAP_TOLERANCE * turn + 2 * pace
    # A quick ramp goes on in the same direction before or after, where a wrap stands alone or flips back.
    moves = np.pad(np.nan_to_num(np.diff(values.astype(np.float64))), 1)
    onward = np.maximum(moves[:-2] * np.sign(moves[1:-1]), moves[2:] * np.sign(moves[1:-1]))
    return np.asarray(is_turn & (onward < limit.WRAP_NEIGHBOUR * sizes))


def without_copies(hits: Iterable[Hit]) -> list[Hit]:
    """One hit for a movement that several signals store, such as an action and the state that follows it."""
    groups: list[list[Hit]] = []
    for hit in sorted(hits, key=lambda hit: (-SEVERITIES.index(hit.weight), hit.step or 0)):
        if group := next((group for group in groups if _is_same_move(group[0], hit)), None):
            group.append(hit)
        else:
            groups.append([hit])
    return [
        replace(first, message=f"{first.message} The same is in {some([hit.field for hit in copies], 4)}.")
        if copies
        else first
        for first, *copies in groups
    ]


def _is_same_move(one: Hit, other: Hit) -> bool:
    if not (one.move and other.move) or one.check != other.check or one.field == other.field:
        return False
    tolerance = limit.SAME_MOVE * abs(one.move[1] - one.move[0])
    is_alike = all(abs(ours - theirs) <= tolerance for ours, theirs in zip(one.move, other.move, strict=True))
    return is_alike and abs((one.step or 0) - (other.step or 0)) <= limit.SAME_MOVE_STEPS


def wraps_and_leaps(name: str, signal: Signal, sizes: Array) -> Iterator[Hit | Leap]:
    words = set(name_words(name))
    if words & (SPIKY_WORDS | GRIPPER_WORDS):
        return
    ordered = np.sort(sizes, axis=0)
    largest, pace = ordered[-1], ordered[min(int(0.9 * len(sizes)), len(sizes) - 3)]
    reported: set[bool] = set()
    for column in np.flatnonzero(largest > limit.JUMP_OVER_OWN_PACE * pace).tolist():
        values, label = signal.rows[:, column], set(name_words(signal.labels[column]))
        if label & (SPIKY_WORDS | GRIPPER_WORDS):
            continue
        is_switch = np.count_nonzero(np.diff(np.sort(values)) > 0) < limit.SWITCH_VALUES
        is_turn = _turns(values, sizes[:, column], pace[column], is_switch=bool(is_switch))
        is_turn &= sizes[:, column] > 0.8 * largest[column]
        if is_switch and not is_turn.any():
            continue
        at = int((is_turn if is_turn.any() else sizes[:, column]).argmax()) + 1
        ends = float(values[at - 1]), float(values[at])
        before, after = told_apart(*ends)
        move = f"{dimension_name(name, signal, column)} goes from {before} to {after} at step {at}"
        if not is_turn.any():
            yield Leap(name, column, float(largest[column]), Hit("jump", move, name, at, move=ends))
            continue
        # A hand's Euler angles wrap by design, within one turn, where a joint's encoder should not.
        is_named_pose = bool((words | label) & POSE_WORDS) or (bool(label) and label <= POSE_LABELS)
        low, high = np.array([np.nanmin(values), np.nanmax(values)]) / largest[column]
        is_pose = is_named_pose and bool(max(-low, high) < 0.55 or (low > -0.05 and high < 1.1))
        if is_pose not in reported:
            reported.add(is_pose)
            again = f" ({is_turn.sum():,} in this episode)" * int(is_turn.sum() > 1)
            yield Hit("wrap", f"{move}, a full turn{again}.", name, at, "note" if is_pose else None, ends)


def smooth_motion(episode: Episode) -> Smooth | None:
    """The dimensions that move by more than their noise, with the range and the noise of each."""
    signals = [signal for signal in motion_signals(episode).values() if is_continuous(signal)]
    if not signals or len(episode) < limit.FEWEST_STEPS:
        return None
    parts = [_moving(block) for signal in signals for block in column_blocks(signal.rows)]
    rows, spans, noise = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
    return (rows, spans, noise) if len(spans) else None


def _moving(stored: Array) -> Smooth:
    stored = stored[:, np.isfinite(stored).all(axis=0)]
    rows = stored.astype(np.float64)
    # Second differences remove steady motion. For white noise, their median size is 1.65 standard deviations.
    bends = np.sort(np.abs(np.diff(rows, 2, axis=0)), axis=0)  # several times faster than np.median
    spans, noise = np.ptp(rows, axis=0), NOISE_BAND * (bends[(len(bends) - 1) // 2] + bends[len(bends) // 2]) / 2 / 1.65
    moving = spans > 3 * noise
    return (
        stored[:, moving].astype(np.promote_types(stored.dtype, np.float32), copy=False),
        spans[moving],
        noise[moving],
    )


def idleness(episode: Episode, motion: Smooth) -> tuple[float, Hit | None]:
    """The share of the episode that is spent in pauses, and a hit if that could be too much."""
    rows, spans, noise = motion
    window, band = steps_of(episode, limit.IDLE_PAUSE_S / 3), np.maximum(limit.IDLE_BAND * spans, noise)
    is_still = np.ones(max(len(rows) - window, 0), bool)
    for block, bands in zip(column_blocks(rows), column_blocks(np.broadcast_to(band, rows.shape)), strict=True):
        is_still &= (np.abs(block[window:] - block[:-window]) <= bands[0]).all(axis=1)
    pauses = [range(run.start, run.stop + window) for run in runs(is_still) if len(run) >= 2 * window]
    # Slow, steady motion passes for stillness in any one window.
    pauses = [pause for pause in pauses if (np.ptp(rows[pause.start : pause.stop], axis=0) <= 3 * band).all()]
    is_paused = np.zeros(len(rows), bool)
    for pause in pauses:
        is_paused[pause.start : pause.stop] = True
    total = int(is_paused.sum())
    if total < max(steps_of(episode, limit.IDLE_TOTAL_S), limit.IDLE_SHARE * len(episode)):
        return total / len(episode), None
    longest = max(pauses, key=len)
    message = (
        f"Nothing moves for {total / len(episode):.0%} of the episode, longest from step {longest[0]} to {longest[-1]}."
    )
    return total / len(episode), Hit("idle", message, next(iter(motion_signals(episode))), longest.start)
