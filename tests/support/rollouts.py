"""Writes small datasets of rollouts, with known outcomes."""

import numpy as np

from . import lerobot

STEPS = 6


def write_rollouts(root, outcomes):
    """`outcomes` has a letter for each episode: s for a success and f for a failure. The two tasks alternate."""
    lerobot.write_v2(root, lengths=[STEPS] * len(outcomes), cameras=())
    lerobot.edit_feature(root, "next.success", dtype="bool", shape=[1])
    for episode, outcome in enumerate(outcomes):
        flags = (np.arange(STEPS) == STEPS - 1) & (outcome == "s")
        lerobot.put_column(lerobot.v2_rows(root, episode), "next.success", flags.tolist())
    return root


def write_columns(path, **columns):
    """Each column has a value for every episode, from the first on."""
    rows = [("episode", *columns), *zip(range(10**6), *columns.values(), strict=False)]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path
