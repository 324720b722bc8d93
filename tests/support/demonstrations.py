"""A training set, and rollouts of which it is known what each repeats and what is new in it."""

import numpy as np

from . import lerobot
from .lerobot import FRONT
from .recordings import FPS, NAMES, scene, teleoperated, write_teleoperated
from .stamps import write_video

DEMONSTRATIONS, STEPS = 7, 80
REPEATED, DELAY, REST = 3, 17, 30
SAME, MOVED_CAMERA, OTHER_POSE = range(3)
FINE = {"crf": "10"}  # At the usual quality, the codec's errors are as large as the differences between demonstrations.


def _write(root, recordings, films, camera):
    write_teleoperated(root, recordings, (camera,))
    lerobot.edit_feature(root, camera, shape=[48, 64, 3])
    for episode, frames in enumerate(films):
        write_video(lerobot.v2_video(root, episode, camera), list(frames), FPS, options=FINE)
    return root


def write_demonstrations(root):
    recordings = [teleoperated(seed, steps=STEPS) for seed in range(DEMONSTRATIONS)]
    return _write(root, recordings, map(scene, recordings), FRONT)


def write_rollouts(root, camera="cameras.Front", names=NAMES[6]):
    """Each repeats one demonstration after a delay, and then rests. Its dimensions are stored in the opposite order."""
    same = teleoperated(REPEATED, head=DELAY, tail=REST, steps=STEPS)
    films = scene(same, 1), scene(same, 1, view=1), scene(same, 1)
    offsets = 0, 0, np.array([0, 0, 3, 3, 0, 0])
    recordings = [{name: (same[name] + offset)[:, ::-1] for name in ("action", "state")} for offset in offsets]
    _write(root, recordings, films, camera)
    for column in "action", "observation.state":
        lerobot.edit_feature(root, column, names=names[::-1])
    return root
