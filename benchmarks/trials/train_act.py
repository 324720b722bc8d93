"""Run by lerobot's own interpreter, with a file for the samples and the printed command."""

import sys

import torch
from lerobot.policies.act.modeling_act import ACTPolicy
from lerobot.scripts import lerobot_train
from lerobot.utils import sample_weighting

from .samples import run_script, save, spread, spy_on

found = {}


def as_picture(tensor: torch.Tensor):
    """Videos come as bytes, and images as fractions."""
    return (tensor * 255 if tensor.is_floating_point() else tensor).permute(1, 2, 0).numpy()


def take_samples(datasets, _config) -> None:
    training, held_out = datasets
    found["episodes"] = training.episodes or range(training.num_episodes)
    found["evaluated"] = held_out.episodes if held_out else []
    found["samples"] = [
        {
            "episode": item["episode_index"],
            "row": item["frame_index"],
            "state": item["observation.state"].numpy(),
            "actions": item["action"].numpy(),
            "task": item["task"],
            **{name: as_picture(item[name]) for name in training.meta.camera_keys},
        }
        for item in map(training.__getitem__, spread(len(training)))
    ]


def take_weights(weighter, *_, **__) -> None:
    found["weights"] = weighter.compute_batch_weights({"index": sorted(weighter.episode_lookup)})[0].numpy()


def compare_losses(_result, _tracker, policy, batch, *_, **__) -> None:
    """A weighted ACT must have the usual loss where all weights are one."""
    if "weights" in found:
        losses = []
        for reduction in "mean", "none":
            torch.manual_seed(0)
            losses.append(ACTPolicy.forward(policy, batch, reduction)[0])
        assert losses[1].shape == batch["index"].shape
        torch.testing.assert_close(losses[1].mean(), losses[0], rtol=1e-4, atol=0)


if __name__ == "__main__":
    file, *command = sys.argv[1:]
    spy_on(lerobot_train, "make_train_eval_datasets", take_samples)
    spy_on(lerobot_train, "update_policy", compare_losses)
    spy_on(sample_weighting, "make_sample_weighter", take_weights)
    run_script(command)
    save(file, **found)
