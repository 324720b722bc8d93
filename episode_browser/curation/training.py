"""Finds the demonstration that is nearest to a moment of a rollout, and says in words how near it is."""

from typing import TypedDict

import numpy as np

from ..analysis.checks import DatasetStatistics
from ..analysis.nearest import PEERS, Aspect, Closeness, camera_aspect, matched_cameras, motion_aspect, nearest
from ..loaders.errors import DatasetError, UnavailableError, counted, short_list
from ..loaders.model import Dataset, Episode, Role
from ..loaders.readers import Array, PictureKind
from ..summary import dataset_name

EXAMPLE_STEPS = 5  # of a range
MOTION = "motion"
HEADLINES = {
    "near": "about as close to the training set as its demonstrations are to each other",
    "edge": "further from the training set than most demonstrations are from the others",
    "far": "further from the training set than any of the nearest demonstrations is from the others",
}
YARDSTICK = f"The usual distance is that between the nearest demonstrations, up to {PEERS}, at such a moment."
WORDS = {"near": "about as close", "edge": "further than most", "far": "further than any"}


class AspectSpec(TypedDict):
    name: str
    verdict: str | None
    text: str


class Found(TypedDict):
    episode: int
    at: tuple[int, int]
    """These are the rollout's step, and the demonstration's that answers to it."""
    verdict: str | None
    headline: str
    aspects: list[AspectSpec]
    remarks: list[str]


def check_comparable(rollouts: Dataset, training: Dataset) -> None:
    """Refuses by the metadata alone what no scan could make comparable. Raises DatasetError."""
    if (rollouts.identity, rollouts.split) == (training.identity, training.split):
        raise DatasetError("The training set", "it is this dataset itself", "Give the one that the policy learnt from.")

    def cameras(dataset: Dataset) -> list[str]:
        return [field.name for field in dataset.schema if field.kind == "camera"]

    def dimensions(dataset: Dataset) -> set[object]:
        fields = [field for field in dataset.schema if field.role in (Role.STATE, Role.ACTION)]
        return {key for field in fields for key in ((field.name, field.shape), *(field.labels or ()))}

    is_known = bool(rollouts.schema and training.schema)
    shares_camera = matched_cameras(cameras(rollouts), cameras(training))
    if is_known and not shares_camera and dimensions(rollouts).isdisjoint(dimensions(training)):
        raise _nothing_in_common(training, [])


def _nothing_in_common(training: Dataset, remarks: list[str]) -> DatasetError:
    cause = "it has no camera and no dimension of the robot's pose in common with this episode"
    remedy = "They are matched by name. Choose another training set, or export one of the two with the other's names."
    return DatasetError(dataset_name(training), cause, " ".join([*remarks, remedy]))


def nearest_demonstration(episode: Episode, span: range, training: Dataset, statistics: DatasetStatistics) -> Found:
    """It searches what `statistics` has of the training set, and reads only the best matches. Raises DatasetError."""
    if not statistics.readable:
        raise DatasetError(dataset_name(training), "none of its episodes has been read yet", "Look at them first.")
    steps = np.unique(np.linspace(span[0], span[-1], EXAMPLE_STEPS).round().astype(int))
    aspects, remarks = _aspects(episode, steps, training, statistics)
    if not aspects:
        raise _nothing_in_common(training, remarks)
    middle = int(steps[len(steps) // 2])
    pace = training.fps / episode.fps if training.fps and episode.fps else 1
    found = nearest(list(aspects.values()), (steps - middle) * pace)
    specs = list(map(_described, aspects, found.closeness))
    verdict = next((each for each in reversed(HEADLINES) if any(spec["verdict"] == each for spec in specs)), None)
    moment = f"Step {span[0]} is" if len(span) == 1 else f"Steps {span[0]}–{span[-1]} are"
    if verdict is None:
        headline = "Too few demonstrations have been looked at to say whether this one is near."
    else:
        # The worst aspect decides, but one that could not be judged must not pass for near.
        names = [spec["name"] for spec in specs if spec["verdict"] == verdict]
        where = "" if len(names) == len(specs) > 1 else f", in {' and '.join(names)}"
        headline = f"{moment} {HEADLINES[verdict]}{where}."
    if not (statistics.pictures.is_sampled if statistics.cameras else statistics.is_scanned).all():
        headline += " Not all of it has been looked at."
    return {
        "episode": int(statistics.ids[found.position]),
        "at": (middle, int(np.clip(found.step, 0, statistics.lengths[found.position] - 1))),
        "verdict": verdict,
        "headline": headline,
        "aspects": specs,
        "remarks": [_extent(aspects, len(training), steps), *remarks, *([YARDSTICK] if verdict else [])],
    }


def _aspects(
    episode: Episode, steps: Array, training: Dataset, statistics: DatasetStatistics
) -> tuple[dict[str, Aspect], list[str]]:
    """Also returns a sentence on each thing that is left out."""
    motion, lacking = motion_aspect(training, statistics, episode, steps)
    pictures, aspects, remarks = statistics.pictures, {}, []
    ours = [name for name, camera in episode.cameras.items() if camera.kind is PictureKind.COLOUR]
    theirs = [name for name in pictures.cameras if len(pictures.positions(name))]
    pairs = matched_cameras(ours, theirs)
    if motion and len(ours) == len(statistics.cameras) == len(theirs) == 1:  # It is the same robot's only camera.
        pairs = {ours[0]: theirs[0]}
    for own, other in pairs.items():
        try:
            aspect = camera_aspect(training, pictures, other, episode.cameras[own], steps)
        except UnavailableError:
            raise
        except DatasetError as error:
            remarks.append(f"{own} is not compared, since {error.cause}.")
        else:
            aspects[own if own == other else f"{own} (against {other})"] = aspect
    if ours and statistics.cameras and not pictures.is_sampled.any():
        remarks.append("Its pictures have not been looked at, so a new scene would not show.")
    elif unmatched := [name for name in ours if name not in pairs]:
        remarks.append(f"The training set has no pictures from a camera named like {short_list(unmatched)}.")
    if lacking:
        remarks.append(f"This moment has no value for {short_list(lacking)}.")
    return aspects | ({MOTION: motion} if motion else {}), remarks


def _described(name: str, closeness: Closeness | None) -> AspectSpec:
    if closeness is None:
        return {"name": name, "verdict": None, "text": "too few demonstrations to tell"}
    text = f"{WORDS[closeness.verdict]}, at {closeness.ratio:.1f} × the usual distance"
    return {"name": name, "verdict": closeness.verdict, "text": text}


def _extent(aspects: dict[str, Aspect], count: int, steps: Array) -> str:
    """Says what was compared, and with how much of the training set."""
    filmed = {position for name, aspect in aspects.items() if name != MOTION for position in aspect.positions}
    of_all = f"of {counted(count, 'episode')}"
    parts = [f"32 × 24 pictures sampled from {len(filmed):,} {of_all}"] if filmed else []
    if MOTION in aspects:
        parts.append(f"the motion in {len(aspects[MOTION].positions):,} {of_all}")
    example = f"Steps {short_list(steps.tolist(), EXAMPLE_STEPS)} were" if len(steps) > 1 else "It was"
    return f"{example} compared with {', and with '.join(parts)}."
