"""Datasets whose state holds the scene, and a toy arm that carries a block to a goal, well or badly."""

import numpy as np
import pyarrow as pa

from . import lerobot

FPS = 20
NAMES = {
    "observation.state": ["x", "y", "z", "gripper"],
    "observation.environment_state": [f"{thing}_{axis}" for thing in ("object", "goal") for axis in "xyz"],
    "action": ["delta_x", "delta_y", "delta_z", "gripper"],
}


def write_rows(root, episodes, names=NAMES, tasks=None):
    """Each episode has the rows of every field. `tasks` has each one's index in `lerobot.TASKS`."""
    lengths, tasks = [len(each["action"]) for each in episodes], tasks or [0] * len(episodes)
    lerobot.write_v2(root, lengths, cameras=(), fps=FPS)
    features = {
        name: {"dtype": "float32", "shape": [rows.shape[1]], "names": names.get(name)}
        for name, rows in episodes[0].items()
    }
    lerobot.edit_info(root, features=features)
    for number, (episode, length) in enumerate(zip(episodes, lengths, strict=True)):
        table = lerobot.rows_of(number, length, FPS).select(["timestamp", "frame_index", "episode_index"])
        table = table.append_column("task_index", pa.array([tasks[number]] * length))
        for name, rows in episode.items():
            table = table.append_column(name, pa.array(rows.tolist(), pa.list_(pa.float32())))
        lerobot.write_table(lerobot.v2_rows(root, number), [table])
    listed = zip(range(len(lengths)), tasks, lengths, strict=True)
    entries = [{"episode_index": at, "tasks": [lerobot.TASKS[task]], "length": length} for at, task, length in listed]
    lerobot.write_lines(root / "meta/episodes.jsonl", entries)
    return root


class Arm:
    """Its commands are changes per step. It follows them at once, unless it has a `lag`."""

    def __init__(self, seed, lag=0.0):
        self._random, self._lag = np.random.default_rng(seed), lag
        self.hand, self._target = np.array([0, 0.5, 0.3]), np.array([0, 0.5, 0.3])
        self.block = self._random.uniform([-0.1, 0.55, 0], [0.1, 0.65, 0])
        self.goal = self._random.uniform([-0.15, 0.85, 0.05], [0.15, 0.95, 0.25])
        self._opening, self._grip, self._rows = 1.0, -1, []

    def __len__(self):
        return len(self._rows)

    def _step(self, move):
        self._rows.append(([*self.hand, self._opening], [*self.block, *self.goal], [*move, self._grip]))
        self._target = self._target + move
        moved = (1 - self._lag) * (self._target - self.hand)
        if self._opening < 0.5 and np.linalg.norm(self.hand - self.block) < 0.05:
            self.block = self.block + moved
        self.hand, self._opening = self.hand + moved, np.clip(self._opening - 0.2 * self._grip, 0.3, 1)

    def go(self, place, steps=20):
        way = place + self._random.normal(0, 0.004, 3) - self._target
        shares = np.sin(np.linspace(0.6, np.pi - 0.6, steps))
        for share in shares / shares.sum():
            self._step(share * way)
        return self

    def wait(self, steps, block_moves=0):
        for _ in range(steps):
            self._step(np.zeros(3))
            self.block = self.block + np.divide(block_moves, steps)
        return self

    def grip(self, command):
        self._grip = command
        return self.wait(6)

    def pick(self):
        return self.go(self.block).grip(1)

    def carry(self, share=1.0, aside=0, steps=20):
        return self.go(self.block + share * (self.goal - self.block) + np.array([aside, 0, 0]), steps)

    def rows(self):
        return dict(zip(NAMES, map(np.array, zip(*self._rows, strict=True)), strict=True))
