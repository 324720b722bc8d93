"""Moves the flags of an episode's start and end to the exported ends, and finds the outcomes that are left out."""

import numpy as np

from ...loaders.model import Episode, Role, Signal, naming
from ...loaders.readers import Array
from .steps import Steps
from .timeline import Timeline

TERMINAL_WORDS = {"terminal", "terminals", "terminated", "termination", "terminations"}
END_WORDS = {*TERMINAL_WORDS, "done", "dones", "truncated", "truncation", "truncations", "timeout", "timeouts", "last"}
# Any other word makes it a flag of something else, such as `grasp_done`.
EPISODE_WORDS = {"is", "next", "episode", "step", "env", "info", "infos", "time", "limit", "flag", "flags"}


def marked_end(name: str, signal: Signal) -> int | None:
    """Returns 0 for a flag of the first step, -1 for one of the last, and None for any other signal."""
    if signal.width != 1 or signal.role not in (Role.FLAG, Role.OTHER):
        return None
    words = set(naming.split_words(name)) - EPISODE_WORDS
    if words == {"first"}:
        end = 0
    elif words and words <= END_WORDS:
        end = -1
    else:
        return None
    return end if np.isin(signal.rows[signal.first_step :], (0, 1)).all() else None


def moved_end(name: str, signal: Signal, steps: Steps) -> int | None:
    """Returns 0 or -1 if the flag is set at that end of the source's episode, and so must be at that of these steps.

    The step before a cut may be the last of an exported episode, but the task has not reached a terminal state there.
    """
    end = marked_end(name, signal) if len(steps) < len(signal) else None
    if end is None or (steps.is_interrupted and not TERMINAL_WORDS.isdisjoint(naming.split_words(name))):
        return None
    return end if signal.rows[end, 0] == 1 else None


def is_flag(name: str, signal: Signal) -> bool:
    return signal.role is Role.FLAG or signal.values.dtype == np.bool_ or marked_end(name, signal) is not None


def flag_rows(name: str, signal: Signal, timeline: Timeline, shift: int) -> Array:
    """A flag that is set only between two rows goes to the first of them. One of the episode's ends stays there."""
    rows, covered = signal.rows[timeline.steps(shift)], timeline.covered(shift)
    # A flag that stays set shows in the next row, and must not be seen before its time.
    before_a_fall = signal.rows.copy()
    before_a_fall[:-1][signal.rows[1:] != 0] = 0
    before_a_fall[covered[-1]] = signal.rows[covered[-1]]
    rows = np.where(rows != 0, rows, timeline.reduce(np.maximum, before_a_fall, shift))
    if (end := marked_end(name, signal)) is not None:
        # Of the rows that repeat a step, only the first can begin the episode, and only the last can end it.
        repeated = np.flatnonzero(timeline.counts == 0)
        rows[repeated + 1 if end == 0 else repeated] = 0
    if (end := moved_end(name, signal, covered)) is not None:
        rows[end] = signal.rows[end]
    return rows


def lost_outcomes(episode: Episode, steps: Steps) -> list[str]:
    """Returns the successes, rewards and other final flags that reach their highest value only outside these steps."""
    lost = []
    for name, signal in episode.signals.items():
        if signal.width != 1 or marked_end(name, signal) is not None:
            continue
        values = np.nan_to_num(signal.rows[:, 0].astype(np.float64), nan=-np.inf)
        is_final_flag = signal.role is Role.FLAG and values[-1] > 0
        is_result = signal.role is Role.REWARD or naming.is_outcome(name) or is_final_flag
        if is_result and values.max() > steps.take(values).max():
            lost.append(name)
    return lost
