"""The episodes, or the moments, that are most like an example."""

import re
from dataclasses import dataclass

import numpy as np

from ...analysis.search import Index, Matches, matches
from ...loaders.errors import DatasetError, counted, short_list
from ...loaders.model import Dataset
from ...loaders.readers import Array
from .table import EpisodeTable

WAYS = "both", "pictures", "motion"
MOST_MATCHES = 100
LEAST_LIKENESS, SHARE_OF_BEST = 0.1, 0.4  # Below either, a match is left out, since it may be dropped with the rest.
EXAMPLE = re.compile(r"\s*([0-9]{1,12})\s*(?::\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9})\s*)?)?")


@dataclass(frozen=True, eq=False)
class Alike:
    """The best match comes first."""

    positions: Array
    spans: Array | None
    likeness: Array
    remarks: list[str]


def parsed_example(dataset: Dataset, like: str, by: str) -> tuple[int, tuple[int, int] | None]:
    """Returns the example's position, and its first and last step if it is a moment. Raises DatasetError."""
    if by not in ("", *WAYS):
        raise DatasetError("The example", f"it cannot be compared by {by[:40]!r}", f"Use one of: {', '.join(WAYS)}.")
    if not (parts := EXAMPLE.fullmatch(like)):
        remedy = "Write an episode's number, such as 6, or add its steps, as in 6:26-37."
        raise DatasetError("The example", f"it is {like[:40]!r}", remedy)
    if not dataset.has_episode(episode := int(parts[1])):
        raise DatasetError("The example", f"this dataset has no episode {episode}", "Name one that it lists.")
    if parts[2] is None:
        return dataset.position_of(episode), None
    first, last = int(parts[2]), int(parts[3] or parts[2])
    if last < first:
        raise DatasetError(
            "The example", f"its steps end before they begin ({first}-{last})", "Give the first one first."
        )
    return dataset.position_of(episode), (first, last)


def alike(table: EpisodeTable, like: str, by: str, is_wanted: Array) -> Alike:
    position, span = parsed_example(table.dataset, like, by)
    statistics, indexes = table.snapshot.statistics, table.ranking.indexes()
    episode, length = int(statistics.ids[position]), statistics.lengths[position]
    if span and span[1] >= length:
        cause = f"episode {episode} has no step {span[1]}"
        raise DatasetError("The example", cause, f"Its steps run from 0 to {length - 1:.0f}.")
    first, last = span or (0, 0)

    def usable(pairs: list[tuple[Index, Index]]) -> list[Index]:
        chosen = (moments if span else episodes for moments, episodes in pairs)
        return [index for index in chosen if len(index.rows_of(position, first, last))]

    cameras = [] if by == "motion" else usable(indexes.cameras)
    motion = [] if by == "pictures" else usable(indexes.motion)
    remarks = _remarks(table, position, by, has_pictures=bool(cameras), has_motion=bool(motion))
    if not cameras + motion:
        return Alike(np.empty(0, np.int64), np.empty((0, 2), np.int64) if span else None, np.empty(0), remarks)
    if span and cameras:
        steps = cameras[0].steps(cameras[0].rows_of(position, first, last)).tolist()
        remarks.append(
            f"Only sampled pictures are compared (of the example: {'step' if len(steps) == 1 else 'steps'} "
            f"{short_list(steps, 6)}), so a match may begin or end a little off. Look before you cut."
        )
    positions, spans, likeness = _best(
        matches(cameras + motion, position, first, last, is_wanted), table, position, first, last
    )
    if len(positions) == MOST_MATCHES:
        remarks.append(f"These are the {MOST_MATCHES} best matches.")
    return Alike(positions, spans if span else None, likeness, remarks)


def _best(found: Matches, table: EpisodeTable, example: int, first: int, last: int) -> tuple[Array, Array, Array]:
    """Leaves out the example, poor matches, and whatever overlaps a better one."""
    ends = table.snapshot.statistics.lengths[found.positions].astype(np.int64) - 1
    spans = np.column_stack([found.starts, found.starts + last - first]).clip(0, ends[:, None])
    taken, rows = {example: [(first, last)]}, list[int]()
    for row, (position, (start, end)) in enumerate(zip(found.positions.tolist(), spans.tolist(), strict=True)):
        least = max(LEAST_LIKENESS, SHARE_OF_BEST * found.likeness[rows[0]] if rows else 0)
        if len(rows) == MOST_MATCHES or found.likeness[row] < least:
            break
        if all(end < other[0] or start > other[1] for other in taken.setdefault(position, [])):
            taken[position].append((start, end))
            rows.append(row)
    return found.positions[rows], spans[rows], found.likeness[rows].round(3)


def _remarks(table: EpisodeTable, position: int, by: str, *, has_pictures: bool, has_motion: bool) -> list[str]:
    statistics, ranking, remarks = table.snapshot.statistics, table.ranking, []
    episode, count = int(statistics.ids[position]), len(table)
    if not has_pictures and (by == "pictures" or (by != "motion" and statistics.cameras)):
        is_lacking = ranking.survey.is_sampled[position] or not statistics.cameras
        cause = "has no pictures that can be compared" if is_lacking else "has not had its pictures looked at yet"
        remarks.append(f"Episode {episode} {cause}{', so this goes by motion alone' if has_motion else ''}.")
    elif has_pictures and ranking.sampled < count:
        remarks.append(f"The pictures of {ranking.sampled:,} of {counted(count, 'episode')} have been looked at.")
    if not has_motion and (by == "motion" or (by != "pictures" and not has_pictures)):
        cause = (
            "has no robot poses that can be compared"
            if ranking.survey.is_scanned[position]
            else "has not been scanned yet"
        )
        remarks.append(f"Episode {episode} {cause}.")
    return remarks
