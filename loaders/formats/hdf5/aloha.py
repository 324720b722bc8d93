"""ALOHA and ACT: one file an episode."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import partial

from ...errors import DatasetError, short_list
from ...model.dataset import Dataset
from ...model.episode import Episode
from ...readers import SwitchedCamera
from ...readers.hdf5.file import HdfFile
from ...readers.hdf5.nodes import Node
from ...readers.json_files import step_rate
from ...sources import Pinned
from .groups import assemble_group, outcome_in, schema_of_group

EPISODE_FILE = re.compile(r"episode_([0-9]{1,18})\.(hdf5|h5|hdf)", re.IGNORECASE)
NO_RATE = "ALOHA's recorder runs at 50 steps a second, but the files do not say so."
SWAPPED = "Red and blue are swapped back, as ALOHA's recorder needs for its JPEGs; each camera has a switch."


def _is_per_step(name: str, _: Node) -> bool:
    return name != "compress_len"  # a row for each camera


class AlohaDataset(Dataset):
    format, title = "aloha", "ALOHA"
    bookkeeping = re.compile("file|compress|compress_len|fps")

    def __init__(self, files: Pinned, paths: list[str], readable: str, foreign: Collection[str] = ()) -> None:
        """The `foreign` paths are of other layouts. They keep their numbers, so that links keep their episodes."""
        super().__init__(files)
        self.files, self._paths = files, [path for path in paths if path not in foreign]
        numbers = [int(match[1]) for match in map(EPISODE_FILE.fullmatch, paths) if match]
        is_numbered = len(set(numbers)) == len(paths)
        in_order = zip(numbers if is_numbered else range(len(paths)), paths, strict=True)
        self.episode_ids = [number for number, path in in_order if path not in foreign]
        if not is_numbered and len(paths) > 1:
            self.notes.append(f"Episodes are numbered in the order of their files' names: {short_list(paths, 3)}.")
        if not files.can_list and len(paths) > 1:
            self.notes.append("The folder cannot be listed, so episodes after a gap in the numbers are not found.")
        for path in () if files.is_remote else paths:
            with suppress(DatasetError):
                files.stat(path)  # so that an episode which is recorded again counts as a change
        file = HdfFile(Pinned(files), readable)
        found, arrays = file.contents()
        self.schema, self.fps = schema_of_group(file, arrays, "action", _is_per_step), step_rate(found.get("fps"))
        remarks = [] if self.fps else [NO_RATE]
        if found.get("compress") == 1:
            remarks.append(SWAPPED)
        if remarks:
            self.notes.append(" ".join(remarks))

    def episode_version(self, position: int) -> str:
        return ascii((self._paths[position], self._paths[:2]))

    def listed_files(self) -> list[str]:
        return self._paths

    def _read(self, position: int, files: Pinned) -> Episode:
        file = HdfFile(files, self._paths[position])
        found, arrays = file.contents()
        assembly = assemble_group(file, arrays, "action", _is_per_step, partial(self._another_episode, position, files))
        assembly.metadata |= found | {"file": file.path}
        for name, camera in assembly.cameras.items():
            # The recorder hands RGB to OpenCV's encoder, which takes it for BGR.
            if found.get("compress") == 1 and arrays[name].holds == "image files":
                assembly.cameras[name] = SwitchedCamera(camera, swap=True)
        if not assembly.signals and assembly.span:
            raise DatasetError(file.name, "none of its signals can be read", " ".join(map(str, assembly.warnings[:1])))
        return assembly.episode(self.episode_ids[position], fps=step_rate(found.get("fps")), success=outcome_in(found))

    def _another_episode(self, position: int, files: Pinned) -> dict[str, Node]:
        return HdfFile(files, self._paths[1 if position == 0 else 0]).contents()[1] if self._paths[1:] else {}
