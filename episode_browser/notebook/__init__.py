"""The player in a notebook's cell."""

from collections.abc import Mapping
from typing import Any, cast

from numpy.typing import ArrayLike

from ..loaders.model import Dataset, Episode
from ..predictions import GivenPredictions, first_predicted, with_predictions
from .widget import EpisodePlayer


def show(
    shown: Dataset | Episode,
    step: int = 0,
    height: int = 680,
    predictions: GivenPredictions | ArrayLike | Mapping[str, ArrayLike] | None = None,
) -> EpisodePlayer:
    """A widget that plays an episode, or a dataset's episodes. Its `step` and `episode` can be read and set.

    `predictions` are as in `open_dataset`. For one episode, an array may stand in the place of `{episode: array}`.
    """
    if isinstance(shown, Dataset):
        dataset = with_predictions(shown, cast(GivenPredictions | None, predictions))
        first = first_predicted(dataset)
        return EpisodePlayer(
            dataset, dataset.episode_ids[0] if first is None else first, step, height, has_neighbours=True
        )
    if not isinstance(shown, Episode) or not isinstance(shown.dataset, Dataset):
        raise TypeError(
            f"show() takes a dataset or one of its episodes, not a {type(shown).__name__}. Call open_dataset() first."
        )
    dataset = with_predictions(shown.dataset, _for_episode(predictions, shown.id))
    return EpisodePlayer(dataset, shown.id, step, height, has_neighbours=False)


def _for_episode(given: Any, episode_id: int) -> Any:
    """Says which episode each bare array is for."""
    if isinstance(given, Mapping):
        return {key: _for_episode(value, episode_id) if isinstance(key, str) else value for key, value in given.items()}
    return {episode_id: given} if hasattr(given, "__array__") else given
