"""The worked example of commit 4f873d6, imports sorted. Programs that were written like it must keep working."""

import json
import tempfile
from pathlib import Path

import numpy as np
from loaders.choice import choose
from loaders.frames import ArrayCamera
from loaders.json_files import read_object

from episode_browser import open_dataset
from loaders import Dataset, DatasetError, Episode, Field, LazySteps, Role, Signal
from loaders.formats import FORMATS, Format

INDEX, SIDE = "walks.json", 32


class Walks(Dataset):
    format, title = "walks", "Walks"

    def __init__(self, source, choice):
        """Reads metadata only."""
        super().__init__(source)
        choose(self.location, "subset", choice.subset, [])  # refuses what it does not have
        choose(self.location, "split", choice.split, [])
        self._names = read_object(self.files, INDEX)["walks"]
        if not self._names:
            raise DatasetError(self.files.name(INDEX), "it lists no walks", "Record one.")
        self.episode_ids = list(range(len(self._names)))
        self.schema = [Field("position", "signal", "float32", (2,), role=Role.STATE), Field("view", "camera", "uint8")]

    def _read(self, position, files):
        self.files.confirm(INDEX)  # after an edit, this position may be another walk
        name = self._names[position]
        places = np.frombuffer(files.read(f"{name}.xy"), "<f4").reshape(-1, 2)

        def frame(step):
            data = files.read(f"{name}.grey", step * SIDE**2, SIDE**2)  # one frame's bytes, wherever the file is
            if len(data) < SIDE**2:
                raise DatasetError(files.name(f"{name}.grey"), f"it ends before step {step}")
            return np.frombuffer(data, np.uint8).reshape(SIDE, SIDE)

        signals = {"position": Signal(places, Role.STATE, names=["x", "y"])}
        cameras = {"view": ArrayCamera(LazySteps(len(places), frame))}
        return Episode(position, len(places), signals=signals, cameras=cameras)


FORMATS.append(Format("Walks (walks.json)", lambda source: source.exists(INDEX), Walks, marks=(INDEX,)))

with tempfile.TemporaryDirectory() as folder:
    Path(folder, INDEX).write_text(json.dumps({"walks": ["park"]}))
    np.array([[0, 0], [1, 2], [2, 4]], "<f4").tofile(Path(folder, "park.xy"))
    np.repeat(np.uint8([10, 20, 30]), SIDE**2).tofile(Path(folder, "park.grey"))
    walk = open_dataset(folder)[0]
    assert walk.signals["position"].values[2].tolist() == [2, 4]
    assert walk.cameras["view"][1].mean() == 20

FORMATS.pop()
