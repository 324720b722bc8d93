"""Episodes in which an arm picks something up and puts it down, stored in the many ways that datasets store them."""

import numpy as np

from loaders.model import Layout, Role, Signal

from .recordings import Recordings

CLOSES, OPENS, STEPS = 100, 200, 300
"""The arm stops at the object, and at its goal, around these steps."""


def arm_path(seed):
    """Five joints go smoothly from home to the object, to the goal and home again."""
    random = np.random.default_rng(seed)
    home = np.array([0.1, -1.2, 1.3, 0.6, -0.3])
    there, goal = (
        home + side * random.uniform(0.5, 1, 5) for side in (np.array([1, 1, -1, 1, 1]), np.array([-1, 1, -1, -1, 1]))
    )
    path = np.tile(home, (STEPS, 1))
    for (start, stop), move in zip(
        [(20, 85), (115, 185), (215, 285)], np.diff([home, there, goal, home], axis=0), strict=True
    ):
        share = ((np.arange(STEPS) - start) / (stop - start)).clip(0, 1)[:, None]
        path += move * (1 - np.cos(np.pi * share)) / 2 + 0.05 * np.sin(np.pi * share) * np.sin(
            share * random.uniform(8, 25, 5)
        )
    return path


def closure(*, starts_closed=False):
    """It is 1 when closed. One that starts closed opens on the way there, and closes again on the way home."""
    edges = [(CLOSES, 1), (OPENS, 0)]
    edges = [(50, 0), *edges, (245, 1)] if starts_closed else edges
    steps = [step + side for step, _ in edges for side in (-4, 4)]
    return np.interp(np.arange(STEPS), steps, [level for _, after in edges for level in (1 - after, after)])


def trailing(values, lag):
    return values[(np.arange(len(values)) - lag).clip(0)]


def dataset_of(make, count=6, meanings=None):
    """`make(seed)` gives the action and the state, each as its rows, or as its rows and their names."""
    recordings = []
    for seed in range(count):
        signals = {}
        for (name, role), given in zip({"action": Role.ACTION, "state": Role.STATE}.items(), make(seed), strict=True):
            rows, names = given if isinstance(given, tuple) else (given, None)
            signals[name] = Signal(rows.astype(np.float32), role, names)
        recordings.append({"action": signals["action"].values, "more": signals})
    dataset = Recordings(recordings)
    dataset.layout = Layout.of({"meanings": meanings})
    return dataset
