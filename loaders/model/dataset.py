"""The one shape that every format takes: a `Dataset` of `Episode`s."""

import bisect
import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property, partial
from typing import Any, Literal

from .. import limits
from ..errors import DatasetError, EditedError, FaultKind, ReadWarning, as_warning, malformed_as_error, short_list
from ..readers import Predictions
from ..readers.steps import Array
from ..sources import Pinned, Source, noting_failures
from ..sources.in_memory import MEMORY_SCHEME
from .cards import card
from .clock import ENOUGH_PERIODS, Clock, representative_clock
from .episode import Episode
from .iterable import iterable_steps
from .layout import Layout
from .signals import MAX_SIGNAL_VALUES, Role
from .steps import StepBlock
from .streams import LazyFields
from .unused import UnusedFiles

UNNAMED = "(unnamed)"  # the subset or split of files that name none, beside others that do
EPISODES_TIMED = 8
OTHER_RATE = 0.1  # the share by which an episode's clock must differ for it to have a rate of its own

DeclaredStatistics = dict[str, dict[str, Array]]
"""Field name -> statistic ("min", "mean", "q01", ...) -> one value per dimension."""
FieldKind = Literal["signal", "camera", "text", "extra", "metadata"]


@dataclass(frozen=True)
class Field:
    """A field as the dataset's metadata declares it. The stored rows may differ."""

    name: str
    kind: FieldKind
    dtype: str
    shape: tuple[int | None, ...] = ()
    labels: list[str] | None = None
    description: str = ""
    role: Role | None = None
    """Only a signal has a role."""
    details: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """For a camera, this is what LeRobot needs to read the stored frames, such as a depth scale."""


@dataclass(frozen=True)
class Command:
    title: str
    text: str
    caution: str = ""


@dataclass(frozen=True)
class StoredScores:
    """A file of per-step scores beside the rows. Each column is an episode's signal `name/column`."""

    name: str
    columns: Mapping[str, Mapping[str, Any]]
    """Each has what the file declares of it, such as `greater_is_better`."""
    provenance: object = None


@dataclass
class Inference:
    """What was worked out where the files do not say, and what a layout could say instead."""

    episodes: str | None = None
    """The field or rule that marks the episodes. It is None where the format lists them."""
    episode_choices: list[str] = field(default_factory=list)
    clock: str | None = None
    """The channel of a log whose messages are the steps, or the part of a folder, unless that is its main file."""
    clock_choices: list[str] = field(default_factory=list)
    """A layout's `clock` could name any of these channels or parts."""
    fps: float | None = None
    is_joined: bool = False
    """Whether an episode has several files, which a layout can use or leave out."""
    earlier: dict[str, str] = field(default_factory=dict)
    """Where release 0.2.0 may have found other episodes or steps, these keys of a layout give those again."""


class PartialEpisodeError(DatasetError):
    """The episode's rows cannot be read; `episode` holds what does not depend on them."""

    def __init__(self, error: DatasetError, episode: Episode) -> None:
        super().__init__(error.file, error.cause, error.remedy, kind=error.kind)
        self.episode = episode


class UnknownEpisodeError(DatasetError, LookupError):
    def __init__(self, file: str, asked: int, ids: Sequence[int]) -> None:
        self.asked, ordered = asked, sorted(ids)
        after = bisect.bisect_left(ordered, asked)
        self.nearest = min(ordered[max(after - 1, 0) : after + 1], key=lambda other: abs(other - asked))
        remedy = f"The episodes run from {ordered[0]} to {ordered[-1]}; the nearest is {self.nearest}."
        super().__init__(file, f"there is no episode {asked}", remedy)


def named_part(part: str | None) -> str | None:
    """Returns the name that a subset's or split's reviews and layouts are stored under. Adding others keeps it."""
    return None if part == UNNAMED else part


