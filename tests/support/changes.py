"""A dataset whose action is a hand's place, and whose state is that place's change per step."""

import numpy as np

from . import lerobot
from .recordings import teleoperated, write_teleoperated

LABELS = ["x", "y", "z", "flex", "roll", "gripper"]
AS_CHANGES = {"observation.state[0:5]": "change per step", "action[0:5]": "position"}


def write_changes(root, count=6):
    """Returns each episode's path from the origin."""
    recordings = [teleoperated(seed, steps=100) for seed in range(count)]
    for each in recordings:
        places = each["action"][:, :5]
        each["state"][:, :5] = np.diff(places, axis=0, prepend=places[:1])
    write_teleoperated(root, recordings)
    for name in "action", "observation.state":
        lerobot.edit_feature(root, name, names=LABELS)
    return [each["action"][:, :3] - each["action"][0, :3] for each in recordings]
