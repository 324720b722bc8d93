"""Runs a checkpoint in the simulator. Nothing but its own actions decides the outcome."""

import numpy as np

from .arm import pose_of
from .physics import World
from .policy import Checkpoint, observe
from .simulation import ENCODER_NOISE, RECORDED_UNITS, Recording, lay_table

TRIALS = 20
TIME_LIMIT = 90  # steps; the longest demonstration has 84
EXECUTED = 8  # steps of each chunk, after which the policy is asked again
NEW_PLACES = {3: (-1.25, 0.24), 7: (0.05, 0.27), 11: (-0.8, 0.32), 15: (-1.15, 0.17), 19: (0.0, 0.21)}
"""In these trials, the cube lies at a bearing and reach where no demonstration has one."""
FIRST_SEED = 1000  # far from the demonstrations' seeds


def roll_out(checkpoint: Checkpoint, trial: int) -> Recording:
    """A trial has the same start for every checkpoint."""
    random = np.random.default_rng(FIRST_SEED + trial)
    start = lay_table(trial, random, NEW_PLACES.get(trial))
    world, rows = World(start), []
    for step in range(TIME_LIMIT):
        state = world.joints * RECORDED_UNITS + random.normal(0, ENCODER_NOISE, world.joints.shape)
        if step % EXECUTED == 0:
            chunk = checkpoint.predict(observe(state[None], world.places[start.colour][None], start.tray))[0]
        action = chunk[step % EXECUTED]
        places, headings = np.array([*world.places.values()]), [*world.headings.values()]
        rows.append((action, state, world.is_success, world.joints, places, headings))
        world.step(action / RECORDED_UNITS)
    action, state, success, joints, centres, turns = map(np.array, zip(*rows, strict=True))
    cubes = {colour: (centres[:, index], turns[:, index]) for index, colour in enumerate(start.places)}
    return Recording(start.colour, action, state, success, pose_of(joints), cubes, start.tray, np.arange(TIME_LIMIT))
