"""ALOHA and ACT: one file an episode."""

import re
from contextlib import suppress

from ..errors import DatasetError, some
from ..frames import SwitchedCamera
from ..json_files import positive_number
from ..model import Dataset, Episode
from ..sources import Pinned
from .file import HdfFile
from .nodes import Node
from .steps import assemble, count_steps, schema_of

EPISODE_FILE = re.compile(r"episode_([0-9]{1,18})\.(hdf5|h5|hdf)", re.IGNORECASE)
NO_RATE = "ALOHA's recorder runs at 50 steps a second, but the files do not say so."
SWAPPED = "Red and blue are swapped back, as ALOHA's recorder needs for its JPEGs; each camera has a switch."


def _is_per_step(name: str, _: Node) -> bool:
    return name != "compress_len"  # a row for each camera


class AlohaDataset(Dataset):
    format, title = "aloha", "ALOHA"

    def __init__(self, files: Pinned, paths: list[str], readable: str) -> None:
        super().__init__(files)
        self.files, self._paths = files, paths
        numbers = [int(match[1]) for match in map(EPISODE_FILE.fullmatch, paths) if match]
        is_numbered = len(set(numbers)) == len(paths)
        self.episode_ids = numbers if is_numbered else list(range(len(paths)))
        if not is_numbered and len(paths) > 1:
            self.notes.append(f"Episodes are numbered in the order of their files' names: {some(paths, 3)}.")
        if not files.can_list and len(paths) > 1:
            self.notes.append("The folder cannot be listed, so episodes after a gap in the numbers are not found.")
        for path in () if files.is_remote else paths:
            with suppress(DatasetError):
                files.stat(path)  # so that an episode which is recorded again counts as a change
        file = HdfFile(Pinned(files), readable)
        found, arrays = file.contents()
        self.schema, self.fps = schema_of(file, arrays, _is_per_step), positive_number(found.get("fps"))
        self.notes += filter(
            None, [" ".join([NO_RATE] * (not self.fps) + [SWAPPED] * bool(found.get("compress") == 1))]
        )

    def _read(self, position: int, files: Pinned) -> Episode:
        file = HdfFile(files, self._paths[position])
        found, arrays = file.contents()
        steps = count_steps(file, arrays, "action")
        assembly = assemble(file, arrays, range(steps), _is_per_step, lambda _: steps)
        assembly.metadata |= found | {"file": file.path}
        for name, camera in assembly.cameras.items():
            # The recorder hands RGB to OpenCV's encoder, which takes it for BGR.
            if found.get("compress") == 1 and arrays[name].holds == "image files":
                assembly.cameras[name] = SwitchedCamera(camera, swap=True)
        if not assembly.signals and steps:
            raise DatasetError(file.name, "none of its signals can be read", " ".join(assembly.warnings[:1]))
        return assembly.episode(self.episode_ids[position], fps=positive_number(found.get("fps")))
