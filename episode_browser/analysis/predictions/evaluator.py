"""Reads a dataset's predictions, and remembers what has been measured of them until their files change."""

import threading
from collections.abc import Callable
from functools import cache, cached_property, partial

from ...jobs import Job
from ...loaders.errors import DatasetError, counted, result_or_damage, short_list
from ...loaders.model import Dataset, Episode
from ...loaders.readers import PredictionFiles, Predictions
from ..checks import evenly_spaced
from .chunks import OPEN_THE_EXPORT, Chunks, MisfitError, fitted
from .errors import EpisodeErrors, errors_of
from .spread import Spread, spread_of
from .summary import Summary

TRIED_FILES = 8


class Evaluator:
    """It is for one policy, and for one version of its files."""

    def __init__(self, dataset: Dataset, predictions: Predictions, spread: Callable[[str, int], Spread]) -> None:
        self.name, self.predictions, self.files = predictions.name, predictions, PredictionFiles(predictions)
        self._dataset, self._spread = dataset, spread

    def of_episode(self, episode: Episode) -> EpisodeErrors | None:
        """Returns None if the episode has no file. Raises DatasetError if its file, or the whole folder, is refused."""
        chunks = self._chunks(episode)
        self._refuse_other_data()
        if chunks is None:
            return None
        signal = episode.signals[chunks.signal]
        return errors_of(chunks, signal, self._spread(chunks.signal, signal.width))

    def summary(self, job: Job | None = None) -> Summary:
        """A file that is refused is listed in the result. Raises DatasetError if that leaves none."""
        job, episodes = job or Job("evaluation"), self._episodes
        self._refuse_other_data()
        summary, refused = None, []
        job.begin(f"Comparing {self.name} with the actions", len(episodes))

        def add(episode_id: int) -> None:
            nonlocal summary
            if self.files.path_of(episode_id) and (errors := self.of_episode(self._dataset.episode(episode_id))):
                summary = summary or Summary.like(self.name, errors)
                summary.add(episode_id, errors)

        for episode_id in episodes:
            if error := result_or_damage(partial(add, episode_id)):
                refused.append(error)
            job.advance()
        if summary is None:
            nothing = DatasetError(self.predictions.location, "no episode has a file here", "Check the address.")
            raise refused[0] if refused else nothing
        summary.refused, summary.strays = refused, sorted(set(self.files.listed or ()) - set(episodes))
        return summary

    @cached_property
    def _episodes(self) -> list[int]:
        """Returns those that may have a file."""
        listed = self.files.listed
        return self._dataset.episode_ids if listed is None else list(filter(self._dataset.has_episode, listed))

    def _chunks(self, episode: Episode) -> Chunks | None:
        path = self.files.path_of(episode.id)
        return fitted(self.files.read(path), self.files.label(path), self._dataset, episode) if path else None

    def _refuse_other_data(self) -> None:
        """It raises a new error each time, since one that is kept would gather the frames of every traceback."""
        if objection := self._objection:
            raise DatasetError(objection.file, objection.cause, objection.remedy)

    @cached_property
    def _objection(self) -> DatasetError | None:
        """If most files are for other episodes, one that happens to have the right length is for another too."""
        episodes = self._episodes
        if not episodes:
            numbers = short_list(list(self.files.listed or ()), 4)
            cause = f"the dataset has none of the episodes that its files are for ({numbers})"
            return DatasetError(self.files.label(""), cause, OPEN_THE_EXPORT)

        def read(episode_id: int) -> Chunks | None:
            return self._chunks(self._dataset.episode(episode_id)) if self.files.path_of(episode_id) else None

        chosen = (episodes[at] for at in sorted(evenly_spaced(len(episodes), TRIED_FILES)))
        misfits, tried = [], 0
        for episode_id in chosen:
            result = result_or_damage(partial(read, episode_id))
            tried += isinstance(result, Chunks | MisfitError)
            if isinstance(result, MisfitError):
                misfits.append(result)
        if 2 * len(misfits) <= tried:
            return None
        first = misfits[0]
        others = f"{len(misfits)} of {counted(tried, 'file')} that were tried do not fit, so none is used. "
        return DatasetError(first.file, first.cause, (others if tried > 1 else "") + first.remedy)


class Evaluators:
    """It has one for each of a dataset's policies, and is safe across threads."""

    def __init__(self, dataset: Dataset) -> None:
        self._new = partial(Evaluator, dataset, spread=cache(partial(spread_of, dataset)))
        self._current = tuple(map(self._new, dataset.predictions))
        self._lock = threading.Lock()

    def current(self) -> tuple[Evaluator, ...]:
        """Replaces those whose files have changed."""
        with self._lock:
            self._current = tuple(
                self._new(each.predictions) if each.files.changed() else each for each in self._current
            )
            return self._current
