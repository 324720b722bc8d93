"""Fills each sample's folder. Every command imports this, so the simulator and pandas are imported only when needed."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..loaders.readers import prediction_file_name

if TYPE_CHECKING:
    from .policy import Checkpoint

CHECKPOINTS = {"early": 100, "intermediate": 200, "late": 4000}
"""Each is the policy after so many updates of one training. Pages list them by name, which is this order too."""


def write_demonstrations(root: Path) -> None:
    from .simulation import EPISODES, demonstrate
    from .writer import write_dataset

    write_dataset(root, [demonstrate(episode) for episode in range(EPISODES)])


def write_predictions(root: Path) -> None:
    """Writes a folder for each checkpoint, which is asked at every step of every demonstration."""
    from .policy import observations_of
    from .simulation import EPISODES, demonstrate

    observed = [observations_of(demonstrate(episode)) for episode in range(EPISODES)]
    for name, checkpoint in _checkpoints().items():
        (root / name).mkdir(parents=True)
        for episode, observations in enumerate(observed):
            np.save(root / name / prediction_file_name(episode), checkpoint.predict(observations))


def write_rollouts(root: Path) -> None:
    from .rollouts import NEW_PLACES, TRIALS, roll_out
    from .writer import write_dataset

    recordings, labels = [], []
    for name, checkpoint in _checkpoints().items():
        for trial in range(TRIALS):
            recordings.append(roll_out(checkpoint, trial))
            labels.append({"checkpoint": name, "trial": trial, "cube_place": "new" if trial in NEW_PLACES else "usual"})
    write_dataset(root, recordings, labels)


def _checkpoints() -> "dict[str, Checkpoint]":
    from .policy import train

    names = {updates: name for name, updates in CHECKPOINTS.items()}
    return {names[updates]: checkpoint for updates, checkpoint in enumerate(train()) if updates in names}
