"""What the list of episodes says of each, besides its length, its tasks and where its parts lie."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from ...errors import DatasetError
from ...model.metadata import MOST_KEYS, brief_metadata
from .info import Info
from .listing import Listing
from .rows import listed_file, own_file

USUAL_KEYS = (
    "episode_index",
    "length",
    "tasks",
    "task",
    "task_index",
    "dataset_from_index",
    "dataset_to_index",
    "stats",
)
USUAL_GROUPS = ("data/", "videos/", "meta/episodes/", "stats/")
DATA_FILE = ("data/chunk_index", "data/file_index")


def data_files(info: Info, listing: Listing, episode_ids: Sequence[int]) -> list[str | None]:
    template, files = info.data_path, list[str | None]([None] * len(episode_ids))

    @cache
    def path(episode: int, chunk: int, file: int) -> str:
        return template.fill(episode=episode, chunk=chunk, file=file)

    entries = listing.entries(episode_ids, DATA_FILE.__contains__)
    with suppress(DatasetError):  # A broken template is reported when an episode is opened.
        for position, (episode, entry) in enumerate(zip(episode_ids, entries, strict=True)):
            place = listed_file(entry, "data")
            if place or template.per_episode or info.major == 2:
                files[position] = path(episode if template.per_episode else 0, *(place or own_file(info, episode)))
    return files


def own_metadata(listing: Listing, episode_ids: Sequence[int]) -> dict[str, Any]:
    columns: dict[str, Any] = defaultdict(lambda: np.full(len(episode_ids), None))
    entries = listing.entries(episode_ids, lambda key: key not in USUAL_KEYS and not key.startswith(USUAL_GROUPS))
    for position, entry in enumerate(entries):
        for name, value in brief_metadata(entry).items() if entry else ():
            if name in columns or len(columns) < MOST_KEYS:
                columns[name][position] = value
    return dict(columns)
