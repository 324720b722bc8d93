"""The folder in which peers and datasets are made once and then kept."""

import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

import av
import numpy as np
from PIL import Image

from episode_browser import open_dataset
from episode_browser.settings import SAMPLE_SOURCE
from loaders.readers.steps import Array

from .lerobot_data import LONGEST_CLIP, SIZE, Recording
from .other_data import ROWS_PER_SHARD, write_gia, write_rlds
from .peers import Peers

FOOTAGE = "corpus/lerobot-real-g1/dataset"


class Workshop:
    def __init__(self, folder: Path, shared: Path | None) -> None:
        """`shared` holds real footage and the writers that use it. Without it, all data is generated here."""
        self.peers, self._shared = Peers(folder / "peers"), shared
        self._data = folder / ("real" if shared else "generated")

    def made(self, name: str, write: Callable[[Path], object]) -> Path:
        folder, draft = self._data / name, self._data / "draft"
        if not folder.exists():
            print(f"Writing {name}", file=sys.stderr)
            shutil.rmtree(draft, ignore_errors=True)
            self._data.mkdir(parents=True, exist_ok=True)
            write(draft)
            draft.rename(folder)
        return folder

    def stamped(self, recording: Recording) -> Path:
        name = "-".join(f"{value}-{key}" for key, value in vars(recording).items() if value != SIZE)
        return self.made(name, lambda root: recording.write(root, self._scenes))

    def lerobot(self, episodes: int) -> Path:
        """221 steps an episode, 26 joints and two AV1 cameras."""
        if self._shared is None:
            return self.stamped(Recording(episodes, per_video=20))
        writer = [sys.executable, self._shared / "tools/large_lerobot.py"]
        return self.made(f"lerobot-{episodes}", lambda root: subprocess.run([*writer, root, str(episodes)], check=True))

    def rlds(self) -> Path:
        if self._shared is None:
            return self.made("rlds", write_rlds)
        writer = [self.peers.program("tfds"), self._shared / "makers/rlds_io_ai_tech.py"]
        case = self.made("rlds", lambda root: self.peers.run([*writer, root, "--full", "--shards", 4]))
        return next(case.rglob("features.json")).parent

    def gia(self, lengths: Sequence[int], group: int = ROWS_PER_SHARD) -> Path:
        name = f"gia-{'-'.join(map(str, lengths))}-in-groups-of-{group}"
        return self.made(name, lambda root: write_gia(root / "atari-pong", lengths, group)) / "atari-pong"

    @cached_property
    def _scenes(self) -> list[Array]:
        if self._shared is None:
            scenes = list(open_dataset(SAMPLE_SOURCE)[0].cameras["observation.images.front"])
        else:
            with av.open(min((self._shared / FOOTAGE).rglob("*.mp4"))) as video:
                scenes = [frame.to_ndarray(format="rgb24") for frame in islice(video.decode(video=0), LONGEST_CLIP)]
        return [np.array(Image.fromarray(scene).resize(SIZE)) for scene in scenes]
