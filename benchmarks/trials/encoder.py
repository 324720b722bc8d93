"""Sets DINOv2-small against our own descriptors on one camera, as docs/look.md reports.

    pip install onnx onnxruntime safetensors
    python -m benchmarks.trials.encoder DATASET CAMERA GRIPPER_FIELD GRIPPER_DIMENSION

It was run on these repositories of GitHub:

    HuangJunkai2023/CR5_TCP_test              lerobot_data observation.images.top action 6
    WangzyNicole/Bimanual-Cloth-Manipulation  dataset observation.images.cam0 observation.state 5, and cam1 with 11
    Robert-gyj/Ctrl-World                     dataset_example as LeRobot: the third camera, and the last of `states`

It downloads the model, which is 88 MB. The vectors are kept in .bench/encoder; delete that if the dataset changes.
"""

import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from episode_browser import open_dataset
from episode_browser.analysis.pictures import CameraSamples, CameraSurvey, PictureTable, Sampler, survey_camera
from episode_browser.analysis.pictures.cells import pooled
from episode_browser.analysis.pictures.colours import blended, classes_of, histograms, levels_of
from episode_browser.analysis.pictures.samples import steps_to_sample
from episode_browser.analysis.search import Index, IndexBuilder, matches, unit
from loaders.model import Episode

from ..peers import PROJECT
from . import dinov2

NEAR_S = 1.5  # An example reaches this far on either side of its event, and a match may be this far off.
FOLDS = 8  # One episode in so many has a false ending at a time.
NEAREST, POOL, FIRST_MATCHES = 3, 4, 10
COLOUR_CLASSES, LAYOUT_WEIGHT = (6, 7, 7), 0.3


@dataclass(frozen=True)
class Seen:
    episode: int
    sound: CameraSamples
    false: CameraSamples
    """Its last picture is replaced by the sample numbered `middle`."""
    middle: int
    vectors: dict[str, np.ndarray]
    events: tuple[int, ...]
    """The grasp and the release: the ends of the longest time between two swings of the gripper."""


