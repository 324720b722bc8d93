"""Reads a few columns of many episodes, a data file at a time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...errors import suppress_damage
from ...limits import MB
from ...model.signals import Signal
from ...model.steps import StepBlock
from ...readers.steps import Array
from ...readers.tables.columns import numbers
from ...readers.tables.parquet import ParquetFile
from ...sources import Source
from .metadata import Metadata
from .rows import own_file

KEYS = ("episode_index", "frame_index")
LARGEST_READ = 512 * MB


def read_steps(
    source: Source, metadata: Metadata, positions: Mapping[int, int], fields: Sequence[str]
) -> Iterator[StepBlock]:
    """`positions` maps episode numbers to positions. Whatever is irregular is left to the reader of one episode."""
    for path, episodes in _by_file(metadata, positions).items():
        block = None
        with suppress_damage():
            block = _block(ParquetFile(source, path), metadata, {each: positions[each] for each in episodes}, fields)
        if block:
            yield block


def _by_file(metadata: Metadata, wanted: Mapping[int, int]) -> dict[str, list[int]]:
    info, listing = metadata.info, metadata.listing
    places = defaultdict[tuple[int, int], list[int]](list)
    if info.major == 2:
        places.update({own_file(info, episode): [episode] for episode in wanted})
    elif not info.data_path.per_episode:
        listed = np.column_stack(list(map(listing.column, ("episode_index", "data/chunk_index", "data/file_index"))))
        listed = listed[np.sort(np.unique(listed[:, 0], return_index=True)[1])]  # The first entry of each counts.
        for episode, chunk, file in listed[(listed >= 0).all(axis=1)].astype(np.int64).tolist():
            if episode in wanted:
                places[chunk, file].append(episode)
    return {
        info.data_path.fill(episode=episodes[0], chunk=chunk, file=file): episodes
        for (chunk, file), episodes in places.items()
    }


def _block(
    file: ParquetFile, metadata: Metadata, positions: Mapping[int, int], fields: Sequence[str]
) -> StepBlock | None:
    names = list(dict.fromkeys([*KEYS, *fields]))
    table = file.read_whole(names, LARGEST_READ) if len(file) and set(names) <= set(file.schema.names) else None
    if table is None:
        return None
    columns = {name: values for name in names if (values := numbers(table[name])) is not None}
    if len(columns) < len(names) or any(columns[name].size != len(table) for name in KEYS):
        return None
    episodes, lengths, is_taken = _runs(columns["episode_index"].ravel(), columns["frame_index"].ravel())
    is_taken &= np.array([episode in positions for episode in episodes.tolist()])
    rows = slice(None) if is_taken.all() else np.repeat(is_taken, lengths)
    signals = {}
    for name in fields:
        feature = metadata.info.features.get(name)
        labels = feature.names if feature and len(feature.names or ()) == columns[name][0].size else None
        signals[name] = Signal(columns[name][rows], names=labels)
    taken = np.array([positions[episode] for episode in episodes[is_taken].tolist()], np.int64)
    return StepBlock(taken, lengths[is_taken], signals)


def _runs(episodes: Array, frames: Array) -> tuple[Array, Array, Array]:
    """Returns each run's episode and length, and whether it is the episode's only run, with its frames in order."""
    starts = np.flatnonzero(np.concatenate([[True], episodes[1:] != episodes[:-1]]))
    follows = np.concatenate([[True], frames[1:] == frames[:-1] + 1])
    follows[starts] = frames[starts] == 0
    _, which, counts = np.unique(episodes[starts], return_inverse=True, return_counts=True)
    is_regular = np.logical_and.reduceat(follows, starts) & (counts[which] == 1)
    return episodes[starts], np.diff(starts, append=len(episodes)), is_regular
