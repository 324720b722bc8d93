"""Runs each preset's printed command, and compares what the trainer's own loader gives with the source.

openpi and GR00T are tried if OPENPI_CHECKOUT and GROOT_CHECKOUT name checkouts that have their `.venv`.
"""

import json
import os
import shlex
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image, ImageOps

from episode_browser import open_dataset
from episode_browser.settings import SAMPLE_SOURCE
from loaders.model import Episode
from loaders.readers import Array

from .export import EXPORT, TRAINING_BRIEFLY, WITHOUT_DOWNLOADS
from .figures import Row
from .workshop import Workshop

CHECKOUTS = {"openpi": "OPENPI_CHECKOUT", "gr00t": "GROOT_CHECKOUT"}
REACHED = {"act": "Two steps of training", "openpi": "Statistics, and a first batch", "gr00t": "A first batch"}
MOST_PICTURE_ERROR = 6  # The mean over a picture, of 255. Encoding loses less, and another frame must be further off.


def presets(shop: Workshop) -> Iterator[Row]:
    """Raises if a trainer fails, gets a wrong value or frame, or would train on a held-out episode."""
    yield "Trainer", "Source", "Recipe", "Episodes trained on", "The command ran as far as"
    sources = {"LeRobot": SAMPLE_SOURCE, "HDF5": shop.made("demonstrations", _write_demonstrations) / "demo.hdf5"}
    for trainer in REACHED:
        if trainer in CHECKOUTS and CHECKOUTS[trainer] not in os.environ:
            yield trainer, "", "", "", f"Not run, since {CHECKOUTS[trainer]} is not set"
            continue
        for title, source in sources.items():
            plain = {"trainer": trainer, "task": "Stack the cubes"}
            reshaped = plain | _reshaping(source) | ({"scores": {"long": "steps"}} if trainer == "act" else {})
            for name, recipe in ("As it is", plain), ("Reshaped, a share held out", reshaped):
                yield trainer, title, name, try_preset(shop, source, recipe), REACHED[trainer]


def _write_demonstrations(folder: Path) -> None:
    """Its cameras differ in their proportions, and its numbers are in double precision."""
    folder.mkdir()
    with h5py.File(folder / "demo.hdf5", "w") as file:
        file.create_group("data").attrs["env_args"] = json.dumps({"env_kwargs": {"control_freq": 20}})
        for number, episode in enumerate(list(open_dataset(SAMPLE_SOURCE))[:5]):
            group, camera = file.create_group(f"data/demo_{number}"), next(iter(episode.cameras.values()))
            group["actions"] = episode.signals["action"].values.astype(np.float64)
            group["obs/joint_pos"] = episode.signals["observation.state"].values.astype(np.float64)
            for name, size in ("agentview", (128, 96)), ("wrist", (64, 64)):
                group[f"obs/{name}_image"] = [np.asarray(Image.fromarray(frame).resize(size)) for frame in camera]


def _reshaping(source: str | Path) -> dict[str, Any]:
    dataset = open_dataset(source)
    action, state = ("action", "observation.state") if source == SAMPLE_SOURCE else ("actions", "obs/joint_pos")
    fields = {"action": [f"{action}[{at}]" for at in (2, 0, 1)], "observation.state": [f"{state}[1]", f"{state}[0]"]}
    fields |= {f"observation.images.view{at}": [name] for at, name in enumerate(dataset[0].cameras)}
    return {"fields": fields, "rate": dataset.fps / 2, "size": [96, 96], "validation": 0.25}


def try_preset(shop: Workshop, source: str | Path, recipe: Mapping[str, Any]) -> str:
    """Returns how many episodes are trained on. A rate must divide the source's, and sum no dimension."""
    with tempfile.TemporaryDirectory() as scratch:
        out, file = Path(scratch, "it's out: #1"), Path(scratch, "recipe.json")
        file.write_text(json.dumps(recipe))
        said = shop.peers.run([*EXPORT, source, out, "--recipe", file])[1].splitlines()
        printed = said[1 + next(at for at, line in enumerate(said) if line.startswith("Train on it"))]
        python, *words = _runnable(shop, recipe["trainer"], shlex.split(printed))
        trial = ["-B", "-m", f"benchmarks.trials.train_{recipe['trainer']}", samples := Path(scratch, "samples.npz")]
        shop.peers.run(["env", "-C", scratch, "NO_ALBUMENTATIONS_UPDATE=1", python, *trial, *words])
        origin, got = json.loads((out / "meta/origin.json").read_text()), dict(np.load(samples))
        for name in list(recipe.get("scores", {}))[:1]:
            sign = -1 if recipe["scores"][name].startswith("-") else 1
            _compare_weights(got["weights"], pq.read_table(out / f"scores/{name}.parquet"), sign)
    training = [each["episode"] for each in origin["episodes"] if each["split"] == "train"]
    assert got["trained_on"].tolist() == training, f"It trains on the episodes {got['trained_on']}."
    _compare(got, source, origin, recipe)
    return f"{len(training)} of {len(origin['episodes'])}"


