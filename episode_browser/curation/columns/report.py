"""Says what became of a file of columns."""

from dataclasses import dataclass

import numpy as np

from ...loaders.errors import counted, short_list
from ...loaders.readers import Array
from .following import FollowedFile
from .keys import NAMED, NONE


@dataclass(frozen=True)
class FileReport:
    name: str
    columns: tuple[str, ...]
    rows: int
    is_per_step: bool
    episodes: int
    """So many episodes have values from it."""
    unmatched: int
    """So many rows match no episode, or no step."""
    unmatched_names: tuple[str, ...]
    """The first of them, as in "episode 99"."""
    lost: int
    """So many rows are of recordings that cannot be found for certain, since the dataset has changed."""
    awaits_scan: bool
    """Whether a scan may find some of those."""
    remarks: tuple[str, ...]
    is_remembered: bool

    @property
    def summary(self) -> str:
        noun = counted(len(self.columns), "curve" if self.is_per_step else "column")
        return f"{noun} for {counted(self.episodes, 'episode')}: {short_list(self.columns)}."

    @property
    def warnings(self) -> list[str]:
        """Returns all that the user should know besides the summary."""
        said = []
        if self.unmatched:
            verb = "matches" if self.unmatched == 1 else "match"
            target = "episode or step" if self.is_per_step else "episode"
            said.append(f"{counted(self.unmatched, 'row')} {verb} no {target}: {', '.join(self.unmatched_names)}.")
        if self.lost:
            rows = "1 row is" if self.lost == 1 else f"{self.lost:,} rows are"
            cause = f"The dataset has changed, and {rows} left out"
            said.append(
                f"{cause} until all episodes have been scanned."
                if self.awaits_scan
                else f"{cause}: a recording that is gone, or cannot be found for certain, gets no value."
            )
        return [*said, *self.remarks]

    @property
    def sentences(self) -> list[str]:
        return [f"{self.name} gives {self.summary}", *self.warnings]


def report_of(file: FollowedFile, remarks: list[str]) -> FileReport:
    about, counts = file.about, np.diff(file.edges)
    strangers, too_long = np.flatnonzero(file.is_unmatched), np.flatnonzero(file.is_too_long)
    names = [f"episode {number}" for number in file.numbers[strangers[:NAMED]]] + about.keyless_names
    unmatched = about.keyless + int(counts[strangers].sum())
    if len(too_long):
        unmatched += int(np.count_nonzero(file.steps >= np.repeat(_ends(file), counts)))
        names += [_steps_beyond(file, at) for at in too_long[:NAMED]]
    if len(strangers) + about.keyless + len(too_long) > NAMED:
        names[NAMED:] = ["and others"]
    return FileReport(
        about.name,
        tuple(file.names),
        len(file.table) + about.keyless,
        about.is_per_step,
        int(np.count_nonzero(file.positions != NONE)),
        unmatched,
        tuple(names),
        int(counts[file.is_lost].sum()),
        bool((file.is_awaited & file.is_lost).any()),
        (*_counting_from_one(file), *about.remarks, *remarks),
        file.edition is not None,
    )


def _counting_from_one(file: FollowedFile) -> list[str]:
    """A file that counts from 1 shows only in having no 0, and one number too many. All its values would be off."""
    doubts, is_too_long = [], file.is_too_long
    last = len(file.numbers) - 1
    is_one_to_n = last > 0 and file.numbers[[0, last]].tolist() == [1, last + 1]
    if is_one_to_n and file.positions[0] == 1 and np.flatnonzero(file.is_unmatched).tolist() == [last]:
        doubts.append("episode")
    if is_too_long.any() and file.steps.min() == 1 and (file.last_steps == file.lengths)[is_too_long].all():
        doubts.append("step")
    return [
        f"It seems to count {noun}s from 1, but here the first is 0. If so, subtract 1 from each." for noun in doubts
    ]


def _ends(file: FollowedFile) -> Array:
    return np.where(file.lengths == NONE, np.iinfo(np.int64).max, file.lengths)


def _steps_beyond(file: FollowedFile, at: int) -> str:
    steps = file.steps[file.edges[at] : file.edges[at + 1]]
    first, last = steps[steps >= file.lengths[at]][[0, -1]]
    span = f"step {first}" if first == last else f"steps {first} to {last}"
    return f"{span} of episode {file.numbers[at]} (its last is {file.lengths[at] - 1})"
