"""An RLDS dataset, opened from dataset_info.json and features.json without touching a shard."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from ... import limits
from ...errors import DatasetError, ReadWarning, short_list
from ...model.dataset import Dataset
from ...model.episode import Episode
from ...readers.json_files import REPAIR, as_object, read_object, whole_number
from ...readers.text_files import read_text
from ...sources import Pinned, Source, natural_order
from ..choice import Choice, choose
from . import folders
from .episode import EpisodeReader
from .folders import FEATURES, INFO
from .meaning import as_field
from .pickles import TFRECORD_COPY
from .records import read_record
from .schema import Leaf, parse_schema
from .vima import add_vima_views

DEFAULT_TEMPLATE = "{DATASET}-{SPLIT}.{FILEFORMAT}-{SHARD_X_OF_Y}"


class RldsDataset(Dataset):
    format, title = "rlds", "RLDS"
    verifies = (*Dataset.verifies, "checksum")
    bookkeeping = re.compile("episode_metadata/num_steps")

    def __init__(self, source: Source, choice: Choice) -> None:
        is_version = folders.holds_shards(source)
        configs = [] if is_version or folders.versions(source) else folders.configs(source)
        config, folder = None, source
        if configs:
            hinted = choice.inside.partition("/")[0]
            config = choose(source.location, "subset", choice.subset, configs, hinted, folders.default_config(source))
            folder = source.child(config or "")
        versions = [] if is_version else folders.versions(folder)
        if not is_version and not versions:
            raise DatasetError(folder.location, f"no version's {INFO} is in this folder", "Choose another subset.")
        version = choose(folder.location, "version", choice.version, versions) if len(configs) > 1 else None
        version = version or next(iter(versions), "")
        if not is_version and choice.subset is None and not _is_within(choice.inside, config, version):
            cause = f"there is no {INFO} here"
            raise DatasetError(source.name(choice.inside), cause, "Open a complete version's folder.")
        super().__init__(folder.child(version) if versions else folder)
        self._version_folder = version if len(configs) > 1 else None
        if len(configs) > 1:
            self.location = source.location  # else the version's own folder, which a newer version cannot displace
        if versions[1:]:
            which = "the newest version" if version == versions[0] else "an older version"
            others = short_list([other for other in versions if other != version])
            self.notes.append(f"This is {which}, {version}. Open the folder of another: {others}.")
        self.files.fetch_whole(folders.MARKS)
        self._info = info = read_object(self.files, INFO)
        self._leaves = [
            self._with_class_names(leaf)
            for leaf in parse_schema(read_object(self.files, FEATURES), self.files.name(FEATURES))
        ]
        self.subsets = sorted(configs, key=natural_order) or [str(name) for name in [info.get("configName")] if name]
        self.subset = config or choose(self.location, "subset", choice.subset, self.subsets)
        self._choose_split(choice)
        self._refuse_other_containers()
        self.name = str(info["name"]) if info.get("name") else None
        self.version = str(info["version"]) if info.get("version") else None
        self.schema = [as_field(leaf) for leaf in self._leaves]
        self.metadata = {key: value for key, value in info.items() if key != "splits"}
        self.stored_bytes = whole_number(self._stored_split.get("numBytes"))
        self.metadata |= {"shards": len(self._ends), "bytes": self.stored_bytes}
        self._game = self.subset if "atari" in str(info.get("name")) else None

    @property
    def linked_subset(self) -> str | None:
        return self.subset if self._version_folder else None

    @property
    def linked_version(self) -> str | None:
        return self._version_folder

    def _choose_split(self, choice: Choice) -> None:
        file, listed = self.files.name(INFO), self._info.get("splits")
        splits = {str(split.get("name")): split for split in map(as_object, listed if isinstance(listed, list) else ())}
        self.splits = [name for name, split in splits.items() if split.get("shardLengths")]
        hinted = [name for name in self.splits if f"-{name}." in choice.inside]
        self.split = choose(self.location, "split", choice.split, self.splits, *hinted, "train")
        self._stored_split: dict[str, Any] = splits.get(self.split or "", {})
        stored = self._stored_split.get("shardLengths", [])
        lengths = [whole_number(length) for length in stored] if isinstance(stored, list) else [None]
        if None in lengths:
            raise DatasetError(file, f"the shardLengths of {self.split} are not counts", REPAIR)
        total = sum(filter(None, lengths))
        limits.EPISODES.check(total, file, f"the sum of the shardLengths of {self.split}")
        if not total:
            cause = "the dataset is empty: no shardLengths list an episode"
            raise DatasetError(file, cause, "Build or download it again.")
        self._ends = np.cumsum([length or 0 for length in lengths])
        self.episode_ids = list(range(total))

    def _refuse_other_containers(self) -> None:
        container = str(self._info.get("fileFormat") or "tfrecord")
        # TFDS can keep a second copy in another container beside the one it names.
        if container != "tfrecord" and not self.files.exists(self._shard_path(0)):
            cause = f"the shards are {container} files, which are not supported"
            raise DatasetError(self.files.name(INFO), cause, TFRECORD_COPY)

    def _with_class_names(self, leaf: Leaf) -> Leaf:
        if leaf.kind != "label" or not self.files.exists(leaf.labels_file):
            return leaf
        try:
            lines = read_text(self.files, leaf.labels_file).split("\n")
        except DatasetError as error:
            self.read_warnings.append(ReadWarning(str(error)))
            return leaf
        return replace(leaf, class_names=[line.strip() for line in lines if line.strip()])

    def _shard_path(self, shard: int) -> str:
        digits = max(5, len(str(len(self._ends))))
        index, count = f"{shard:0{digits}d}", f"{len(self._ends):0{digits}d}"
        values = {"DATASET": self._info.get("name"), "SPLIT": self.split, "FILEFORMAT": "tfrecord"}
        values |= {"SHARD_INDEX": index, "NUM_SHARDS": count, "SHARD_X_OF_Y": f"{index}-of-{count}"}

        def value(match: re.Match[str]) -> str:
            if values.get(match[1]) is None:
                cause = f"nothing fills {match[0]} in the names of the shards"
                raise DatasetError(self.files.name(INFO), cause, REPAIR)
            return str(values[match[1]])

        template = str(self._stored_split.get("filepathTemplate") or DEFAULT_TEMPLATE)
        longest = max(len(str(text)) for text in (template, *values.values()))
        limits.PATH.check(longest, self.files.name(INFO), "the name of a shard")
        return re.sub(r"\{([^{}]*)\}", value, template)

    def listed_files(self) -> list[str] | None:
        counts = np.diff(self._ends, prepend=0).tolist()
        try:
            return [path for shard, count in enumerate(counts) for path in [self._shard_path(shard)] * count]
        except DatasetError:  # It is reported when an episode is opened.
            return None

    def stated_metadata(self, episode: Episode) -> dict[str, Any]:
        stated = super().stated_metadata(episode)
        return {key.removeprefix("episode_metadata/"): value for key, value in stated.items()}

    def _read(self, position: int, files: Pinned) -> Episode:
        self.files.confirm(INFO)  # a rebuilt dataset has other episodes in each shard
        shard = int(np.searchsorted(self._ends, position, "right"))
        path, rank = self._shard_path(shard), position - int(self._ends[shard - 1] if shard else 0)
        record = read_record(files, path, rank)
        episode = EpisodeReader(record, files.name(path), self._leaves, self._game).read(position)
        add_vima_views(episode)
        return episode


def _is_within(inside: str, config: str | None, version: str) -> bool:
    """Asking for an unfinished config or version must not open another in its place."""
    chosen = "/".join(filter(None, [config, version]))
    return not inside or inside.startswith(".config") or f"{inside}/".startswith(f"{chosen}/")
