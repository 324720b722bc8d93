"""Trains LeRobot's policies briefly on an export, runs the manual's script on them, and checks the errors."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from episode_browser import open_dataset
from episode_browser.curation.policies import Policies
from episode_browser.settings import SAMPLE_SOURCE

from .export import EXPORT, WITHOUT_DOWNLOADS
from .figures import Row
from .peers import PROJECT
from .workshop import Workshop

SCRIPT = PROJECT / "docs/save_predictions.py"
RECIPE = {"size": [48, 64], "validation": 0.2}
SMALL_POLICIES = {
    "act": "chunk_size=50 n_action_steps=50 dim_model=64 dim_feedforward=128 n_heads=4 n_encoder_layers=1 "
    "use_vae=false optimizer_lr=1e-3",
    "diffusion": "down_dims=[32,64] num_inference_steps=4 optimizer_lr=1e-3",
}
TRAINING_STEPS = {"act": 300, "diffusion": 2}


def saving_predictions(shop: Workshop, source: str | Path = SAMPLE_SOURCE, keep: Path | None = None) -> Iterator[Row]:
    """Raises if the script fails, or if our errors are not those against the chunks of LeRobot's loader."""
    yield "Policy", "Steps of training", "Horizon", "Error on held-out episodes", "Of repeating the last action"
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        (recipe := folder / "recipe.json").write_text(json.dumps(RECIPE))
        shop.peers.run([*EXPORT, source, export := folder / "export", "--recipe", recipe])
        episodes = json.loads((export / "meta/origin.json").read_text())["episodes"]
        held_out = [each["episode"] for each in episodes if each["split"] != "train"]
        trained_on = [each["episode"] for each in episodes if each["split"] == "train"]
        for kind, steps in TRAINING_STEPS.items():
            checkpoint, saved = _train(shop, kind, export, trained_on, folder / f"{kind}-model"), folder / kind
            python = shop.peers.program("lerobot")
            shop.peers.run([python, SCRIPT, checkpoint, export, saved, *held_out])
            theirs = shop.peers.run([python, "-m", "benchmarks.trials.chunk_errors", export, saved])[1]
            ours = Policies(open_dataset(export, predictions=saved)).current().by_name[kind].as_json()
            np.testing.assert_allclose(ours["error_by_horizon"], json.loads(theirs.splitlines()[-1]), rtol=1e-4)
            assert not ours["warnings"], ours["warnings"]
            yield kind, str(steps), str(ours["horizon"]), f"{ours['error']:.2f}", f"{ours['repeating']['error']:.2f}"


def _train(shop: Workshop, kind: str, export: Path, episodes: list[int], out: Path) -> Path:
    command = [shop.peers.program("lerobot", "lerobot-train"), "--dataset.repo_id=local/data"]
    command += [f"--dataset.root={export}", f"--dataset.episodes={episodes}", f"--output_dir={out}"]
    command += [f"--steps={TRAINING_STEPS[kind]}", "--batch_size=8", "--num_workers=0", *WITHOUT_DOWNLOADS]
    settings = [f"type={kind}", "device=cpu", "push_to_hub=false", *SMALL_POLICIES[kind].split()]
    shop.peers.run([*command, *(f"--policy.{each}" for each in settings)])
    return out / "checkpoints/last/pretrained_model"
