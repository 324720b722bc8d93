"""Run by GR00T's own interpreter, with a file for the samples and the printed command.

The model is a download, so only the data's half of the run is set up, as far as a collated batch.
"""

import sys
from pathlib import Path

import numpy as np
from gr00t.data.dataset.sharded_single_step_dataset import extract_step_data
from gr00t.experiment import experiment
from gr00t.model import MODEL_REGISTRY

from .samples import run_script, save, spread


def take_samples(config) -> None:
    config.validate()
    config.training.start_from_checkpoint = None
    config.model.max_state_dim = config.model.max_action_dim = 132
    pipeline = MODEL_REGISTRY.get(type(config.model))(config, Path.cwd())
    (dataset,) = pipeline._create_dataset(Path.cwd())[0].datasets
    loader, modalities = dataset.episode_loader, dataset.modality_configs
    steps = sorted((episode, row) for shard in dataset.sharded_episodes for episode, rows in shard for row in rows)
    samples, processed = [], []
    for episode, row in (steps[at] for at in spread(len(steps))):
        rows = loader[episode]
        step = extract_step_data(rows, row, modalities, dataset.embodiment_tag)
        sample = {"episode": episode, "row": row, "task": step.text}
        sample |= {"state": np.hstack(list(step.states.values()))[0], "actions": np.hstack(list(step.actions.values()))}
        cameras = loader.modality_meta["video"]
        samples.append(sample | {cameras[key]["original_key"]: frames[0] for key, frames in step.images.items()})
        processed.append(dataset.get_datapoint(rows, row))
    batch = pipeline._create_collator()(processed[:2])["inputs"]
    assert batch["action"].isfinite().all()
    assert batch["state"].isfinite().all()
    save(file, samples, {episode for episode, _ in steps})


if __name__ == "__main__":
    file, *command = sys.argv[1:]
    experiment.run = take_samples
    run_script(command)
