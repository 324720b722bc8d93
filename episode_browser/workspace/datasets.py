"""The datasets and episodes that this server has open, shared by all viewers."""

import hashlib
import sys
import threading
import time
from dataclasses import dataclass
from weakref import WeakValueDictionary

from .links import Address
from .loaders import MB, ByteCache, Dataset, DatasetError, Episode, UnavailableError
from .opening import open_under
from .settings import LAUNCH

BYTES_PER_LISTED_EPISODE = 600
WATCHING_S = 0.5
_WATCHED_AT = [-WATCHING_S]


@dataclass(frozen=True, eq=False)
class OpenEpisode:
    token: str
    """Names this episode, at these versions of its files, in the player's requests. The same after a restart."""
    episode: Episode
    error: DatasetError | None = None
    """Why its rows are missing, if they are."""

    @property
    def has_arrived(self) -> bool:
        """False if it looks as it does only because a server failed, or a file changed under it."""
        return self.episode.is_complete and not isinstance(self.error, UnavailableError)

    @property
    def as_read(self) -> Episode | None:
        """The episode, if reading it again would give no more."""
        return self.episode if self.error is None and self.has_arrived else None


def _episode_bytes(opened: OpenEpisode) -> int:
    episode = opened.episode
    columns = [*episode.texts.values(), *episode.extras.values(), *episode.cameras.values()]
    held = episode.held_bytes + sum(getattr(column, "nbytes", 64 * len(episode)) for column in columns)
    return held + sum(signal.values.nbytes for signal in episode.signals.values()) + MB


_DATASETS: ByteCache[Dataset] = ByteCache(512 * MB, lambda dataset: MB + BYTES_PER_LISTED_EPISODE * len(dataset))
_EPISODES: ByteCache[OpenEpisode] = ByteCache(384 * MB, _episode_bytes)
_ORIGINS: ByteCache[tuple[Address, int | None]] = ByteCache(
    16 * MB, lambda origin: 400 + sys.getsizeof(origin[0].source)
)
_LAST_TOKENS: ByteCache[str] = ByteCache(4 * MB, lambda _: 600)
_OPENING: WeakValueDictionary[Address, threading.Lock] = WeakValueDictionary()


def dataset_at(address: Address) -> Dataset:
    """The dataset as it is now: one whose metadata has changed is opened anew."""
    with _OPENING.setdefault(address, threading.Lock()):  # viewers of one link share the work
        dataset = _DATASETS.get(address)
        if dataset is None or dataset.files.changed():
            dataset = open_under(LAUNCH.policy, address)
            known = _DATASETS.get(Address.of(dataset))  # by another spelling, and perhaps being scanned
            dataset = _DATASETS.put(Address.of(dataset), known if known and not known.files.changed() else dataset)
            # A relative path or a branch may lead elsewhere next time.
            if (address.source, address.revision) == (dataset.location, dataset.revision):
                _DATASETS.put(address, dataset)
    return dataset


def open_episode(address: Address, dataset: Dataset, episode_id: int) -> OpenEpisode:
    """Read an episode for the player. One that is broken comes back with its error and whatever is left of it."""
    position, key = dataset.position_of(episode_id), (address, episode_id, dataset.files.fingerprint())
    known = _EPISODES.get(_LAST_TOKENS.get(key))
    if known and known.episode.files and not known.episode.files.changed():
        _ORIGINS.put(known.token, (address, episode_id))
        return known
    episode, error = dataset.salvage(position)
    versions = (
        dataset.files.fingerprint(),
        episode.files and episode.files.fingerprint(),
        str(error),
        episode.is_complete,
    )
    token = hashlib.sha256(ascii((address, episode_id, versions)).encode()).hexdigest()[:32]
    _ORIGINS.put(token, (address, episode_id))
    if error is None and episode.is_complete:
        _LAST_TOKENS.put(key, token)
    return _EPISODES.put(token, OpenEpisode(token, episode, error))


def dataset_token(address: Address) -> str:
    """Names a dataset that a page has opened, in that page's requests."""
    token = hashlib.sha256(ascii(address).encode()).hexdigest()[:32]
    _ORIGINS.put(token, (address, None))
    return token


def origin_of(token: str) -> tuple[Address, int | None] | None:
    """The dataset that a token was given for, and the episode, if it was one's."""
    return _ORIGINS.get(token)


def note_watching() -> None:
    _WATCHED_AT[0] = time.monotonic()


def is_being_watched() -> bool:
    """Whether frames have just been sent, so that background work should leave the processor to the next."""
    return time.monotonic() - _WATCHED_AT[0] < WATCHING_S


def as_it_was(token: str) -> Episode | None:
    """The episode that a page was shown, if it is still in memory, whatever has happened to its files."""
    opened = _EPISODES.get(token)
    return opened.episode if opened else None


def episode_for(token: str) -> Episode | None:
    """The episode that a page has opened under `token`; None if none has, or if its files have changed since."""
    opened = _EPISODES.get(token)
    address, episode_id = origin_of(token) or (None, None)
    if opened is None and address and episode_id is not None:
        opened = open_episode(address, dataset_at(address), episode_id)
    return opened.episode if opened and opened.token == token else None