def _runnable(shop: Workshop, trainer: str, words: list[str]) -> list[object]:
    """Returns the trainer's interpreter, and the printed words that follow it."""
    if trainer == "act":
        script = words[1:] if words[0] == "python" else [shop.peers.program("lerobot", words[0]), *words[1:]]
        return [shop.peers.program("lerobot"), *script, *TRAINING_BRIEFLY, *WITHOUT_DOWNLOADS]
    checkout = Path(os.environ[CHECKOUTS[trainer]]).absolute()
    own = (checkout / word if word.endswith(".py") and word[0] != "-" else word for word in words)
    return [checkout / ".venv/bin/python", *(word for word in own if word not in ("uv", "run", "python", "-B"))]


def _compare(got: Mapping[str, Array], source: str | Path, origin: Any, recipe: Mapping[str, Any]) -> None:
    dataset, fields = open_dataset(source), recipe.get("fields") or origin["recipe"]["fields"]
    stride = round(dataset.fps / recipe["rate"]) if "rate" in recipe else 1
    for at, (number, row) in enumerate(zip(got["episode"], got["row"], strict=True)):
        entry = origin["episodes"][number]
        episode, steps = dataset.episode(entry["source_episode"]), np.arange(entry["first"], entry["last"] + 1, stride)
        chunk = steps[np.minimum(row + np.arange(got["actions"].shape[1]), len(steps) - 1)]
        np.testing.assert_allclose(got["actions"][at], _selected(episode, fields["action"])[chunk], rtol=1e-6)
        np.testing.assert_allclose(got["state"][at], _selected(episode, fields["observation.state"])[chunk[0]], 1e-6)
        task = episode.texts[episode.task_text][chunk[0]] if episode.task_text else episode.task
        assert got["task"][at] == (task or recipe.get("task"))
        for name in (name for name in fields if name.startswith("observation.images.")):
            camera, picture = episode.cameras[np.ravel(fields[name])[0]], got[name][at]
            near = steps[max(row - 2, 0) : row + 3].tolist()
            errors = {step: _difference(camera[step], picture) for step in near}
            assert errors[chunk[0]] <= min(MOST_PICTURE_ERROR, min(errors.values()) + 0.1), (name, chunk[0], errors)


def _compare_weights(weights: Array, table: pa.Table, sign: int) -> None:
    """But for each episode's last row, LeRobot's weights must follow the scores and nothing else."""
    scores, frames = (table[name].to_numpy()[: len(weights)] for name in ("score", "frame_index"))
    is_known = np.append(frames[1:] > 0, 0).astype(bool) & ~np.isnan(scores)
    scores, weights = sign * scores[is_known], weights[is_known]
    order = np.argsort(scores)
    rises, is_better = np.diff(weights[order]), np.diff(scores[order]) > 0
    assert rises.min() > -1e-3, "A better score has less weight."
    assert np.abs(rises[~is_better]).max(initial=0) < 1e-3, "Equal scores have different weights."
    assert weights[order[-1]] > weights[order[0]] + 0.5, "The best score counts hardly more than the worst."


def _selected(episode: Episode, selectors: str | list[str]) -> Array:
    """It knows only whole fields, and dimensions by their number."""
    columns = []
    for selector in np.ravel(selectors).tolist():
        field, _, number = selector.removesuffix("]").partition("[")
        values = episode.signals[field].values.reshape(len(episode), -1)
        columns.append(values[:, [int(number)]] if number else values)
    return np.hstack(columns)


def _difference(frame: Array, picture: Array) -> float:
    padded = ImageOps.pad(Image.fromarray(frame), picture.shape[1::-1], Image.Resampling.BILINEAR)
    return float(np.abs(np.asarray(padded, float) - picture).mean())
