"""A dataset whose episodes are those of its main files, joined with all that lies beside them."""

import hashlib
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from ...errors import MissingFileError, ReadWarning, suppress_damage
from ...model.dataset import OTHER_RATE, Dataset, Field
from ...model.episode import Episode
from ...model.layout import Layout
from ...model.unused import UnusedFiles, merged_unused
from ...readers import BrokenCamera
from ...sources import Pinned
from ..evaluations import INFO, EvaluatedVideos
from ..generic.facts import Facts
from ..generic.listing import FILES
from ..generic.subsets import NUMBERS
from .above import FilesAbove
from .columns import folder_columns
from .companions import OTHER_EPISODES
from .containers import FRAME
from .episode import MAIN, UNREADABLE, EpisodeReader, unused_by_name
from .members import Member
from .names import DIGITS, split_suffix
from .ownership import Members

FOLDERS = "folders"
EXAMPLES_TRIED, MOST_READ = 3, 16


class FolderDataset(Dataset):
    def __init__(self, main: Dataset, members: Members, layout: Layout) -> None:
        """It takes over all that `main` says of itself, and then corrects that by a joined episode."""
        super().__init__(main.files)
        vars(self).update(vars(main), schema=list(main.schema), notes=list(main.notes), layout=layout)
        self.format, self.title = main.format, main.title
        self.verifies, self.bookkeeping = main.verifies, main.bookkeeping
        self._main, self._members, self._companions, self._owners = main, members, members.companions, members.owners
        self._watched = members.companions.files
        self.files.also_watch(self._watched)
        left_out = {name for name, use in layout.files.items() if use == "unused"}
        are_videos = members.main and members.main.kind == "video"
        is_evaluated = are_videos and INFO not in map(posixpath.basename, left_out)
        self._evaluated = EvaluatedVideos(self.files, self.listed_files() if is_evaluated else [])
        descriptions = [
            path for path in self._companions.descriptions if path not in self._evaluated.paths or path in left_out
        ]
        self._above = FilesAbove(descriptions, self._owners, left_out)
        self._clock: str | None = None
        self._usual: set[str] = set()
        """The example has aligned the parts of these names."""
        self._expected: list[Member] = []
        """Most episodes have these cameras and tables, so one that lacks them is faulty."""
        self._example_unused: Sequence[UnusedFiles] = ()
        self.uses_other_files = False
        self.part_names = list(self._companions.descriptions)
        self._learn_from_examples()
        self.notes_on_trials = list(self._evaluated.notes())
        self.notes += self.notes_on_trials
        self.earlier_places = self._earlier_places()
        self._version_of_main = main.metadata_version(), self._watched.fingerprint()
        idle = list(self._above.unused(self._watched, self._owners[:1]))
        broken = (each for each in idle if each.reason.startswith(UNREADABLE))
        self.read_warnings = [*self.read_warnings, *(ReadWarning(f"{each.name}: {each.reason}") for each in broken)]
        rivals = () if self.subsets or self.splits else self._companions.rivals
        self.unused = [*self._companions.unused, *idle]
        self.unused += [UnusedFiles(each.name, OTHER_EPISODES, tuple(each.paths)) for each in rivals]

    def _learn_from_examples(self) -> None:
        """Lets one episode say which part gives the steps, so that all have the same.

        Reviews are stored by that choice, so a missing or broken video in the first episode must not change it.
        """
        positions = list(dict.fromkeys([*range(min(len(self), EXAMPLES_TRIED)), len(self) // 2, len(self) - 1]))
        listed = dict(zip(positions, self.files.each(self._beside_main, positions), strict=True))
        counts = Counter(each.name for own in listed.values() for each in own)
        self.part_names += counts
        common = {name for name, count in counts.items() if count > max(len(positions) / 2, 1)}
        examples = {}
        for position in sorted(positions, key=lambda at: len(common - {each.name for each in listed[at]})):
            with suppress_damage():
                examples[position] = episode, reader = self._joined(position, Pinned(self.files))
                if not reader.lost_cameras:
                    break
        if examples:
            position = min(examples, key=lambda at: examples[at][1].lost_cameras)
            episode, reader = examples[position]
            if self.layout.clock in _clock_choices(reader):
                self._clock = self.layout.clock
                episode, reader = self._joined(position, Pinned(self.files))
            self._describe(episode, reader)
            self.uses_other_files |= self._above.read(self._watched, self._owners[position])[0] != Facts()
            used = (part for part in reader.parts if part.name in self._usual and (part.moves or part.is_camera))
            expected = common & {part.member.name for part in used}
            self._expected = [each for each in listed[position] if each.name in expected]

    def _earlier_places(self) -> list[tuple[str, str]]:
        """Release 0.2.0 named a subset by the main files' pattern, their suffix, or the first of them or its folder.

        It went into a folder's only subfolder where the files lay too deep for it.
        """
        if not (main := self._members.main):
            return []
        top = main.paths[0].partition("/")[0]
        is_above_all = all(self._owners[at][0].startswith(f"{top}/") for at in (0, -1))
        places = []
        for folder in ["", top] if is_above_all else [""]:
            path = main.paths[0].removeprefix(f"{folder}/")
            stem, suffix = split_suffix(path)
            subsets = NUMBERS.sub("#", path), f"*{suffix}", stem, posixpath.dirname(path)
            identity = (self.files.child(folder) if folder else self.files).identity
            places += [(identity, subset) for subset in subsets]
        return places

    def _beside_main(self, position: int) -> list[Member]:
        with suppress_damage():  # Reading the episode says why.
            main, members = self._members.of(Pinned(self.files), self._owners[position])
            return [each for each in members if each != main]
        return []

    def _describe(self, episode: Episode, reader: EpisodeReader) -> None:
        names = _clock_choices(reader)
        self.part_names = sorted({*self.part_names, *(part.name for part in reader.parts)})
        is_main = reader.steps is reader.parts[0]
        self._clock, self._example_unused = MAIN if is_main else reader.steps.name, episode.unused
        self._usual = set(episode.parts) - {each.name for each in episode.unused}
        named = {DIGITS.sub("#", path) for path in reader.named}
        named |= {f"{posixpath.dirname(path)}/" for path in named}
        if named:
            self._companions.leave_out(lambda path: DIGITS.sub("#", path) in named)
        self.uses_other_files = bool(episode.parts or reader.values)
        inference = self.inference = replace(self.inference, clock_choices=names if names[1:] else [])
        inference.clock = None if is_main else reader.steps.name
        if not is_main:
            self.total_steps, self.fps, inference.fps = None, None, None
        if episode.fps and reader.rate_from:
            self.fps = inference.fps = episode.fps
            self.notes.append(f"The rate is {episode.fps:g} steps a second, {reader.rate_from}.")
        if not episode.fps and (rate := reader.video_rate):
            self.notes.append(
                f"No rate is stored. The videos say {rate:g} frames a second, but that is often only a default."
            )
        if episode.parts or self._members.main:
            self.schema = _schema_of(episode, self.schema)
        if inference.episodes == FILES and (episode.parts or self._members.main):
            inference.episodes = FOLDERS
            inference.episode_choices = [FOLDERS, *(each for each in inference.episode_choices if each != FILES)]
            inference.episode_choices += [FILES] if self._members.main_is_a_file else []
            self.notes = [each.replace("a file each", self._members.rule) for each in self.notes]
        inference.is_joined = bool(inference.episodes == FOLDERS or episode.parts or episode.unused)
        inference.earlier = inference.earlier or _as_read_earlier(reader, inference.episodes)
        last = self._owners[-1][0]
        is_by_position = last.endswith("/") and [self.episode_ids[-1]] != list(map(int, DIGITS.findall(last)))[-1:]
        if is_by_position and self._members.main_is_a_file and len(self) > 1:
            inference.earlier = {"episodes": FILES}  # Release 0.2.0 did not count a folder that lacks the main file.
        if not is_main:
            self.notes = [re.sub("; [^;]* steps a second, by [^;]*", "", each) for each in self.notes]
            self.notes.append(f"A step is a {'frame' if reader.steps.is_camera else 'row'} of {reader.steps.name}.")

    def _read(self, position: int, files: Pinned) -> Episode:
        episode, reader = self._joined(position, files)
        self._evaluated.describe(episode, self._main_file(position), files)
        is_measured = reader.rate_from and reader.rate_from.startswith("by ") and reader.steps.stamps is not None
        if is_measured and episode.fps and self.fps and abs(episode.fps / self.fps - 1) <= OTHER_RATE:
            episode.fps = self.fps
        return episode

    def _joined(self, position: int, files: Pinned) -> tuple[Episode, EpisodeReader]:
        episode = self._main._read(position, files)
        main, members = self._members.of(files, self._owners[position])
        if main.is_camera:
            episode.signals = {name: each for name, each in episode.signals.items() if name != FRAME}
        reader = EpisodeReader(files, self.layout, episode, main)
        above, entry = self._above.read(files, self._owners[position])
        episode = reader.read(members, above, entry, self._clock, self._usual)
        present = {each.name for each in members} | episode.parts.keys()
        for member in self._expected:
            if member.name not in present:
                _add_missing(episode, member, files.name(self._owners[position][0].rstrip("/")))
        return episode, reader

    def list_unused(self) -> list[UnusedFiles]:
        """Of the episodes that have the same files by name, it reads one. What holds for that is said of them all."""
        files, has_cameras = self.files, any(each.kind == "camera" for each in self._main.schema)
        read: dict[tuple[str, ...], Sequence[UnusedFiles]] = {}

        def unused_at(position: int, members: list[Member]) -> Iterator[UnusedFiles]:
            paths = {each.name: each.paths for each in members}
            yield from filter(None, (unused_by_name(each, self.layout, has_cameras=has_cameras) for each in members))
            if (names := tuple(paths)) not in read and members and len(read) < MOST_READ:
                episode, _ = self.try_read(position)
                yield from episode.unused
                # That a part cannot be aligned or read may be that episode's own trouble.
                own = (each for each in episode.unused if each.name not in episode.parts)
                read[names] = [each for each in own if not each.reason.startswith(UNREADABLE)]
            alike = (each for each in read.get(names, ()) if each.name in paths)
            yield from (replace(each, paths=paths[each.name]) for each in alike)

        listed = enumerate(files.each(self._beside_main, range(len(self))))
        within = (each for position, members in listed for each in unused_at(position, members))
        above = self._above.unused(Pinned(files), self._owners, are_all=True)
        return merged_unused([*self.unused, *above, *self._example_unused, *within])

    @cached_property
    def _listing_version(self) -> str:
        listed = ascii((self._main.listed_files(), dict(self._companions.shared), self._companions.descriptions))
        return hashlib.sha256(listed.encode()).hexdigest()

    def metadata_version(self) -> str:
        return ascii((self._version_of_main, self._listing_version, self._clock, self.fps, self._evaluated.version))

    def episode_version(self, position: int) -> str:
        owner = self._owners[position]
        of_main = self._main.episode_version(position) if owner[1] is not None else self._main.fps
        beside = (
            self._companions.shared.get(owner),
            self._above.paths(owner),
            self._members.given.get(owner[0]),
            self._evaluated.version_of(self._main_file(position)),
        )
        return ascii(
            (owner, of_main, beside, self._clock, self.fps, sorted(self._usual), [each.name for each in self._expected])
        )

    def has_file(self, path: str) -> bool:
        """Returns whether the file is among an episode's."""
        return self._companions.has_file(path)

    def listed_lengths(self) -> Sequence[int | None] | None:
        return None if self.inference.clock else self._main.listed_lengths()

    def listed_tasks(self) -> Sequence[str | None] | None:
        return None if self.uses_other_files or self._evaluated.paths else self._main.listed_tasks()

    def listed_files(self) -> list[str]:
        return list(map(self._main_file, range(len(self._owners))))

    def _main_file(self, position: int) -> str:
        only = self._members.main.paths[0] if self._members.main else ""  # where the location is the episode's folder
        return self._owners[position][0].rstrip("/") or only

    def listed_metadata(self) -> Mapping[str, Sequence[Any]]:
        return folder_columns([path.rstrip("/") for path, _ in self._owners])


def _clock_choices(reader: EpisodeReader) -> list[str]:
    return [part.name for part in reader.parts if len(part) > 1 and not part.may_be_constant]


def _add_missing(episode: Episode, usual: Member, file: str) -> None:
    cause = f"episode {episode.id} has nothing like {usual.paths[0]}, which most of the others have"
    error = MissingFileError(file, cause, "Copy it there, or drop the episode.")
    if usual.is_camera:
        episode.cameras = {**episode.cameras, usual.name: BrokenCamera(len(episode), error)}
    else:
        episode.read_warnings = [*episode.read_warnings, error.as_warning()]


def _as_read_earlier(reader: EpisodeReader, rule: str | None) -> dict[str, str]:
    """Release 0.2.0 took each table for an episode, and its rows for the steps."""
    main, *others = reader.parts
    if main.member.is_camera:
        return {}
    has_tables = any(part.member.kind in ("table", "arrays") for part in others)
    if rule == FOLDERS and (has_tables or main.member.is_sequence):
        return {"episodes": FILES}
    return {} if reader.steps is main else {"clock": main.name}


def _schema_of(episode: Episode, known: Sequence[Field]) -> list[Field]:
    declared = {each.name: each for each in known}
    fields = [
        Field(
            name, "signal", each.values.dtype.name, each.values.shape[1:], each.names or each.categories, role=each.role
        )
        for name, each in episode.signals.items()
    ]
    fields += [declared.get(name) or Field(name, "camera", "pictures") for name in episode.cameras]
    fields += [Field(name, "text", "text") for name in episode.texts]
    fields += [declared.get(name) or Field(name, "extra", "object") for name in episode.extras]
    return fields + [each for each in known if each.kind == "metadata"]
