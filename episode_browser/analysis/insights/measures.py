"""The numbers that every episode has, by which episodes are sorted, filtered and plotted."""

from dataclasses import dataclass

import numpy as np

from ...loaders.readers import Array
from ..meaning import Meanings, swings
from . import distance, idle, path
from .table import InsightTable

TITLES = {
    "idle_head": "Idle head",
    "idle_tail": "Idle tail",
    "grasps": "Grasps",
    "path_length": "Path length",
    "smoothness": "Smoothness",
    "distance": "Distance from usual",
}
COUNTS = ("idle_head", "idle_tail", "grasps")


@dataclass(frozen=True, eq=False)
class Measure:
    values: Array  # It is indexed by position, and NaN where the value is not known.
    method: str
    lacking: str  # This is said if no episode has a value.

    @property
    def absent(self) -> str | None:
        return None if np.isfinite(self.values).any() else self.lacking


def measures_of(table: InsightTable, tasks: Array) -> dict[str, Measure]:
    """`tasks` has the number of each episode's task."""
    band = f"{idle.CLEAR_MOVE:.0%} of its range or its noise"
    no_motion = "No continuous action or position moves by more than its noise."
    path_of = min(table.paths_of, key=lambda name: (-table.paths_of[name], name), default="a position")
    no_path = "No dimension is known to give a position or its changes, or the episodes are too short."
    return {
        "idle_head": Measure(table.idle_heads, f"Steps until any action or position moves by over {band}.", no_motion),
        "idle_tail": Measure(table.idle_tails, "The same, counted back from the last step.", no_motion),
        "grasps": Measure(table.grasps(), _grasp_method(table), _why_no_grasps(table.meanings)),
        "path_length": Measure(
            table.path_lengths,
            f"The sum of the steps of {path_of}, in its own unit. Single leaps, such as wraps, are left out.",
            no_path,
        ),
        "smoothness": Measure(
            table.smoothness,
            f"The spectral arc length of the speed of {path_of} between the idle ends, up to {path.CUTOFF_HZ} Hz. "
            "One smooth reach has about -1.4; jerky or long episodes have less.",
            no_path,
        ),
        "distance": Measure(
            distance.distances(table.poses, tasks),
            f"How far its mean pose in each of {distance.PHASES} phases lies from the median of its task, as a root "
            "mean square, in standard deviations of the dataset.",
            f"No task has {distance.FEWEST_EPISODES} episodes with a changing pose and {distance.PHASES} steps.",
        ),
    }


def _grasp_method(table: InsightTable) -> str:
    rules, meanings = table.grasp_rules(), table.meanings
    sentences = [f"Closings of {' and '.join(rules) or 'a gripper'} by {swings.SWING:.0%} of its range or more."]
    sentences.append(f"Those undone within {swings.FLICKER_S} s do not count.")
    if any(rule.usually_releases for rule in rules.values()):
        sentences.append("Most episodes end empty-handed, so a further closing that lasts to the end does not count.")
    used = [meanings.at((each.field, at)) for each in meanings.grippers if each.name in rules for at in each.columns]
    if any(meaning.basis == "guessed" for meaning in used):
        sentences.append("That it is a gripper is a guess.")
    if any(meaning.closed_basis == "guessed" for meaning in used):
        sentences.append("Which way it closes is a guess.")
    return " ".join(sentences)


def _why_no_grasps(meanings: Meanings) -> str:
    if unknown := [gripper.name for gripper in meanings.without_closed_side]:
        return f"It is not known which way {' and '.join(unknown)} closes. Give that in the layout."
    return "No gripper was found that opens and closes."
