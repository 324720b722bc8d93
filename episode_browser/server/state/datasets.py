"""The datasets and episodes that a server has open, shared by all viewers."""

import hashlib
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from ...layouts import as_remembered
from ...links import Address, episode_in
from ...loaders.errors import DatasetError, UnavailableError
from ...loaders.limits import MB
from ...loaders.model import Dataset, Episode, Signal
from ...loaders.sources import MEMORY_SCHEME, ByteCache, OnePerKey, Policy, current_activity, linked_moment
from ...opening import open_under
from ...predictions import first_predicted

BYTES_PER_LISTED_EPISODE = 600
WITH_CURVES = "-"
"""In a token, this is followed by a hash of the user's curves, so that a player gets those that it was told of."""


@dataclass(frozen=True, eq=False)
class OpenEpisode:
    token: str
    """It names this episode, at these versions of its files, in the player's requests. It survives a restart."""
    episode: Episode
    error: DatasetError | None = None
    """It says why the episode's rows are missing, if they are."""

    @property
    def has_arrived(self) -> bool:
        """It is false if parts are missing only because a server failed, or a file changed during the read."""
        return self.episode.is_complete and not isinstance(self.error, UnavailableError)

    @property
    def as_read(self) -> Episode | None:
        """It is the episode, or None if reading it again might give more."""
        return self.episode if self.error is None and self.has_arrived else None


def _episode_bytes(opened: OpenEpisode) -> int:
    episode = opened.episode
    columns = [*episode.texts.values(), *episode.extras.values(), *episode.cameras.values()]
    held = episode.held_bytes + sum(getattr(column, "nbytes", 64 * len(episode)) for column in columns)
    return held + sum(signal.values.nbytes for signal in episode.signals.values()) + MB


