"""A Minari dataset, opened from its metadata. Nothing that its env_spec names is imported or built."""

import re
from contextlib import suppress
from dataclasses import replace

from ... import limits
from ...errors import DatasetError, ReadWarning, counted
from ...model.dataset import Dataset
from ...model.episode import Episode
from ...readers.hdf5.file import HdfFile
from ...readers.json_files import REPAIR, as_object, read_object, whole_number
from ...readers.tables.arrow_stream import ArrowStream
from ...readers.tables.parquet import ParquetFile
from ...sources import Pinned, Source
from ..atari import all_actions, minimal_actions
from ..choice import Choice, choose
from ..hdf5.groups import assemble, count_steps, stored_array, with_json_read
from ..inference.assembly import Assembly, Stored
from . import spaces
from .tables import arrays_in, field_name

METADATA, MAIN = "metadata.json", "main_data.hdf5"
MARKS = (f"data/{METADATA}", f"data/{MAIN}", METADATA, MAIN)
PART = re.compile(rf"data|(data/)?({MAIN}|[0-9]+(/part-[0-9]+\.(arrow|parquet))?)")
FINAL = "The observation that follows the last action is under Metadata, as final/observation."


def _holds_data(source: Source, folder: str) -> bool:
    return source.exists(folder + MAIN) or (source.exists(folder + METADATA) and source.exists(f"{folder}0/{METADATA}"))


def recognises(source: Source) -> bool:
    return _holds_data(source, "data/") or _holds_data(source, "") or _lacks_its_episodes(source)


def has_part(_: Source, path: str) -> bool:
    return bool(PART.fullmatch(path))


def _lacks_its_episodes(source: Source) -> bool:
    with suppress(DatasetError):
        return source.exists(MARKS[0]) and "minari_version" in read_object(source, MARKS[0])
    return False


def _has_extra_row(name: str) -> bool:
    return name.partition("/")[0] in ("observation", "infos")


class MinariDataset(Dataset):
    format, title = "minari", "Minari"
    bookkeeping = re.compile("id|total_steps|rewards_(sum|mean|std|min|max)|final/.*")

    def __init__(self, source: Source, choice: Choice) -> None:
        if _holds_data(source, "") and source.location.endswith(("/data", "\\data")):
            source = source.parent() or source
        super().__init__(source)
        self._folder = "" if _holds_data(source, "") else "data/"
        for option, asked in ("subset", choice.subset), ("split", choice.split):
            choose(self.location, option, asked, [])
        # Older releases kept the metadata in the attributes of the HDF5 file.
        self._about = self._folder + (METADATA if self.files.exists(self._folder + METADATA) else MAIN)
        if self._about.endswith(MAIN):
            stored = HdfFile(self.files, self._about).attributes()
        else:
            stored = read_object(self.files, self._about)
        about, file = with_json_read(stored), self.files.name(self._about)
        self._storage = about.get("data_format") or "hdf5"
        if self._storage not in ("hdf5", "arrow", "parquet"):
            raise DatasetError(file, f"its data_format, {self._storage!r}, is not hdf5, arrow or parquet", REPAIR)
        count = whole_number(about.get("total_episodes"))
        if not count:
            raise DatasetError(file, "its total_episodes is not a count above zero", REPAIR)
        limits.EPISODES.check(count, file, "its total_episodes")
        self.episode_ids, self.total_steps = list(range(count)), whole_number(about.get("total_steps"))
        self.name = about["dataset_id"] if isinstance(about.get("dataset_id"), str) else None
        self.version = str(about["minari_version"]) if about.get("minari_version") else None
        self._spaces = {
            name: space
            for top in ("observation", "action")
            for name, space in spaces.leaves(about.pop(f"{top}_space", None), top)
        }
        self.metadata = about | {"spaces": {name: spaces.summary(space) for name, space in self._spaces.items()}}
        self.notes.append(FINAL)
        with suppress(DatasetError):  # reported when that episode is opened
            self.schema = [array.as_field() for array in self._assemble(0, Pinned(self.files), read=False)[1]]

    def _assemble(self, number: int, files: Pinned, *, read: bool = True) -> tuple[Assembly, list[Stored]]:
        path = self._file_of(number)
        if self._storage == "hdf5":
            file = HdfFile(files, path)
            found, nodes = file.contents(f"episode_{number}")
            if not nodes:
                raise DatasetError(file.name, f"it holds no episode_{number}, which the metadata counts")
            nodes = {field_name(path): node for path, node in nodes.items()}
            steps = count_steps(file, nodes, "reward" if "reward" in nodes else "action")
            assembly = assemble(
                file, nodes if read else {}, range(steps), lambda *_: True, lambda name: steps + _has_extra_row(name)
            )
            arrays = [stored_array(file, name, node) for name, node in nodes.items() if node.shape]
        else:
            table = ArrowStream(files, path) if self._storage == "arrow" else ParquetFile(files, path)
            try:
                found, problems = read_object(files, f"{self._folder}{number}/{METADATA}"), []
            except DatasetError as error:
                found, problems = {}, [ReadWarning(str(error), "unreadable")]
            arrays = [array for column in table.schema for array in arrays_in(table, column, self._spaces)]
            # Every column has a row for the last observation, which in the others is padding; unless that was lost.
            steps = len(table) if found.get("total_steps") == len(table) else max(len(table) - 1, 0)
            limits.STEPS.check(steps, table.name, "the episode")
            assembly = Assembly(range(steps))
            assembly.warnings += problems
            for array in arrays if read else ():
                assembly.add(array, steps + 1 if _has_extra_row(array.name) else None)
        assembly.metadata |= found
        return assembly, arrays

    def listed_files(self) -> list[str]:
        return list(map(self._file_of, self.episode_ids))

    def _file_of(self, number: int) -> str:
        return self._folder + (MAIN if self._storage == "hdf5" else f"{number}/part-0.{self._storage}")

    def _read(self, position: int, files: Pinned) -> Episode:
        self.files.confirm(self._about)
        assembly, arrays = self._assemble(position, files)
        steps = len(assembly.span)
        if (listed := whole_number(assembly.metadata.get("total_steps"))) not in (None, steps):
            text = f"The episode holds {counted(steps, 'step')}, but its total_steps is {listed:,}."
            assembly.warn(text, "length-mismatch")
        for array in arrays:
            if _has_extra_row(array.name) and array.shape[0] > steps:
                assembly.add_final(array)
        for name, signal in assembly.signals.items():
            if name.partition("/")[0] == "action":
                bounds = spaces.bounds_of(self._spaces.get(name, {}), signal.width)
                assembly.signals[name] = replace(signal, bounds=bounds, categories=self._action_names(name))
        return assembly.episode(position)

    def _action_names(self, name: str) -> list[str] | None:
        spec, count = as_object(self.metadata.get("env_spec")), whole_number(self._spaces.get(name, {}).get("n"))
        if not str(spec.get("entry_point")).startswith("ale_py"):
            return None
        options = as_object(spec.get("kwargs"))
        names = all_actions() if options.get("full_action_space") else minimal_actions(str(options.get("game")))
        return names if names and len(names) == count else None