def seen(episode: Episode, name: str, gripper: np.ndarray, folder: Path) -> Seen | None:
    camera, picture = episode.cameras[name], cache(episode.cameras[name].picture)
    swings = (np.flatnonzero(np.diff(gripper > (gripper.min() + gripper.max()) / 2)) + 1).tolist()

    def sampled(replaced: dict[int, int]) -> CameraSamples | None:
        edited = SimpleNamespace(picture=lambda step, height: picture(replaced.get(step, step), height))
        return Sampler(edited, steps_to_sample(camera, round(episode.fps), swings), None).samples()

    if (sound := sampled({})) is None:
        return None
    steps, tokens = sound.steps.tolist(), []
    for step in steps:
        if not (file := folder / f"{episode.id}-{step}.npy").exists():
            whole, patches = np.split(dinov2.tokens_of(camera.picture(step, dinov2.ROWS * dinov2.PATCH)), [1])
            patches = patches.reshape(-1, POOL, dinov2.COLUMNS // POOL, POOL, dinov2.WIDTH).mean(axis=(1, 3))
            np.save(file, np.vstack([whole, *patches]))
        tokens.append(unit(np.load(file)))
    vectors = {"whole picture": np.array(tokens)[:, 0], "patches": np.array(tokens)[:, 1:].reshape(len(steps), -1)}
    vectors["colours"] = colours_of(sound)
    middle = int(np.random.default_rng(episode.id).uniform(0.3, 0.7) * len(steps))
    events = swings[np.diff(swings).argmax() :][:2] if len(swings) > 1 else []
    return Seen(episode.id, sound, sampled({steps[-1]: steps[middle]}), middle, vectors, tuple(events))


def colours_of(samples: CameraSamples) -> np.ndarray:
    """This control needs no model and is scored like the encoder, to tell a better vector from a better scoring."""
    cells = samples.cells()[0]
    counts = blended(histograms(classes_of(levels_of(cells))), COLOUR_CLASSES)
    layouts = pooled(cells - cells.mean(axis=(2, 3), keepdims=True), POOL).reshape(len(cells), -1)
    return np.hstack([unit(np.sqrt(counts)), LAYOUT_WEIGHT * unit(layouts)])


def surveyed(samples: list[CameraSamples]) -> tuple[CameraSurvey, PictureTable]:
    table = PictureTable(len(samples))
    for position, each in enumerate(samples):
        table.add(position, {"camera": each})
    return survey_camera(table, "camera", np.zeros(len(samples), int), lambda: None), table


def ending_scores(episodes: list[Seen], kind: str, is_false: np.ndarray) -> np.ndarray:
    pairs = list(zip(episodes, is_false, strict=True))
    if kind == "ours":
        return surveyed([each.false if false else each.sound for each, false in pairs])[0].cues["odd_ending"].strengths
    lasts = np.array([each.vectors[kind][each.middle if false else -1] for each, false in pairs])
    return np.array([np.sort(np.linalg.norm(lasts - last, axis=1))[1 : NEAREST + 1].mean() for last in lasts])


def false_endings(episodes: list[Seen], kind: str) -> np.ndarray:
    """Returns, for each episode, the share of the true endings that score lower than its false one."""
    shares = np.zeros(len(episodes))
    for fold in range(FOLDS):
        scores = ending_scores(episodes, kind, is_false := np.arange(len(episodes)) % FOLDS == fold)
        shares[is_false] = (scores[is_false, None] > scores[~is_false]).mean(axis=1)
    return shares


def index_of(episodes: list[Seen], kind: str) -> Index:
    if kind == "ours":
        return surveyed([each.sound for each in episodes])[0].moments
    mean, builder = np.vstack([each.vectors[kind] for each in episodes]).mean(axis=0), IndexBuilder()
    centred = [unit(each.vectors[kind] - mean) for each in episodes]
    largest = max(np.abs(vectors).max() for vectors in centred)  # The index has only a byte for each component.
    for position, each in enumerate(episodes):
        builder.add(position, each.sound.steps, centred[position] / largest)
    return builder.index()


def same_moments(episodes: list[Seen], index: Index, near: int) -> np.ndarray:
    """Asks for each event in the other episodes, and takes the best match in each.

    Returns, for each example's episode, the share of these that are that event: of all, and of the first ten.
    """
    events = {position: each.events for position, each in enumerate(episodes) if each.events}
    shares = []
    for position, own in events.items():
        is_wanted = np.isin(np.arange(len(episodes)), list(events.keys() - {position}))
        for which, step in enumerate(own):
            first = max(step - near, 0)
            found = matches([index], position, first, step + near, is_wanted)
            best = np.sort(np.unique(found.positions, return_index=True)[1])
            offsets = found.starts[best] + step - first - [events[other][which] for other in found.positions[best]]
            is_right = np.abs(offsets) <= near
            shares.append([is_right.sum() / is_wanted.sum(), is_right[:FIRST_MATCHES].mean()])
    return np.reshape(shares, (len(events), 2, 2)).mean(axis=1)


def scene_changes(episodes: list[Seen], kind: str) -> str:
    if kind == "ours":
        changes = surveyed([each.sound for each in episodes])[1].scenes.changes
        return str([episodes[change.position].episode for change in changes])
    ends = np.array([each.vectors[kind][[0, -1]].ravel() for each in episodes])
    spreads = [sum(len(side) * side.var(axis=0).sum() for side in np.split(ends, [at])) for at in range(1, len(ends))]
    explained = 1 - min(spreads) / len(ends) / ends.var(axis=0).sum()
    return f"best split at {episodes[np.argmin(spreads) + 1].episode}, which explains {explained:.0%}"


def costs(episode: Episode, name: str) -> str:
    camera, _, started = episode.cameras[name], dinov2.session(), time.process_time()
    steps = Sampler(camera, steps_to_sample(camera, round(episode.fps)), None).samples().steps
    picture, sampled = camera.picture(0, dinov2.ROWS * dinov2.PATCH), time.process_time()
    for _ in steps:
        dinov2.tokens_of(picture)
    return f"Sampling an episode takes {sampled - started:.2f} s, and encoding {time.process_time() - sampled:.2f} s"


def main(source: str, name: str, field: str, dimension: str) -> None:
    dataset = open_dataset(source)
    (folder := PROJECT / ".bench/encoder" / Path(source).name / name).mkdir(parents=True, exist_ok=True)
    print(costs(dataset[len(dataset) // 2], name))
    episodes = [seen(each, name, each.signals[field].values[:, int(dimension)], folder) for each in dataset]
    episodes, ours = list(filter(None, episodes)), {}
    for kind in "ours", *episodes[0].vectors:
        scores = ending_scores(episodes, kind, np.zeros(len(episodes), bool))
        oddest = [episodes[position].episode for position in np.argsort(-scores)[:6]]
        print(f"{kind}\n  oddest endings: {oddest}\n  scene changes: {scene_changes(episodes, kind)}")
        of_all, of_first = same_moments(episodes, index_of(episodes, kind), round(NEAR_S * dataset[0].fps)).T
        jobs = {"false endings": false_endings(episodes, kind), "same moment": of_all, "first ten": of_first}
        for job, shares in jobs.items():
            gains = shares - ours.setdefault(job, shares)
            low, high = np.quantile(np.random.default_rng(0).choice(gains, (2000, len(gains))).mean(1), [0.025, 0.975])
            print(f"  {job}: {shares.mean():.2f}, a gain of {low:+.2f} to {high:+.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
