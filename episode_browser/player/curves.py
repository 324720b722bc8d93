"""The user's per-step columns, as signals for the player to plot."""

from ..curation.columns import FRAMES, Joined
from ..loaders.model import Dataset, Episode, Signal


def own_curves(dataset: Dataset, episode: Episode, own: Joined) -> tuple[dict[str, Signal], dict[str, str]]:
    """Returns the curves, and a description of each. One that is named like a field of the dataset is renamed."""
    if not own.step_names or not len(episode) or not episode.is_complete:
        return {}, {}
    taken = {*episode.shown_signals, *(field.name for field in dataset.schema)}
    curves, descriptions = {}, {}
    frames = episode.signals.get(FRAMES)
    for column, values in own.step_values(dataset.position_of(episode.id), len(episode), frames).items():
        name = column
        while name in taken or (name != column and name in own.step_names):
            name = f"my_{name}"
        curves[name], descriptions[name] = Signal(values), f"From {own.step_origins[column]}."
    return curves, descriptions