def _token(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def linked_episode(dataset: Dataset, query: Mapping[str, str]) -> int:
    """Returns the episode that a link names, else the first with predictions, else the first. Raises DatasetError."""
    try:
        asked = episode_in(query)
    except ValueError:
        cause = f"{query['episode'][:40]!r} is not a number"
        raise DatasetError("The link's episode", cause, f"The first is {dataset.episode_ids[0]}.") from None
    asked = linked_moment(query["source"])[0] if asked is None else asked
    asked = first_predicted(dataset) if asked is None else asked
    return dataset.episode_ids[0 if asked is None else dataset.position_of(asked)]


class OpenDatasets:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._datasets = ByteCache[Dataset]("open datasets", lambda each: MB + BYTES_PER_LISTED_EPISODE * len(each))
        self._episodes = ByteCache[OpenEpisode]("open episodes", _episode_bytes)
        self._origins = ByteCache[tuple[Address, int | None]](
            "what tokens name", lambda origin: 400 + sys.getsizeof(origin[0].source)
        )
        self._last_tokens = ByteCache[str]("tokens of episodes", lambda _: 600)
        self._curves = ByteCache[Mapping[str, Signal]](
            "curves of open episodes", lambda curves: sum(600 + each.values.nbytes for each in curves.values())
        )
        self._opening = OnePerKey(threading.Lock)
        self._in_memory = WeakValueDictionary[Address, Dataset]()

    def at(self, address: Address) -> Dataset:
        """Returns the dataset as it is now. It is opened again if its metadata has changed."""
        if (held := self._in_memory.get(address)) is not None:
            return held
        with self._opening[address]:  # viewers of one link share the work
            dataset = self._datasets.get(address)
            if dataset is None or dataset.files.changed():
                dataset = open_under(self._policy, address)
                current_activity().raise_if_missed()
                dataset = self.add(dataset)
                # A relative path or a branch may lead elsewhere next time.
                if (address.source, address.revision) == (dataset.location, dataset.revision):
                    self._datasets.put(address, dataset)
        return dataset

    def expect(self, address: Address, episode_id: int) -> None:
        """Has the dataset opened again if it lacks the episode. A new file in a remote folder shows in no other way."""
        if (dataset := self._datasets.get(address)) and not dataset.has_episode(episode_id):
            dataset.files.note_change()

    def as_remembered(self, address: Address) -> Dataset:
        """Applies the layout that was last chosen, if the address has none because it was typed or picked."""
        return (
            self.at(address)
            if address.layout
            else as_remembered(lambda layout: self.at(replace(address, layout=layout.text)))
        )

    def as_linked(self, address: Address, query: Mapping[str, str]) -> Dataset:
        """A link to an episode was copied, and must show what its sender saw, whatever has been chosen since."""
        return self.at(address) if {"episode", "episodes"} & query.keys() else self.as_remembered(address)

    def add(self, dataset: Dataset) -> Dataset:
        """Returns the one to use: it may be open already by another spelling, and perhaps being scanned."""
        address = Address.of(dataset)
        has_arrays = any(each.location.startswith(MEMORY_SCHEME) for each in dataset.predictions)
        if dataset.is_in_memory or has_arrays:  # it could not be opened again
            return self._in_memory.setdefault(address, dataset)
        known = self._datasets.get(address)
        return self._datasets.put(address, known if known and not known.files.changed() else dataset)

    def open_episode(self, address: Address, dataset: Dataset, episode_id: int, *, wait: bool = False) -> OpenEpisode:
        """Reads an episode for the player. One that is broken comes back with its error and whatever is left of it.

        Unless `wait`, so does one whose signals take long to read: it has only its cameras, until someone reads them.
        """
        position, key = dataset.position_of(episode_id), (address, episode_id, dataset.files.fingerprint())
        known = self._episodes.get(self._last_tokens.get(key))
        if known and known.episode.files and not known.episode.files.changed():
            self._origins.put(known.token, (address, episode_id))
            return known
        episode, error = dataset.try_read(position)
        if episode.share_read and wait:
            len(episode.signals)
            episode, error = dataset.try_read(position)
        if episode.share_read and not wait:
            episode = episode.cameras_only()
        current_activity().raise_if_missed()
        token = _token(key, episode.files and episode.files.fingerprint(), str(error), episode.is_complete)
        self._origins.put(token, (address, episode_id))
        if error is None and episode.is_complete:
            self._last_tokens.put(key, token)
        return self._episodes.put(token, OpenEpisode(token, episode, error))

    def with_curves(self, opened: OpenEpisode, curves: Mapping[str, Signal]) -> OpenEpisode:
        """Returns the episode with the user's curves, under a token of its own."""
        if not curves:
            return opened
        name = _token([(name, hashlib.sha256(each.values.tobytes()).hexdigest()) for name, each in curves.items()])
        self._curves.put(name, curves)
        return replace(opened, token=opened.token + WITH_CURVES + name, episode=opened.episode.with_curves(curves))

    def as_named(self, opened: OpenEpisode, token: str) -> OpenEpisode | None:
        """Returns the episode with any curves that the token names, or None if the token names something else."""
        if token == opened.token:
            return opened
        plain, _, name = token.partition(WITH_CURVES)
        curves = self._curves.get(name) if plain == opened.token else None
        return replace(opened, token=token, episode=opened.episode.with_curves(curves)) if curves else None

    def token_for(self, address: Address) -> str:
        """Returns the name by which a page's requests refer to the dataset."""
        token = _token(address)
        self._origins.put(token, (address, None))
        return token

    def origin_of(self, token: str) -> tuple[Address, int | None] | None:
        """Returns the dataset that a token names, and its episode if it names one."""
        return self._origins.get(token.partition(WITH_CURVES)[0])

    def episode_for(self, token: str) -> Episode | None:
        """Returns None if no page has opened an episode under `token`, or if its files have changed since."""
        opened = self._episodes.get(token.partition(WITH_CURVES)[0])
        address, episode_id = self.origin_of(token) or (None, None)
        if opened is None and address and episode_id is not None:
            opened = self.open_episode(address, self.at(address), episode_id)
        named = opened and self.as_named(opened, token)
        return named.episode if named else None
