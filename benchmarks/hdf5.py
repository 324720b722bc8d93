"""What it costs to find out an HDF5 file's layout and to read it in a process of its own, beside h5py in ours."""

import json
import statistics
import sys
from collections.abc import Iterator

from . import remote_data
from .figures import COMPARISON, Comparison, Row
from .workshop import Workshop

ROUNDS = 5
CAMERAS = {"ALOHA": "observations/images/top", "robomimic": "data/demo_31/obs/agentview_image"}
OURS = """
from episode_browser import open_dataset
(camera,) = open_dataset(sys.argv[1])[int(sys.argv[2])].cameras.values()
"""
THEIRS = """
import glob, h5py
camera = h5py.File(glob.glob(sys.argv[1] + "/*")[0])[sys.argv[3]]
"""
TRIAL = """
import json, sys, time
{opening}
camera[0]
shown = time.monotonic()
corners = [camera[step][-1, -1].tolist() for step in range(len(camera))]
print(json.dumps([shown, time.monotonic() - shown, corners]))
"""


def hdf5(shop: Workshop) -> Iterator[Row]:
    """Raises if the two read different frames."""
    yield COMPARISON
    for label, path in CAMERAS.items():
        write, position, _ = remote_data.CASES[label]
        arguments = shop.made(f"remote-{write.__name__}", write), position, path
        rounds = []
        for _ in range(ROUNDS):
            ours, theirs = (_trial(shop, opening, *arguments) for opening in (OURS, THEIRS))
            if ours[2] != theirs[2]:
                raise RuntimeError(f"h5py reads other frames of {label}.")
            rounds.append([*ours[:2], *theirs[:2]])
        first, every, their_first, their_every = map(statistics.median, zip(*rounds, strict=True))
        yield Comparison(f"{label}: new process to first frame", first, "h5py, given the path", their_first).gain()
        yield Comparison(f"{label}: every frame of an episode", every, "The same", their_every).gain()


def _trial(shop: Workshop, opening: str, *arguments: object) -> tuple[float, float, object]:
    started, printed = shop.peers.run([sys.executable, "-c", TRIAL.format(opening=opening), *arguments])
    shown, frames, corners = json.loads(printed)
    return shown - started, frames, corners
