"""The player in a notebook's cell."""

from ..loaders.model import Dataset, Episode
from .widget import EpisodePlayer


def show(shown: Dataset | Episode, step: int = 0, height: int = 680) -> EpisodePlayer:
    """A widget that plays an episode, or a dataset's episodes. Its `step` and `episode` can be read and set."""
    if isinstance(shown, Dataset):
        return EpisodePlayer(shown, shown.episode_ids[0], step, height, has_neighbours=True)
    if not isinstance(shown, Episode) or not isinstance(shown.dataset, Dataset):
        raise TypeError(
            f"show() takes a dataset or one of its episodes, not a {type(shown).__name__}. Call open_dataset() first."
        )
    return EpisodePlayer(shown.dataset, shown.id, step, height, has_neighbours=False)
