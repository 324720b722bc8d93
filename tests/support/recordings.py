"""Plausible robot episodes in memory, to be spoilt by a test, and a way to run every check on them."""

from dataclasses import replace

import numpy as np

from episode_browser.analysis.checks import Depth, check_episodes
from episode_browser.analysis.scan import ScanResults
from episode_browser.analysis.scan.sampling import Sampling
from loaders.model.dataset import Dataset
from loaders.model.episode import Episode
from loaders.model.signals import Role, Signal
from loaders.readers import ArrayCamera
from loaders.sources import Folder

from . import lerobot

JOINTS = ["shoulder", "elbow", "wrist", "idle_joint", "last"]
NAMES = {5: JOINTS, 6: ["pan", "lift", "elbow", "flex", "roll", "gripper"]}
FPS = 20


def arm(seed, steps=None):
    """Three smooth joints, one that only shows sensor noise, and a gripper that switches but is not named so."""
    random = np.random.default_rng(seed)
    steps = steps or int(random.integers(180, 240))
    times = np.arange(steps)[:, None] / FPS
    joints = random.uniform(0.5, 1, 3) * np.sin(times * random.uniform(0.8, 1.6, 3) + random.uniform(0, 6, 3))
    action = np.hstack([joints, np.full((steps, 1), 0.3), (times > 3) & (times < 7)])
    state = np.vstack([action[:1], action[:-1]]) + random.normal(0, 0.001, action.shape) * [1, 1, 1, 1, 0]
    return {"action": action.astype(np.float32), "state": state.astype(np.float32), "time": times.ravel()}


def film(recording, seed=0):
    """A textured scene that slides with the first joint, with sensor noise."""
    random = np.random.default_rng(seed)
    places = np.arange(64) / 6 + 4 * recording["action"][:, :1]
    frames = 120 + 90 * np.sin(places)[:, None, :, None] + random.normal(0, 0.6, (len(places), 48, 64, 3))
    return frames.astype(np.uint8)


def teleoperated(seed, *, head=0, tail=0, lag=2, grasps=1, steps=None):
    """Five joints that wait, wander and wait again, and a named gripper. The state trails by `lag`, or by one each."""
    random = np.random.default_rng(seed)
    steps = steps or int(random.integers(180, 240))
    phase = np.linspace(0, 1, steps)[:, None]
    waves = sum(random.uniform(0.2, 1, 5) / turns * np.sin(np.pi * turns * phase) for turns in (1, 2, 3, 5, 8))
    closed = np.floor(phase * (2 * grasps + 1) * 0.999) % 2
    action = np.hstack([waves + random.normal(0, 0.02, 5), 1 - closed])
    action = np.pad(action, ((head, tail), (0, 0)), "edge")
    rows = (np.arange(len(action))[:, None] - np.broadcast_to(lag, 6)).clip(0)
    state = np.take_along_axis(action, rows, axis=0) + random.normal(0, 0.0002, action.shape)
    return {"action": action.astype(np.float32), "state": state.astype(np.float32), "time": np.arange(len(rows)) / FPS}


def scene(recording, seed=0, view=0):
    """A warm table under a pale wall, over which a dark hand follows the first two joints. Views differ in layout."""
    random, layout = np.random.default_rng(seed), np.random.default_rng(view)
    blocks = layout.uniform(0.5, 1, (6, 8, 1)).repeat(8, 0).repeat(8, 1)
    room = blocks * np.where(np.arange(48)[:, None, None] < 16, [200, 190, 180], [230, 150, 90])
    rows, columns = np.ogrid[:48, :64]
    across, down = (recording["action"][:, joint, None, None] for joint in (0, 1))
    hand = np.exp(-((columns - 12 - 26 * view - 12 * across) ** 2 + (rows - 28 - 8 * down) ** 2) / 120)[..., None]
    return (room * (1 - 0.9 * hand) + random.normal(0, 1, (len(hand), 48, 64, 3))).clip(0, 255).astype(np.uint8)


class Recordings(Dataset):
    format = title = "memory"

    def __init__(self, recordings, declared=None):
        super().__init__(Folder("."))
        self.recordings, self.declared = recordings, declared or {}
        self.episode_ids = [10 * position for position in range(len(recordings))]

    def _read(self, position, files):
        given = self.recordings[position]
        roles = {"action": Role.ACTION, "state": Role.STATE, "time": Role.TIME, "reward": Role.REWARD}
        signals = {name: Signal(given[name], role) for name, role in roles.items() if name in given}
        signals = {name: replace(each, names=NAMES.get(each.width)) for name, each in signals.items()}
        films = {"camera": "frames", "wrist": "wrist"}
        cameras = {name: ArrayCamera(given[key]) for name, key in films.items() if key in given}
        length = len(given["action"])
        return Episode(
            self.episode_ids[position], length, given.get("task"), FPS, signals | given.get("more", {}), cameras
        )

    def declared_statistics(self, episode_id=None):
        return self.declared.get(episode_id, {})


def settled(dataset):
    """Results that have the dataset's meanings, and no episode yet."""
    sampling, results = Sampling(dataset), ScanResults(dataset)
    list(sampling.read())
    results.adopt(sampling.result("")[0])
    return results


def meanings_of(dataset):
    return settled(Recordings(dataset) if isinstance(dataset, list) else dataset).meanings


def check(dataset, frames=False):
    results = settled(dataset)
    positions, depth = range(len(dataset)), Depth.FRAMES if frames else Depth.ROWS
    checked = check_episodes(dataset, positions, results.meanings, depth=depth)
    results.add({position: measured for position, (measured, _) in zip(positions, checked, strict=True)})
    return results


def statistics_of(dataset):
    return check(dataset).snapshot().statistics


def assessment_of(dataset, frames=False):
    return check(dataset, frames).snapshot().assessment


def found(dataset, frames=False):
    """The check, episode and step of each error and warning."""
    dataset = Recordings(dataset) if isinstance(dataset, list) else dataset
    return [(f.check, f.episode, f.step) for f in assessment_of(dataset, frames).findings if f.severity != "note"]


def write_arms(root, count=8, cameras=(lerobot.FRONT, lerobot.WRIST), steps=120, spoil=None):
    """A LeRobot v2 dataset with stamped frames and sound motion, except as `spoil(episode, state)` changes it."""
    lerobot.write_v2(root, [steps + episode for episode in range(count)], cameras, FPS)
    for episode in range(count):
        recording = arm(episode, steps + episode)
        if spoil:
            spoil(episode, recording["state"])
        for column, name in ("action", "action"), ("observation.state", "state"):
            lerobot.put_column(lerobot.v2_rows(root, episode), column, recording[name][:, :3].tolist())
    return root


def write_teleoperated(root, recordings, cameras=()):
    """As LeRobot v2, with stamped frames."""
    lerobot.write_v2(root, [len(each["action"]) for each in recordings], cameras, FPS)
    for column, name in ("action", "action"), ("observation.state", "state"):
        lerobot.edit_feature(root, column, shape=[6], names=NAMES[6])
        for episode, recording in enumerate(recordings):
            lerobot.put_column(lerobot.v2_rows(root, episode), column, recording[name].tolist())
    return root
