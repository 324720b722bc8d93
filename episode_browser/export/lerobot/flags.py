"""Moves the flags of an episode's start and end to a trim's ends, and finds the outcomes that a trim cuts off."""

import numpy as np

from ...loaders.model import Episode, Role, Signal, naming
from ...loaders.readers import Array

END_WORDS = {
    *("done", "dones", "terminal", "terminals", "terminated", "termination", "terminations"),
    *("truncated", "truncation", "truncations", "timeout", "timeouts", "last"),
}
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


def kept_rows(name: str, signal: Signal, steps: range) -> Array:
    """Returns the rows of these steps, with a flag of the episode's start or end moved to the first or last."""
    rows = signal.rows[steps.start : steps.stop]
    end = marked_end(name, signal) if len(steps) < len(signal) else None
    if end is not None and signal.rows[end, 0] == 1:
        rows = rows.copy()
        rows[end] = signal.rows[end]
    return rows


def lost_outcomes(episode: Episode, steps: range) -> list[str]:
    """Returns the successes, rewards and other final flags that reach their highest value only outside these steps."""
    lost = []
    for name, signal in episode.signals.items():
        if signal.width != 1 or marked_end(name, signal) is not None:
            continue
        values = np.nan_to_num(signal.rows[:, 0].astype(np.float64), nan=-np.inf)
        is_final_flag = signal.role is Role.FLAG and values[-1] > 0
        is_result = signal.role is Role.REWARD or naming.is_outcome(name) or is_final_flag
        if is_result and values.max() > values[steps.start : steps.stop].max():
            lost.append(name)
    return lost
