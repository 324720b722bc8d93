"""Reads each chosen episode before anything is written: what it will take, and what speaks against it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ...checks import CHECKS, Finding
from ...checks.episode_data import EpisodeData
from ...loaders import Camera, Dataset, DatasetError, Episode, Role, StoredVideo, UnavailableError, noting_failures
from ...text.summary import counted
from .choices import Options, Piece
from .layout import JOINED, Feature, Layout
from .running import DatasetHandle
from .texts import numbered_texts, subtasks_of, tasks_of
from .videos import DEPTH_FORMAT

UNFIT = "layout"
LONGEST_VIDEO_S = 2048  # beyond it, float32 timestamps are coarser than LeRobot's tolerance
BYTES_PER_PIXEL = {"video": 0.05, "image": 0.3}  # a guess, for what has to be encoded
NEVER_ALLOWED = ("unreadable", "checksum", UNFIT)


@dataclass(frozen=True)
class Problem:
    """Stops the export."""

    check: str
    message: str
    episode: int | None = None
    culprit: str | None = None
    """Leaving out this field would mend it."""
    can_be_cut: bool = False
    is_still_state: bool = False
    source: int = 0

    @property
    def can_be_allowed(self) -> bool:
        return self.check not in NEVER_ALLOWED and not self.can_be_cut


@dataclass
class Surveyed:
    piece: Piece
    steps: range = range(0)
    length: int = 0
    digest: int = 0
    tasks: tuple[str, ...] = ()
    """All that it needs in the table of tasks."""
    subtasks: tuple[str, ...] = ()
    has_task: bool = True
    lacked_frames: bool = False
    starts_late: bool = False
    lost_flags: tuple[str, ...] = ()
    success: bool | None = None
    size: int = 0
    encoded: tuple[str, ...] = ()
    """The videos that cannot be copied."""
    problems: list[Problem] = field(default_factory=list)
    source: int = 0


@dataclass(frozen=True)
class SurveyJob:
    dataset: DatasetHandle
    pieces: list[Piece]
    layout: Layout
    options: Options


def survey(job: SurveyJob) -> list[Surveyed]:
    with noting_failures() as failures, np.errstate(all="ignore"):
        surveyed = [_survey(job.dataset.open(), piece, job.layout, job.options) for piece in job.pieces]
    if failures:  # a server's fault says nothing of the episode
        raise failures[0]
    return surveyed


def copyable(camera: Camera, feature: Feature, steps: range, options: Options) -> StoredVideo | None:
    stored = None if options.reencode and not feature.depth else camera.stored_video(steps)
    return stored if stored and (stored.is_exact or not options.is_v2) else None


def _survey(dataset: Dataset, piece: Piece, layout: Layout, options: Options) -> Surveyed:
    episode, error = dataset.salvage(dataset.position_of(piece.episode))
    if isinstance(error, UnavailableError):
        raise error
    if error:
        return Surveyed(piece, problems=[Problem("unreadable", str(error), piece.episode)])
    first, last = piece.trim or (0, len(episode) - 1)
    made = Surveyed(piece, range(first, last + 1), len(episode), episode.digest, success=episode.success)
    problems = list(_misfits(episode, layout, made.steps))
    if not problems and (spoken := _all_have_spoken(episode, layout)) > first:
        made.steps, made.starts_late, first = range(spoken, last + 1), True, spoken
        if not made.steps:
            problems = [Problem(UNFIT, f"A camera, action or state first speaks at step {spoken}, after its end.")]
    if not problems:
        made.steps, problems = _with_frames(episode, layout, made.steps, options)
        made.lacked_frames = len(made.steps) < last + 1 - first
    if not problems:
        problems = [
            each
            for each in _errors(dataset, episode, layout, made.steps)
            if each.check not in options.allow or not each.can_be_allowed
        ]
    if all(problem.is_still_state for problem in problems):  # the plan may yet let those pass
        problems += list(_measure(made, episode, layout, options))
    made.problems = [replace(problem, episode=piece.episode) for problem in problems]
    return made


def _all_have_spoken(episode: Episode, layout: Layout) -> int:
    """The first step of a log at which everything that training needs has a value."""
    needed = [
        name for each in layout.features if each.is_camera or each.name in JOINED.values() for name in each.origin
    ]
    return max(((episode.cameras.get(name) or episode.signals[name]).first_step for name in needed), default=0)


def _misfits(episode: Episode, layout: Layout, steps: range) -> Iterator[Problem]:
    if not steps or steps.stop > len(episode):
        yield Problem(UNFIT, f"Its trim goes beyond its {len(episode):,} steps." if steps else "It has no steps.")
        return
    for feature in layout.features:
        fields = (
            episode.cameras if feature.is_camera else episode.signals if feature.kind == "numbers" else episode.texts
        )
        if lacking := [name for name in feature.origin if name not in fields]:
            yield Problem(UNFIT, f"It lacks {lacking[0]}, which the first episode has.", culprit=lacking[0])
        elif feature.is_camera:
            yield from _camera_misfits(episode.cameras[feature.origin[0]], feature)
        elif feature.kind == "numbers":
            signals = [episode.signals[name] for name in feature.origin]
            width, wanted = sum(signal.width for signal in signals), int(np.prod(feature.shape))
            is_exact = all(np.can_cast(each.values.dtype, feature.dtype, "same_kind") for each in signals)
            if width != wanted or not is_exact:
                found = f"{width} values of {signals[0].values.dtype}"
                yield Problem(UNFIT, f"Its {feature.name} has {found}, and the first episode's {feature.describe()}.")


def _camera_misfits(camera: Camera, feature: Feature) -> Iterator[Problem]:
    name, (height, width, _) = feature.origin[0], feature.shape
    try:
        info = camera.info()
    except DatasetError as error:
        yield Problem("unreadable", str(error), culprit=name)
        return
    if width and (info.height, info.width) != (height, width):
        sizes = f"{info.width} × {info.height}, and the first episode's {width} × {height}"
        yield Problem(UNFIT, f"Its {name} is {sizes}.", culprit=name)


def _with_frames(episode: Episode, layout: Layout, steps: range, options: Options) -> tuple[range, list[Problem]]:
    for name in (feature.origin[0] for feature in layout.cameras):
        has_frame = episode.cameras[name].has_frames()[steps.start : steps.stop]
        if has_frame.all():
            continue
        framed = np.flatnonzero(has_frame)
        is_one_run = len(framed) > 1 and framed[-1] - framed[0] + 1 == len(framed)
        if not (is_one_run and options.cut_missing):
            count, first = (~has_frame).sum(), steps[int(has_frame.argmin())]
            message = f"It has no frame of {name} for {counted(int(count), 'row')}, first at step {first}."
            return steps, [Problem("unreadable", message, culprit=name, can_be_cut=bool(is_one_run))]
        steps = steps[int(framed[0]) : int(framed[-1]) + 1]
    return steps, []


def _errors(dataset: Dataset, episode: Episode, layout: Layout, steps: range) -> Iterator[Problem]:
    """What the checks find in the fields and steps that are exported."""
    used = {name for feature in layout.features for name in feature.origin}
    signals = {
        name: replace(
            each, values=each.values[steps.start : steps.stop], first_step=max(each.first_step - steps.start, 0)
        )
        for name, each in episode.signals.items()
        if name in used
    }
    cameras = {name: camera for name, camera in episode.cameras.items() if name in used}
    data = EpisodeData(
        dataset,
        replace(episode, length=len(steps), signals=signals, cameras=cameras),
        None,
        with_frames=False,
        cutoff=0,
    )
    for check in (check for check in CHECKS if check.severity == "error"):
        findings: list[Finding] = check.measure(data) or []
        for finding in (finding for finding in findings if finding.severity == "error"):
            if finding.field in cameras and finding.step is not None:
                continue  # rows with no frame, which are known to lie outside the steps
            is_still_state = finding.check == "no-motion" and signals[finding.field or ""].role is Role.STATE
            counting = f" Steps count from {steps.start}, where its trim begins." * bool(
                steps.start and finding.step is not None
            )
            culprit = finding.field if finding.check != "no-motion" and finding.field not in JOINED.values() else None
            yield Problem(finding.check, finding.message + counting, culprit=culprit, is_still_state=is_still_state)


def _measure(made: Surveyed, episode: Episode, layout: Layout, options: Options) -> Iterator[Problem]:
    steps, piece = made.steps, made.piece
    tasks = tasks_of(episode, piece, steps, options)
    numbered = [each for each in layout.features if each.kind == "task number"]
    others = [text for feature in numbered for text in numbered_texts(episode, feature, piece, steps)]
    made.tasks, made.has_task = tuple(dict.fromkeys(tasks + others)), bool(piece.task or episode.task or options.task)
    made.subtasks = tuple(filter(None, dict.fromkeys(subtasks_of(episode, piece, steps))))
    flags = {name: signal.rows for name, signal in episode.signals.items() if signal.role is Role.FLAG}
    only_at_end = tuple(name for name, rows in flags.items() if rows[-1].any() and not rows[:-1].any())
    made.lost_flags = only_at_end if steps.stop < len(episode) else ()
    numbers = [each for each in layout.features if each.kind == "numbers"]
    made.size = len(steps) * sum(int(np.prod(each.shape)) * np.dtype(each.dtype).itemsize for each in numbers)
    for feature in layout.cameras:
        name, camera = feature.origin[0], episode.cameras[feature.origin[0]]
        guess = int(len(steps) * feature.shape[0] * feature.shape[1] * BYTES_PER_PIXEL[feature.kind])
        try:
            if feature.kind == "image":
                made.size += len(steps) * len(camera.stored(steps[len(steps) // 2]) or b"") or guess
            elif stored := copyable(camera, feature, steps, options):
                made.size += len(stored.stored_at) * len(steps) // len(episode)
            elif feature.depth and not camera.info().encoding.endswith(DEPTH_FORMAT):
                yield Problem(UNFIT, f"Its {name} can be neither copied nor encoded without loss.", culprit=name)
            else:
                made.size, made.encoded = made.size + guess, (*made.encoded, feature.name)
        except DatasetError as error:
            yield Problem("unreadable", str(error), culprit=name)
        if feature.kind == "video" and len(steps) / layout.fps > LONGEST_VIDEO_S:
            yield Problem(
                UNFIT, f"It lasts over {LONGEST_VIDEO_S} s, after which LeRobot cannot place frames. Trim it."
            )
