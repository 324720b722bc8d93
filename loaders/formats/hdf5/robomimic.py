"""robomimic and LIBERO: one file, with a group for each demonstration."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...errors import DatasetError, ReadWarning, short_list
from ...model.dataset import Dataset
from ...model.episode import Episode
from ...readers.hdf5.file import HdfFile
from ...readers.hdf5.nodes import Node
from ...readers.json_files import as_object, step_rate, whole_number
from ...readers.names import as_text
from ...sources import Pinned, natural_order
from ..choice import choose
from ..inference.other_clocks import add_streams
from .groups import assemble_group, outcome_in, schema_of_group, stored_array, with_json_read

DEMO = re.compile(r"demo_(0|[1-9][0-9]{0,17})")
ISAAC_SCENES = ("states/articulation/", "initial_state/articulation/")
UPSIDE_DOWN = (
    "The file says that its frames follow OpenGL's convention, so they may be upside down; each camera has a switch."
)


def _is_filled(_: str, node: Node) -> bool:
    return math.prod(node.shape) > 0  # `states` is empty where the simulator's were not kept


class RobomimicDataset(Dataset):
    format, title = "robomimic", "robomimic"
    bookkeeping = re.compile("num_samples|model_file")

    def __init__(self, files: Pinned, path: str, split: str | None) -> None:
        super().__init__(files)
        self.files, self._path, file = files, path, HdfFile(files, path)
        names = file.names_in("data")
        self.episode_ids = sorted(int(match[1]) for match in map(DEMO.fullmatch, names) if match)
        self._first_demos = self.episode_ids[:2]
        if others := [name for name in names if not DEMO.fullmatch(name)]:
            text = f"{file.name}: these are in data/ but are not demonstrations: {short_list(others)}."
            self.read_warnings.append(ReadWarning(text))
        self.metadata = about = with_json_read(file.attributes() | file.attributes("data"))
        self.splits = sorted(file.names_in("mask"), key=natural_order)
        self.split, self.splits_are_optional = split, True
        if split is None:
            self.total_steps = whole_number(about.get("total"))
        else:
            self._keep_split(file, split)
        problem = as_object(about.get("problem_info"))
        words = problem.get("language_instruction")
        self._task = ("".join(map(str, words)) if isinstance(words, list | str) else "").strip('" ') or None
        self.tasks, self.title = [self._task] if self._task else [], "LIBERO" if problem else "robomimic"
        settings = as_object(as_object(about.get("env_args")).get("env_kwargs")) or as_object(about.get("env_info"))
        self.fps = step_rate(settings.get("control_freq"))
        if str(about.get("macros_image_convention")) == "opengl":
            self.notes.append(UPSIDE_DOWN)
        with suppress(DatasetError):  # reported when that episode is opened
            _, arrays = file.contents(f"data/demo_{self.episode_ids[0]}")
            self.schema = schema_of_group(file, arrays, "actions", _is_filled)

    def _keep_split(self, file: HdfFile, split: str) -> None:
        choose(file.name, "split", split, self.splits)
        node = file.contents("mask")[1].get(split) or Node(split)
        if node.problem:
            raise DatasetError(file.name, *node.problem)
        listed = set[str]()
        if node.shape:
            listed.update(map(as_text, stored_array(file, split, node).rows(range(node.shape[0])).ravel()))
        if absent := sorted(listed - {f"demo_{number}" for number in self.episode_ids}):
            text = f"{file.name}: mask/{split} names {short_list(absent)}, which it does not hold."
            self.read_warnings.append(ReadWarning(text, "unreadable"))
        self.episode_ids = [number for number in self.episode_ids if f"demo_{number}" in listed]
        if not self.episode_ids:
            raise DatasetError(file.name, f"the split {split} is empty", "Choose another, or leave the split out.")

    def listed_tasks(self) -> list[str | None] | None:
        return [self._task] * len(self) if self._task else None

    def listed_files(self) -> list[str]:
        return [self._path] * len(self)

    def _read(self, position: int, files: Pinned) -> Episode:
        self.files.confirm(self._path)
        file, number = HdfFile(files, self._path), self.episode_ids[position]
        found, arrays = file.contents(f"data/demo_{number}")
        assembly = assemble_group(file, arrays, "actions", _is_filled, partial(self._another_demo, file, number))
        steps = len(assembly.span)
        assembly.metadata |= found
        if (listed := whole_number(found.get("num_samples"))) not in (None, steps):
            text = f"{file.name}: demo_{number} has {steps:,} actions, but its num_samples is {listed:,}."
            assembly.warn(text, "length-mismatch")
        if self._is_isaac_labs(arrays):
            # Its files have had a format version since it moved w to the end.
            has_w_last = bool(whole_number(self.metadata.get("format_version")))
            assembly.signals = {
                name: replace(signal, quaternion_order="xyzw" if has_w_last else "wxyz")
                for name, signal in assembly.signals.items()
            }
        episode = assembly.episode(number, self._task, self.fps, success=outcome_in(found))
        add_streams(episode)
        return episode

    def _is_isaac_labs(self, arrays: Iterable[str]) -> bool:
        """Recognises Isaac Lab by the name of the environment, or by how its recorder stores the scene."""
        environment = str(as_object(self.metadata.get("env_args")).get("env_name"))
        return environment.startswith("Isaac-") or any(name.startswith(ISAAC_SCENES) for name in arrays)

    def _another_demo(self, file: HdfFile, number: int) -> dict[str, Node]:
        others = [other for other in self._first_demos if other != number]
        return file.contents(f"data/demo_{others[0]}")[1] if others else {}
