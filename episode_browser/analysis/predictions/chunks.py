"""Fits an array of predictions to an episode's action, or refuses it."""

from dataclasses import dataclass

import numpy as np

from ...formatting import shape_text
from ...loaders import limits
from ...loaders.errors import DatasetError, short_list
from ...loaders.model import Dataset, Episode, Role, Signal
from ...loaders.readers import Array

USUAL_NAMES = ("action", "actions")
OPEN_THE_EXPORT = "If the policy was run on an export, open that export with them."


class MisfitError(DatasetError):
    """The shape suggests that the predictions were made for other data."""


@dataclass(frozen=True, eq=False)
class Chunks:
    """What one policy predicted in one episode. `values[i, h]` is the prediction for the step `steps[i] + h`."""

    signal: str
    columns: list[int]
    """The signal's column for each predicted dimension."""
    steps: Array
    """The steps at which the policy was asked, in order."""
    values: Array
    """Their shape is asked steps × horizon × dimensions. NaN stands for no prediction."""

    @property
    def horizon(self) -> int:
        return int(self.values.shape[1])


def columns_in_usual_order(dataset: Dataset, name: str, signal: Signal) -> list[int]:
    """A policy has one order of dimensions, the dataset's. An episode may store the same names in another."""
    usual = next((field.labels for field in dataset.schema if field.name == name), None) or []
    own = signal.names or []
    is_same_set = sorted(usual) == sorted(own) and len(set(own)) == signal.width
    return list(map(own.index, usual)) if is_same_set else list(range(signal.width))


def fitted(array: Array, file: str, dataset: Dataset, episode: Episode) -> Chunks:
    """Raises DatasetError."""
    values = array.reshape(len(array), 1, -1) if array.ndim <= 2 else array
    name = _predicted_action(array.shape, values.shape[-1], file, episode)
    signal = episode.signals[name]
    if values.ndim != 3 or (len(values), values.shape[2]) != (len(episode), signal.width):
        wanted = f"{len(episode)} steps × horizon × {signal.width} dimensions"
        recorded = f"{name} in episode {episode.id} is {len(episode)} × {signal.width}"
        cause = f"its shape is {shape_text(array.shape)}, but {recorded}"
        raise MisfitError(file, cause, f"Save {wanted}, with NaN where the policy was not asked. {OPEN_THE_EXPORT}")
    limits.HORIZON.check(values.shape[1], file, "the horizon")
    if (is_infinite := np.isinf(values).any(axis=(1, 2))).any():
        cause = f"the prediction at step {is_infinite.argmax()} of episode {episode.id} is infinite"
        raise DatasetError(file, cause, "Check the policy. Write NaN where it was not asked.")
    steps = np.flatnonzero(~np.isnan(values).all(axis=(1, 2)))
    if not len(steps):
        raise DatasetError(file, f"every prediction for episode {episode.id} is NaN", "Check the policy's output.")
    return Chunks(name, columns_in_usual_order(dataset, name, signal), steps, values[steps])


def _predicted_action(shape: tuple[int, ...], width: int, file: str, episode: Episode) -> str:
    """Trainers take the field named `action`. Without one, it is the only action, or the only one of that width."""
    actions = {name: signal.width for name, signal in episode.signals.items() if signal.role is Role.ACTION}
    usual = [name for name in actions if name in USUAL_NAMES]
    for names in usual, list(actions), [name for name in actions if actions[name] == width]:
        if len(names) == 1:
            return names[0]
    if not actions:
        raise MisfitError(file, f"episode {episode.id} has no action", "Give a field the role of action in the layout.")
    listed = short_list([f"{name} ({len(episode)} × {own})" for name, own in actions.items()], 6)
    cause = f"its shape is {shape_text(shape)}, which singles out none of the actions of episode {episode.id}: {listed}"
    raise MisfitError(file, cause, f"{OPEN_THE_EXPORT} Else give all but one another role in the layout.")
