"""A dataset of plain arrays or tables, in one file or in many."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from ... import limits
from ...errors import DatasetError, ReadWarning, UnavailableError, UnclearEpisodesError, some
from ...model.clock import measured_rate
from ...model.dataset import Dataset, Inference
from ...model.episode import Episode
from ...model.layout import Layout
from ...model.meaning import is_clock, is_task
from ...readers.json_files import whole_number
from ...sources import Pinned, Source
from . import boundaries
from .containers import Container, Contents
from .fields import episode_of, schema_of, stated_rate
from .groups import own_numbers
from .listing import FILES, GROUPS, ROWS, Listing, Part, contents_of, flat_contents, list_episodes
from .views import joined

Opener = Callable[[Source, str], Container]

FILES_TRIED = 3
RULES = {FILES: "a file each", GROUPS: "a group each", ROWS: "a row each"}


class PlainDataset(Dataset):
    format = "plain"

    def __init__(
        self, files: Pinned, paths: Sequence[str], open_file: Opener, layout: Layout, reviews_subset: str | None
    ) -> None:
        super().__init__(files)
        self.files, self._paths, self._open_file = files, paths, open_file
        self.reviews_subset, self._clock = reviews_subset, layout.clock
        for path in () if files.is_remote else paths:
            with suppress(DatasetError):
                files.stat(path)  # so that a file which is recorded again counts as a change
        # A few files stand for all, as long as each holds one episode.
        tried = sorted({*range(min(len(paths), FILES_TRIED)), len(paths) // 2, len(paths) - 1})
        listings = self._listings(tried, layout.episodes)
        if not (known := {at: each for at, each in listings.items() if isinstance(each, Listing)}):
            raise next(each for each in listings.values() if isinstance(each, DatasetError))
        example = max(known.values(), key=lambda each: len(each.parts))
        first = open_file(files, paths[example.parts[0].file])
        self.title = first.title
        if len(paths) == 1 and example.rule == FILES and not layout.episodes:
            self._ask_if_unclear(first)
        self._rule = example.rule
        if len(example.parts) == 1 and len(paths) > 1:
            self._episodes = [[Part(at)] for at in range(len(paths))]
            self._is_one_a_file = True
            self.episode_ids = own_numbers(paths) or list(range(len(paths)))
        else:
            self._is_one_a_file = False
            self._list_all(example.rule)
        rule = FILES if len(example.parts) == 1 and not layout.episodes else example.rule
        self.inference = Inference(rule, example.choices)
        self._describe(first, example.parts[0], layout)

    def _listings(self, files: Sequence[int], rule: str | None) -> dict[int, Listing | DatasetError]:
        def listing(at: int) -> Listing | DatasetError:
            try:
                return list_episodes(self._open_file(self.files, self._paths[at]), at, rule)
            except UnavailableError:
                raise
            except DatasetError as error:
                return error

        return dict(zip(files, self.files.each(listing, files), strict=True))

    def _ask_if_unclear(self, container: Container) -> None:
        arrays = flat_contents(container).arrays
        if found := boundaries.unnamed_rules(arrays, boundaries.count_rows(arrays)):
            candidates = {name: f"{count:,} episodes" for name, count in found.items()} | {FILES: "one episode"}
            raise UnclearEpisodesError(container.name, candidates, self.identity)

    def _list_all(self, rule: str) -> None:
        parts: list[Part] = []
        for listing in self._listings(range(len(self._paths)), rule).values():
            if isinstance(listing, DatasetError):
                self.read_warnings.append(ReadWarning(f"{listing} Its episodes are left out.", "unreadable"))
            else:
                limits.EPISODES.check(len(parts := parts + listing.parts), self.location, "the dataset")
        runs: list[list[Part]] = []
        for part in parts:  # an episode may go on in the next file
            goes_on = (
                bool(runs) and part.rows is not None and part.label is not None and runs[-1][-1].label == part.label
            )
            runs[-1:] = [[*runs[-1], part]] if goes_on else [*runs[-1:], [part]]
        labels = [run[0].label for run in runs]
        self._episodes = runs if len(set(labels)) == len(runs) else [[part] for part in parts]
        self.episode_ids = _numbers_in([run[0].label for run in self._episodes]) or list(range(len(self._episodes)))
        if lengths := self.listed_lengths():
            self.total_steps = sum(lengths)

    def _describe(self, container: Container, part: Part, layout: Layout) -> None:
        contents = contents_of(container, part)
        self.metadata = container.attributes() | container.attributes(part.group.rpartition("/")[0])
        self.schema = schema_of(contents)
        self.fps = stated_rate(self.metadata | contents.attributes)
        rule = self.inference.episodes or ""
        said = [] if layout.episodes else [f"episodes, {RULES.get(rule) or f'by {rule}'}"]
        if self.fps is None and any(each.role and each.kind == "signal" for each in self.schema):
            clocks = {name: each for name, each in contents.arrays.items() if name == self._clock or is_clock(name)}
            clock = episode_of(Contents(clocks), 0, container.name, None, self._clock).clock
            if clock.periods is not None and (rate := measured_rate(clock.periods)):
                self.fps = self.inference.fps = rate
                said += [f"{rate:g} steps a second, by {clock.name}"] * (not layout.fps)
        self.notes.append(f"Inferred: {'; '.join([*said, 'roles, by their names'])}.")
        self.metadata["files"] = some(self._paths)

    def listed_lengths(self) -> list[int] | None:
        if self._episodes[0][0].rows is None:
            return None
        return [sum(len(part.rows) for part in run if part.rows is not None) for run in self._episodes]

    def _read(self, position: int, files: Pinned) -> Episode:
        pieces, parts = [], self._episodes[position]
        for part in parts:
            path = self._paths[part.file]
            if not self._is_one_a_file and files.exists(path):
                self.files.confirm(path)
            container = self._open_file(files, path)
            pieces.append(self._whole_file(container) if self._is_one_a_file else contents_of(container, part))
        contents = pieces[0]
        if len(pieces) > 1:
            shared = [name for name in contents.arrays if all(name in piece.arrays for piece in pieces)]
            contents = replace(
                contents, arrays={name: joined([piece.arrays[name] for piece in pieces]) for name in shared}
            )
        contents.attributes |= {"file": self._paths[parts[0].file]} if len(self._paths) > 1 else {}
        contents.attributes |= {"label": parts[0].label} if isinstance(parts[0].label, str) else {}
        fps = stated_rate(contents.attributes) or self.fps
        episode = episode_of(contents, self.episode_ids[position], container.name, fps, self._clock)
        if episode.task is None:
            episode.task = next(
                (text for name, text in self.metadata.items() if is_task(name) and isinstance(text, str)), None
            )
        return episode

    def _whole_file(self, container: Container) -> Contents:
        listing = list_episodes(container, 0, self._rule)
        if len(listing.parts) == 1:
            return contents_of(container, listing.parts[0])
        cause = f"it holds {len(listing.parts):,} episodes, while the first and last files hold one each"
        if self._rule in (GROUPS, ROWS):
            raise DatasetError(container.name, cause, "Open this file by itself.")
        contents = flat_contents(container)
        contents.warnings.append(ReadWarning(f"{container.name}: by {self._rule}, {cause}. All its rows are shown."))
        return contents


def _numbers_in(labels: list[object]) -> list[int] | None:
    """The episodes' own numbers, if each has one to itself."""
    if all(isinstance(label, str) for label in labels):
        return own_numbers(list(map(str, labels)))
    numbers = [whole_number(label) for label in labels]
    return [each for each in numbers if each is not None] if len(set(numbers) - {None}) == len(labels) else None
