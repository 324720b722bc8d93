"""A dataset whose episodes are exactly as a test gives them, however much they differ."""

from loaders.model.dataset import Dataset
from loaders.model.episode import Episode
from loaders.model.signals import Role, Signal
from loaders.sources import Folder

from .exports import wave


class Given(Dataset):
    format = title = "given"
    is_in_memory = True  # Or one test would be handed the stored scan of another.

    def __init__(self, episodes, fps=10):
        """Each episode is a dict of signals, or of an Episode's keywords with `signals` among them."""
        super().__init__(Folder("."))
        self.episodes, self.episode_ids, self.fps = episodes, list(range(len(episodes))), fps

    def _read(self, position, files):
        given = self.episodes[position]
        given = {"fps": self.fps, "task": "Stack"} | (given if "signals" in given else {"signals": given})
        return Episode(position, len(next(iter(given["signals"].values()))), **given)


def moving(seed, steps=12, **more):
    action, state = Signal(wave(steps, 3, seed), Role.ACTION), Signal(wave(steps, 3, seed + 50), Role.STATE)
    return {"action": action, "observation.state": state} | more
