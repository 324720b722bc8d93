"""Decides which of the dimensions that are named like a place can be drawn as a path."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...loaders.model import Kind, Pose, Signal, find_poses, naming
from .kinds import full_names
from .meanings import Meanings

DRAWN_KINDS = {"position", "change per step"}


def drawable_poses(signals: Mapping[str, Signal], meanings: Meanings) -> tuple[list[Pose], list[str]]:
    """Returns the poses, those that must be summed last, and a sentence for each that cannot be drawn."""
    stored, to_sum, objections = [], [], []
    for pose in find_poses(signals):
        kinds = _kinds(pose.signal, pose.columns, signals, meanings)
        if not kinds:
            objections.append(f"It is not known whether {pose.name} holds positions or changes.")
        elif others := sorted(kinds - DRAWN_KINDS):
            objections.append(f"{pose.name} holds a {others[0]}, not a position.")
        elif "change per step" in kinds:
            to_sum.append(replace(pose, turn=None))  # Turns do not add up as steps do.
        else:
            is_angle = pose.turn and _kinds(pose.turn.signal, pose.turn.columns, signals, meanings) <= {"position"}
            stored.append(pose if is_angle else replace(pose, turn=None))
    return stored + to_sum, objections


def change_columns(signals: Mapping[str, Signal], meanings: Meanings) -> dict[str, list[int]]:
    """Returns, by signal, the columns that give a place only once they are summed."""
    masks = {name: meanings.is_kind(name, signal, "change per step") for name, signal in signals.items()}
    return {name: np.flatnonzero(mask).tolist() for name, mask in masks.items() if mask.any()}


def _kinds(name: str, columns: Sequence[int], signals: Mapping[str, Signal], meanings: Meanings) -> set[Kind]:
    """Returns the known kinds among the columns. Only actions and states have meanings, so others go by name."""
    if name not in meanings.fields:
        names = full_names(name, signals[name])
        return set() if any(naming.rate_kind(names[column]) for column in columns) else {"position"}
    own = meanings.of(name, signals[name])
    return {own[column].kind for column in columns} - {"unknown"}
