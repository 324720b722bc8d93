"""A LeRobot dataset, opened from its meta/ folder alone."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from ...errors import DatasetError, ReadWarning, malformed_as_error, suppress_damage
from ...model.dataset import Command, Dataset, DeclaredStatistics, StoredScores
from ...model.episode import Episode
from ...model.metadata import brief_metadata
from ...model.steps import StepBlock
from ...sources import Pinned, Source
from ..choice import Choice, choose
from ..evaluations import recorded_trial
from . import declared, described, trainer
from .commands import local_copy, training_commands
from .episode import EpisodeReader, read_rows_ahead
from .info import INFO, parse_splits, read_info_or_offer_rows
from .lance import LanceStorage
from .listing import JSON_LISTING, Listing
from .metadata import Metadata
from .misplaced import misplaced_videos
from .modality import MODALITY, read_modality
from .scores import describe_scores
from .steps import read_steps
from .tasks import read_texts

READ_AT_ONCE = [
    INFO,
    JSON_LISTING,
    MODALITY,
    *(f"meta/{kind}.{suffix}" for kind in ("tasks", "subtasks") for suffix in ("jsonl", "parquet")),
]


class LeRobotDataset(Dataset):
    format, title = "lerobot", "LeRobot"
    verifies = (*Dataset.verifies, "pointer", "task-conflict", "unknown-task")

    def __init__(self, source: Source, choice: Choice) -> None:
        super().__init__(source)
        files, warnings, split = self.files, self.read_warnings, choice.split
        files.fetch_whole(READ_AT_ONCE)
        info = read_info_or_offer_rows(files, warnings)
        choose(self.location, "subset", choice.subset, [])
        lance = LanceStorage(files, info, warnings) if info.is_lance else None
        listing = Listing(files, info, warnings, lance)
        if not listing.ids:
            remedy = " ".join(map(str, warnings)) or "Record or download at least one."
            raise DatasetError(self.location, "the dataset is empty: it has no episodes", remedy)
        if misplaced := misplaced_videos(files, info, listing):
            warnings.append(misplaced.as_warning(files))
        tasks = read_texts(files, "task", info.major, warnings)
        if tasks is None:
            table = files.name("meta/tasks.jsonl" if info.major == 2 else "meta/tasks.parquet")
            warnings.append(ReadWarning(f"{table} is missing, so tasks come from the list of episodes."))
        modality = read_modality(files, warnings)
        subtasks = read_texts(files, "subtask", info.major, warnings)
        scores = files.files_under("scores", ".parquet", depth=0)
        self._metadata = Metadata(info, listing, tasks or {}, subtasks or {}, modality, scores, lance, misplaced)

        spans = parse_splits(info, files.name(INFO), warnings)
        self.splits = [name for name, span in spans.items() if any(number in span for number in listing.ids)]
        choose(self.location, "split", split, self.splits)
        # Declared splits go stale, so the default is every episode.
        self.split, self.splits_are_optional = split, True
        self.episode_ids = [number for number in listing.ids if split is None or number in spans[split]]

        lengths = self.listed_lengths()
        self.total_steps = None if None in lengths else sum(filter(None, lengths))
        self.version, self.fps = info.version, info.fps
        self.schema = [feature.as_field(modality) for feature in info.features.values()]
        self.tasks = list(self._metadata.tasks.values())
        self.metadata = {key: value for key, value in info.stored.items() if key != "features"}
        if modality.stored:
            self.metadata["modality"] = modality.stored

    @cached_property
    def _trial(self) -> dict[str, Any]:
        """Only the table of episodes asks for it, so a first frame does not wait for it."""
        return recorded_trial(self.files, self._metadata.listing.ids)

    def _read(self, position: int, files: Pinned) -> Episode:
        self.files.confirm(INFO)  # an edited dataset has new files, which the list in memory would misread
        return EpisodeReader(files, self._metadata, self.episode_ids[position]).read()

    def expect(self, positions: Sequence[int]) -> None:
        if len(positions) > 1 and not self.files.is_remote:
            # Reading each episode by itself says what is wrong.
            with suppress_damage(), malformed_as_error(self.location, "the rows"):
                read_rows_ahead(Pinned(self.files), self._metadata, [self.episode_ids[at] for at in positions])

    def read_steps(self, positions: Sequence[int], fields: Sequence[str]) -> Iterator[StepBlock]:
        self.files.confirm(INFO)
        return read_steps(Pinned(self.files), self._metadata, {self.episode_ids[at]: at for at in positions}, fields)

    def metadata_version(self) -> str:
        statistics = Pinned(self.files).stat(declared.EPISODE_STATISTICS)
        return ascii((self.files.fingerprint(), statistics, self._metadata.score_files))

    def episode_version(self, position: int) -> str:
        return self._metadata.about_episode(self.episode_ids[position])

    def listed_lengths(self) -> list[int | None]:
        return list(map(self._metadata.listing.length, self.episode_ids))

    def listed_tasks(self) -> list[str | None]:
        return self._metadata.listing.first_tasks(self.episode_ids)

    def listed_files(self) -> list[str | None]:
        return described.data_files(self._metadata.info, self._metadata.listing, self.episode_ids)

    def listed_metadata(self) -> dict[str, Any]:
        of_trial = {name: [value] for name, value in brief_metadata(self._trial).items()}
        return of_trial | described.own_metadata(self._metadata.listing, self.episode_ids)

    def stated_metadata(self, episode: Episode) -> dict[str, Any]:
        return {}

    def training_commands(self, keep: Sequence[int], drop: Sequence[int]) -> list[Command]:
        statistics = declared.DATASET_STATISTICS if Pinned(self.files).exists(declared.DATASET_STATISTICS) else None
        if self.split:  # the copy is to hold what the other commands use, and no other split
            drop = sorted(set(self._metadata.listing.ids) - set(keep))
        if self._metadata.lance:  # LeRobot's tool for deleting episodes works on parquet files
            drop = []
        copy = local_copy(self.location, self.revision)
        return training_commands(copy, self._metadata.info.major, keep, drop, statistics)

    def stored_scores(self) -> list[StoredScores]:
        files = Pinned(self.files)
        return list(filter(None, (describe_scores(files, path) for path in self._metadata.score_files)))

    def trainer_faults(self) -> list[str]:
        faults = [str(warning) for warning in self.read_warnings if warning.kind in self.verifies]
        return trainer.dataset_faults(Pinned(self.files), self._metadata) + faults

    def trainer_fault(self, episode: Episode) -> str | None:
        return trainer.episode_fault(episode.files or Pinned(self.files), self._metadata, episode)

    def declared_statistics(self, episode_id: int | None = None) -> DeclaredStatistics:
        if episode_id is None:
            return declared.of_dataset(Pinned(self.files))
        self.position_of(episode_id)
        return declared.of_episode(Pinned(self.files), self._metadata.listing, episode_id)
