"""Tells an array that is not one row a step by design from one that has lost or gained rows."""

from collections import Counter
from collections.abc import Callable, Mapping
from enum import Enum, auto

from ...readers.names import name_words
from .assembly import Stored

OBSERVED = {"obs", "observation", "observations", "next_obs", "next_observations", "states"}
ACTED = {"action", "actions", "reward", "rewards", "dones", "terminations", "truncations"}
JOINTS = {"qpos", "qvel", "effort"}
NEARLY = 0.1  # of the steps: no clock differs by so little


class Fit(Enum):
    STEPS = auto()
    """Row i is step i."""
    FINAL = auto()
    """Row i is step i, and one more observation follows the last action."""
    FAULTY = auto()
    """It should have a row for each step but does not. The rows that it has are shown."""
    UNALIGNED = auto()
    """It should have a row for each step, but has so many more that they cannot be matched to the steps."""
    APART = auto()
    """It has a length of its own: a constant, a first state, or a stream on another clock."""
    DOUBTFUL = auto()
    """It is an observation that either has a clock of its own or has lost rows."""


def should_be_per_step(name: str) -> bool:
    """Returns whether the published layouts keep an array of one row a step under this name."""
    top = name.partition("/")[0]
    return top in OBSERVED or name_words(top)[-1:] in (["action"], ["actions"]) or top in ACTED


def fits(arrays: Mapping[str, Stored], steps: int, is_usually_per_step: Callable[[str], bool | None]) -> dict[str, Fit]:
    """`is_usually_per_step` looks at another episode, and gives None if there is none."""
    lengths = Counter(array.shape[0] for name, array in arrays.items() if should_be_per_step(name))

    def fit(name: str, array: Stored) -> Fit:
        rows, top = array.shape[0], name.partition("/")[0]
        if rows == steps and top != "initial_state":
            return Fit.STEPS
        if not should_be_per_step(name):
            return Fit.APART
        usually = is_usually_per_step(name)
        if rows == steps + 1 and top in OBSERVED and not usually:
            return Fit.FINAL
        is_near = abs(rows - steps) <= max(NEARLY * steps, 1)
        is_essential = top == name or top not in OBSERVED or name.rpartition("/")[2] in JOINTS or array.is_picture
        if not (usually or is_near or is_essential):
            return Fit.APART if usually is False else Fit.DOUBTFUL
        are_actions_short = lengths[rows] > lengths[steps]
        return Fit.FAULTY if rows < steps or is_near or are_actions_short else Fit.UNALIGNED

    return {name: fit(name, array) for name, array in arrays.items()}