class Dataset(ABC):
    """An opened dataset, never empty. Only its metadata is held; each access to an episode reads that episode."""

    format: str
    title: str
    """The format's name, for people."""
    episode_ids: list[int]
    verifies: tuple[FaultKind, ...] = ("unreadable", "length-mismatch")
    """The faults that reading an episode of this format would reveal."""
    bookkeeping = re.compile("")
    """It matches the keys of `Episode.metadata` that the loader adds, or that are mere counts and statistics."""

    def __init__(self, source: Source) -> None:
        self.files = Pinned(source)
        self.location = source.location
        self.revision = source.revision
        """The commit that is read, for a dataset on the Hub."""
        self.name: str | None = None
        """The dataset's own name, where the format stores one."""
        self.version: str | None = None
        self.fps: float | None = None
        self.total_steps: int | None = None
        self.subsets: list[str] = []
        self.splits: list[str] = []
        self.subset: str | None = None
        self.split: str | None = None
        self.reviews_subset: str | None = None
        """The subset that reviews are stored under, if not `subset`, which may change. "" means no subset."""
        self.file_patterns: list[str] = []
        """The sorted file names, with # for each number, if they picked the dataset out of a folder."""
        self.earlier_places: list[tuple[str, str]] = []
        """Release 0.2.0 may have stored what users said of these files under another folder's identity, or subset."""
        self.part_names: list[str] = []
        """A layout's `files` could name these. Only a few episodes have been looked into for them."""
        self.neighbours: dict[str, str] = {}
        """The locations of other datasets within its folder, by their short names."""
        self.stored_bytes: int | None = None
        """The size of all episodes, where the metadata states it."""
        self.is_one_file = False
        """Whether `location` is a file that holds all of it."""
        self.splits_are_optional = False
        """Whether leaving out the split means all episodes, rather than a default split."""
        self.schema: list[Field] = []
        self.tasks: list[str] = []
        self.metadata: dict[str, Any] = {}
        self.read_warnings: list[ReadWarning] = []
        self.notes: list[str] = []
        """What a viewer must know to read any episode rightly: what is inferred, and what the format cannot tell."""
        self.notes_on_trials: list[str] = []
        """These of its notes say which trials are no episodes, and so are missing from its success rates."""
        self.unused: list[UnusedFiles] = []
        """These files lie in its folder, but belong to no episode."""
        self.unit = "episode"
        """The word for one item. It is not "episode" where steps cannot be linked into episodes."""
        self.layout = Layout()
        self.inference = Inference()
        self.predictions: Sequence[Predictions] = ()
        """They come from outside, are shown beside the action, and are no part of the recording."""

    @property
    def identity(self) -> str:
        """Returns a key that is the same for every way to name the dataset, and under every layout."""
        subset = named_part(self.subset) if self.reviews_subset is None else self.reviews_subset
        return ascii((self.files.identity, subset))

    @property
    def is_in_memory(self) -> bool:
        """No link leads to a dataset in memory, and no other process can open it."""
        return self.location.startswith(MEMORY_SCHEME)

    def follow(self, layout: Layout) -> None:
        """Applies a layout to the opened dataset. Each format has already used it to cut episodes and steps."""
        for key, asked, used in (
            ("episodes", layout.episodes, self.inference.episodes),
            ("clock", layout.clock, self.inference.clock or layout.clock in self.inference.clock_choices),
        ):
            if asked and not used and not (key == "clock" and any(each.name == asked for each in self.schema)):
                cause = f"the layout's {key}, {asked!r}, cannot be used with this {self.title} dataset"
                raise DatasetError(self.location, cause, f"Leave {key} out of the layout.")
        if self.inference.clock_choices and layout.files.get(main := self.inference.clock_choices[0]) == "unused":
            cause = f"the layout leaves out {main}, but the episodes are made from those files"
            raise DatasetError(self.location, cause, "Leave their fields out of the export instead.")
        if unknown := [name for name in layout.files if name not in self.part_names]:
            nearest = get_close_matches(unknown[0].lower(), self.part_names, n=1, cutoff=0)
            known = f" The nearest name is {nearest[0]}." if nearest else ""
            self.notes.append(f"The layout names {short_list(unknown)}, but a first look found no such file.{known}")
        self.layout, self.fps = layout, layout.fps or self.fps
        self.schema = [
            replace(each, role=layout.roles.get(each.name, each.role)) if each.role else each for each in self.schema
        ]
        if layout.time_signal and not self.fps and not self.inference.clock:
            first = (self.try_read(position)[0] for position in range(min(len(self), EPISODES_TIMED)))
            if clock := representative_clock(episode.clock for episode in first):
                self.fps = self.inference.fps = clock.measured_fps

    def _as_laid_out(self, episode: Episode) -> None:
        layout, stored, warnings = self.layout, episode.signals, episode.read_warnings
        episode.fps = layout.fps or episode.fps
        if layout.clock and layout.clock not in self.inference.clock_choices:
            layout = replace(layout, roles={**layout.roles, layout.clock: Role.TIME})
        if layout.roles:
            if episode.digest_scope.left_out is None:  # reviews must not lapse with a role
                episode.digest_scope.left_out = {name for name in stored if stored[name].role is Role.COUNTER}
            assert isinstance(warnings, list)
            with_roles = partial(layout.with_roles, stored, warnings)
            episode.signals = LazyFields(with_roles) if episode.share_read else with_roles()
        for worked_out in "clock", "shown_signals":
            vars(episode).pop(worked_out, None)
        if self.inference.fps and not self.inference.clock and not episode.fps:
            episode.fps = self._rate_of(episode)

    def _rate_of(self, episode: Episode) -> float | None:
        """Returns the dataset's rate for an episode that states none, unless its clock plainly says otherwise."""
        own = Clock.of(episode.signals, len(episode), None).measured_fps
        is_other = own and self.fps and len(episode) > ENOUGH_PERIODS and abs(own / self.fps - 1) > OTHER_RATE
        return own if is_other else self.fps

    def to_datasets(self) -> Any:
        """Returns the steps as a `datasets.IterableDataset`. Frames are decoded as they are reached."""
        return iterable_steps(self.__getitem__, len(self))

    @cached_property
    def warnings(self) -> list[str]:
        """Returns what was odd about the metadata."""
        return list(map(str, self.read_warnings))

    def adopt_warnings(self) -> None:
        """Merges `warnings` into `read_warnings` after opening. Another package's format may add to either."""
        added: list[ReadWarning | str] = [*self.read_warnings, *vars(self).pop("warnings", [])]
        self.read_warnings = list({str(given): as_warning(given) for given in reversed(added)}.values())[::-1]

    @property
    def linked_subset(self) -> str | None:
        """Returns the subset that a link must name, even while it is the only one: another may arrive."""
        return self.subset if self.subsets else None

    @property
    def linked_version(self) -> str | None:
        """Returns the version that a link must name, where the location holds a folder for each.

        Links to plain files have one only to tell them from those of release 0.2.0, which may mean other steps.
        """
        return "2" if self.inference.earlier else None

    @abstractmethod
    def _read(self, position: int, files: Pinned) -> Episode: ...

    def declared_statistics(self, episode_id: int | None = None) -> DeclaredStatistics:
        """Returns what the metadata claims for one episode, or for the whole dataset. It may be empty."""
        return {}

    def metadata_version(self) -> str:
        """Returns a text that changes whenever any metadata that bears on an episode does."""
        return self.files.fingerprint()

    def episode_version(self, position: int) -> str:
        """Returns `metadata_version` for one episode. If a format narrows it, new episodes cause no full rescan."""
        return self.metadata_version()

    def listed_lengths(self) -> Sequence[int | None] | None:
        """Returns the length of each episode, by position, if the metadata states it."""
        return None

    def listed_tasks(self) -> Sequence[str | None] | None:
        return None

    def expect(self, positions: Sequence[int]) -> None:  # noqa: B027 (few formats gain by it)
        """Hints that these episodes are about to be read, so that those which share a file can be read at once."""

    def read_steps(self, positions: Sequence[int], fields: Sequence[str]) -> Iterator[StepBlock]:
        """Yields these signals of whichever episodes the format can read in bulk. The caller reads the others."""
        return iter(())

    def listed_files(self) -> Sequence[str | None] | None:
        """Returns the path of each episode's main data file within `files`, by position, without reading any."""
        return None

    def listed_metadata(self) -> Mapping[str, Sequence[Any]]:
        """Returns what `brief_metadata` keeps of each episode, as columns by position, if the metadata lists it."""
        return {}

    def list_unused(self) -> list[UnusedFiles]:
        """Returns `unused`, and the unused files of all episodes.

        It may list every folder, but reads few episodes. Only `Episode.unused` has all that could not be aligned.
        """
        return self.unused

    def stated_metadata(self, episode: Episode) -> Mapping[str, Any]:
        """Returns what the dataset itself says of an episode, beyond `listed_metadata` and the episode's length."""
        stated = {key: value for key, value in episode.metadata.items() if not self.bookkeeping.fullmatch(key)}
        return stated | {key: label for key, label in self.class_names(episode).items() if key in stated}

    def class_names(self, episode: Episode) -> dict[str, str]:
        """Returns the name of the class for each of the episode's metadata that is the number of one."""
        numbers = ((each, episode.metadata.get(each.name)) for each in self.schema if each.kind == "metadata")
        return {
            each.name: each.labels[number]
            for each, number in numbers
            if each.labels and isinstance(number, int) and 0 <= number < len(each.labels)
        }

    def training_commands(self, keep: Sequence[int], drop: Sequence[int]) -> list[Command]:
        """Returns ways to hand a choice of episodes to the format's own tools."""
        return []

    def stored_scores(self) -> list[StoredScores]:
        return []

    def trainer_faults(self) -> list[str] | None:
        """Returns why LeRobot would not load the metadata, or None if the data does not claim to be LeRobot's."""
        return None

    def trainer_fault(self, episode: Episode) -> str | None:
        """Returns why LeRobot would not load an episode that we can read. It completes the words "Episode 3"."""
        return None

    def __len__(self) -> int:
        return len(self.episode_ids)

    def __getitem__(self, position: int) -> Episode:
        if not -len(self) <= operator.index(position) < len(self):
            raise IndexError(f"position {position} is outside a dataset of {len(self)} episodes")
        episode = self._read_from(operator.index(position) % len(self), Pinned(self.files))
        episode.dataset = self
        return episode

    def _read_from(self, position: int, files: Pinned) -> Episode:
        with noting_failures() as failures:
            try:
                with malformed_as_error(self.location, f"episode {self.episode_ids[position]}"):
                    episode = self._read(position, files)
            except DatasetError as error:
                if failures:  # the true cause of whatever the loader made of it
                    raise failures[0] from None
                if isinstance(error.__cause__, EditedError):
                    raise error.__cause__ from None
                raise
        if not episode.share_read:
            self._check_size(episode)
        self._as_laid_out(episode)
        episode.files, episode.is_complete = files, not failures
        return episode

    def _check_size(self, episode: Episode) -> None:
        subject, fields = f"episode {episode.id}", (episode.signals, episode.cameras, episode.texts, episode.extras)
        limits.STEPS.check(len(episode), self.location, subject)
        limits.FIELDS.check(sum(map(len, fields)), self.location, subject)
        widths = (signal.width for signal in episode.signals.values())
        limits.DIMENSIONS.check(sum(width for width in widths if width <= MAX_SIGNAL_VALUES), self.location, subject)

    def try_read(self, position: int) -> tuple[Episode, DatasetError | None]:
        """Returns the episode, or whatever is left of it and the reason."""
        files = Pinned(self.files)
        try:
            return self._read_from(position, files), None
        except DatasetError as error:
            episode = Episode(self.episode_ids[position], 0)
            if isinstance(error, PartialEpisodeError):
                episode = error.episode
            episode.files = files
            if isinstance(error.__cause__, MemoryError):
                files.note_transient_error()
            return episode, error

    def __iter__(self) -> Iterator[Episode]:
        return (self[position] for position in range(len(self)))

    def episode(self, id: int) -> Episode:  # noqa: A002 (the public name)
        return self[self.position_of(id)]

    def position_of(self, episode_id: int) -> int:
        if not self.has_episode(episode_id):
            raise UnknownEpisodeError(self.location, episode_id, self.episode_ids)
        return episode_id if self._is_in_place(episode_id) else self._positions[episode_id]

    def has_episode(self, episode_id: int) -> bool:
        return self._is_in_place(episode_id) or episode_id in self._positions

    def _is_in_place(self, episode_id: int) -> bool:
        return 0 <= episode_id < len(self) and self.episode_ids[episode_id] == episode_id

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {episode_id: position for position, episode_id in enumerate(self.episode_ids)}

    def __repr__(self) -> str:
        return f"Dataset({self.format}, {len(self)} episodes, {self.location!r})"

    def _repr_html_(self) -> str:
        about = [f"{len(self):,} × {self.unit}", f"{self.fps:g} fps" if self.fps else None, self.subset, self.split]
        rows = [(each.name, each.role or each.kind, each.dtype, each.shape or "") for each in self.schema]
        location = None if self.is_in_memory else self.location
        return card(self.title, [location, *about], ["field", "kind", "type", "shape"], rows)
