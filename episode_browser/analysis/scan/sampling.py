"""Reads the episodes from which a dataset's meanings are inferred, and keeps the result with the measurements."""

from collections.abc import Iterator, Sequence

from ...diagnostics import report_failure
from ...loaders.errors import DatasetError, UnavailableError
from ...loaders.limits import MB
from ...loaders.model import Dataset
from ...loaders.sources import noting_failures
from ..checks import Depth, evenly_spaced
from ..meaning import Excerpt, Meanings, infer_meanings
from .encoding import encode
from .records import MEANINGS, Record, Versions

SAMPLED_EPISODES, FEWEST_SAMPLED = 16, 3
MOST_TRIED = 64  # Others stand in for episodes that cannot be read, as in a partial download.
SAMPLED_BYTES = 100 * MB  # Of large episodes, only as many are read as come to this size.


def meanings_of(dataset: Dataset, excerpts: Sequence[Excerpt]) -> Meanings:
    """A bug in the inference leaves every meaning unknown, so that the checks which need none still run."""
    try:
        return infer_meanings(excerpts, dataset.layout.meanings)
    except Exception as error:  # noqa: BLE001
        return Meanings(episodes=len(excerpts), warnings=(report_failure("Inferring what the numbers mean", error),))


class Sampling:
    """The episodes are evenly spaced, and are those that a scan begins with."""

    def __init__(self, dataset: Dataset, among: Sequence[int] | None = None) -> None:
        """With `among`, it takes only episodes at those positions."""
        self._among = range(len(dataset)) if among is None else among
        self._dataset, self._excerpts = dataset, list[Excerpt]()
        self._files: Versions | None = {}
        self.is_complete = True
        """It is False if an episode could not be reached. The scan says so when it comes to that episode."""

    def read(self) -> Iterator[None]:
        """Yields after each few episodes. Raises UnavailableError if none can be reached."""
        dataset, bytes_read = self._dataset, 0.0
        positions = [self._among[at] for at in evenly_spaced(len(self._among), MOST_TRIED)]
        while positions and (count := min(SAMPLED_EPISODES - len(self._excerpts), FEWEST_SAMPLED)):
            batch, positions = positions[:count], positions[count:]
            for read in dataset.files.each(self._read_one, batch):
                if isinstance(read, DatasetError):
                    failure, self.is_complete = read, False
                    continue
                excerpt, files, size = read
                self._excerpts += [excerpt] if excerpt else []
                self._files = None if self._files is None or files is None else self._files | files
                bytes_read += max(size, (dataset.stored_bytes or 0) / len(dataset))
            if not (self.is_complete or self._excerpts):
                raise failure
            yield
            is_a_game = self._excerpts and not any(excerpt.signals for excerpt in self._excerpts)
            if bytes_read >= SAMPLED_BYTES or is_a_game or not self.is_complete:
                return

    def _read_one(self, position: int) -> tuple[Excerpt | None, Versions | None, int] | DatasetError:
        """Returns the excerpt, its files and its size; or the error, if the episode could not be reached."""
        with noting_failures() as failures:
            try:
                episode, error = self._dataset.try_read(position)
                excerpt = None if error else Excerpt.of(episode)
            except UnavailableError as failure:
                return failure
            except Exception:  # noqa: BLE001 (the scan reports it when it comes to this episode)
                return None, None, 0
        if failures or isinstance(error, UnavailableError):
            return next(filter(None, [*failures, error]))
        return excerpt, episode.files.versions() if episode.files else None, episode.nbytes if excerpt else 0

    def meanings(self) -> Meanings:
        return meanings_of(self._dataset, self._excerpts)

    def result(self, version: str) -> tuple[Meanings, Record]:
        """`version` is the dataset's `metadata_version`."""
        meanings = self.meanings()
        return meanings, Record(MEANINGS, Depth.ROWS, version, "", self._files, encode([meanings]))
