"""The second look at each chosen episode, with the layout known: what it will take, and what speaks against it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ...analysis.checks import CHECKS, Finding
from ...analysis.checks.episode_data import EpisodeData
from ...analysis.checks.rules.timing import Gap
from ...loaders.errors import DatasetError, UnavailableError
from ...loaders.model import Dataset, Episode
from ...summary import counted
from .choices import Options, Piece
from .codecs import Stretch, stretch_of
from .flags import lost_outcomes
from .layout import Layout
from .problems import RATE, UNFIT, UNREADABLE, Problem
from .rows import numbers_of, parts_of
from .texts import numbered_texts, subtasks_of, tasks_of
from .vectors import VECTORS
from .videos import DEPTH_CODEC, TOLERANCE_S

LONGEST_VIDEO_S = 2048  # beyond it, float32 timestamps are coarser than LeRobot's tolerance
BYTES_PER_PIXEL = {"video": 0.05, "image": 0.3}  # a guess, for what has to be encoded
ERRORS = [check for check in CHECKS if check.severity == "error"]


@dataclass
class Surveyed:
    piece: Piece
    steps: range = range(0)
    digest: int = 0
    tasks: tuple[str, ...] = ()
    """All that it needs in the table of tasks."""
    subtasks: tuple[str, ...] = ()
    has_task: bool = True
    lacked_frames: bool = False
    starts_late: bool = False
    lost_outcomes: tuple[str, ...] = ()
    longest_gap: float = 0
    """In seconds, if its clock shows that steps are missing."""
    largest: dict[str, float] = field(default_factory=dict)
    """The greatest magnitude in the action and in the state."""
    remarks: tuple[str, ...] = ()
    """What its loader noticed, short of an error."""
    success: bool | None = None
    size: int = 0
    stretches: dict[str, Stretch | None] = field(default_factory=dict)
    """By video feature."""
    unencodable: tuple[str, ...] = ()
    """The depth videos that would lose values if they had to be encoded."""
    encoded: tuple[str, ...] = ()
    """The videos that are not copied."""
    problems: list[Problem] = field(default_factory=list)
    source: int = 0


def survey(dataset: Dataset, piece: Piece, layout: Layout, options: Options) -> Surveyed:
    """For an episode whose outline fits the layout."""
    episode = dataset.episode(piece.episode)
    made = Surveyed(piece, piece.steps_of(episode), episode.digest, success=episode.success)
    problems = []
    if (spoken := _all_have_spoken(episode, layout)) > made.steps.start:
        made.steps, made.starts_late = range(spoken, made.steps.stop), True
        if not made.steps:
            problems = [Problem(UNFIT, f"A camera, action or state first speaks at step {spoken}, after its end.")]
    if not problems:
        asked = len(made.steps)
        made.steps, problems = _with_frames(episode, layout, made.steps, options)
        made.lacked_frames = len(made.steps) < asked
    if not problems:
        errors = _errors(_as_exported(dataset, episode, layout, made.steps), made.steps)
        problems = [each for each in errors if each.check not in options.allow or not each.can_be_allowed]
    if all(problem.is_still_state for problem in problems):  # the plan may yet let those pass
        problems += [*_inexact(episode, layout, made.steps), *_too_long(layout, made.steps, options)]
        problems += _measure_cameras(made, episode, layout, options)
        _measure_rows(made, episode, layout, options)
    made.problems = [replace(problem, episode=piece.episode) for problem in problems]
    return made


def _all_have_spoken(episode: Episode, layout: Layout) -> int:
    """The first step of a log at which everything that training needs has a value."""
    cameras = [episode.cameras[each.origin[0]].first_step for each in layout.cameras]
    vectors = [each for each in layout.features if each.name in VECTORS.values()]
    return max([0, *cameras, *(episode.signals[name].first_step for each in vectors for name in each.origin)])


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
            return steps, [Problem(UNREADABLE, message, culprit=name, can_be_cut=bool(is_one_run))]
        steps = steps[int(framed[0]) : int(framed[-1]) + 1]
    return steps, []


def _as_exported(dataset: Dataset, episode: Episode, layout: Layout, steps: range) -> EpisodeData:
    """Only the fields and steps that are exported. What goes into a vector has that vector's role."""
    used = {name for feature in layout.features for name in feature.origin}
    roles = {own: role for role, name in VECTORS.items() if (vector := layout.feature(name)) for own in vector.origin}
    signals = {
        name: replace(
            each,
            values=each.values[steps.start : steps.stop],
            first_step=max(each.first_step - steps.start, 0),
            role=roles.get(name, each.role),
        )
        for name, each in episode.signals.items()
        if name in used
    }
    cameras = {name: camera for name, camera in episode.cameras.items() if name in used}
    exported = replace(episode, length=len(steps), signals=signals, cameras=cameras)
    return EpisodeData(dataset, exported, None, with_frames=False, cutoff=0)


def _errors(data: EpisodeData, steps: range) -> Iterator[Problem]:
    for check in ERRORS:
        findings: list[Finding] = check.measure(data) or []
        for finding in (finding for finding in findings if finding.severity == "error"):
            if finding.field in data.episode.cameras and finding.step is not None:
                continue  # rows with no frame, which are known to lie outside the steps
            signal = data.episode.signals.get(finding.field or "")
            is_still_state = signal is not None and signal.role in check.placeholder_roles
            message = finding.message
            if steps.start and finding.step is not None:
                message += f" Steps count from {steps.start}, where its trim begins."
            can_omit = check.is_mended_by_omitting_field and finding.field not in VECTORS.values()
            culprit = finding.field if can_omit else None
            yield Problem(finding.check, message, culprit=culprit, is_still_state=is_still_state)


def _inexact(episode: Episode, layout: Layout, steps: range) -> Iterator[Problem]:
    """No type holds both fractions and every whole number of 64 bits."""
    for feature in (each for each in layout.features if each.kind == "numbers"):
        for name, rows in zip(feature.origin, parts_of(episode, feature, steps), strict=True):
            if rows.dtype.kind in "iu" and not np.array_equal(rows.astype(feature.dtype).astype(rows.dtype), rows):
                message = f"Its {name} has whole numbers too large for {feature.dtype}, which {feature.name} needs."
                yield Problem(UNFIT, message, culprit=name)


def _too_long(layout: Layout, steps: range, options: Options) -> Iterator[Problem]:
    periods = np.diff((np.arange(len(steps)) / layout.fps).astype(np.float32))
    is_uneven = np.abs(periods - 1 / layout.fps) > TOLERANCE_S
    if options.is_v2 and is_uneven.any():
        seconds = f"{is_uneven.argmax() / layout.fps:,.0f} s"
        message = f"It lasts over {seconds}, after which openpi's LeRobot refuses the timestamps. Trim it, or use v3.0."
        yield Problem(UNFIT, message)
    elif len(steps) / layout.fps > LONGEST_VIDEO_S and any(each.kind == "video" for each in layout.features):
        yield Problem(UNFIT, f"It lasts over {LONGEST_VIDEO_S} s, after which LeRobot cannot place frames. Trim it.")


def _measure_rows(made: Surveyed, episode: Episode, layout: Layout, options: Options) -> None:
    steps, piece = made.steps, made.piece
    tasks = tasks_of(episode, piece, steps, options)
    numbered = [each for each in layout.features if each.kind == "task number"]
    others = [text for feature in numbered for text in numbered_texts(episode, feature, piece, steps)]
    made.tasks, made.has_task = tuple(dict.fromkeys(tasks + others)), bool(piece.task or episode.task or options.task)
    made.subtasks = tuple(filter(None, dict.fromkeys(subtasks_of(episode, piece, steps))))
    used = {name for feature in layout.features for name in feature.origin}
    made.lost_outcomes = tuple(name for name in lost_outcomes(episode, steps) if name in used)
    for feature in (each for each in layout.features if each.kind == "numbers"):
        made.size += len(steps) * int(np.prod(feature.shape)) * np.dtype(feature.dtype).itemsize
        if feature.name in VECTORS.values():
            made.largest[feature.name] = float(np.abs(numbers_of(episode, feature, steps).astype(np.float64)).max())
    if episode.clock.periods is not None and len(periods := episode.clock.periods[steps.start : steps.stop - 1]):
        usual, longer = np.quantile(episode.clock.periods, [0.5, 0.75])
        if periods.max() > max(Gap.GAP_PERIODS * usual, 2 * longer) > 0:
            made.longest_gap = float(periods.max())
    warnings = [*episode.read_warnings]
    warnings += [each for feature in layout.cameras for each in episode.cameras[feature.origin[0]].info().warnings]
    said_otherwise = {RATE, *(check.name for check in ERRORS)}
    made.remarks = tuple(dict.fromkeys(each.text for each in warnings if each.kind not in said_otherwise))


def _measure_cameras(made: Surveyed, episode: Episode, layout: Layout, options: Options) -> Iterator[Problem]:
    steps = made.steps
    for feature in layout.cameras:
        name, camera = feature.origin[0], episode.cameras[feature.origin[0]]
        try:
            if feature.kind == "image":
                stored = len(camera.stored(steps[len(steps) // 2]) or b"")
                made.size += len(steps) * stored or encoded_size("image", feature.shape, steps)
                continue
            made.stretches[feature.name] = stretch_of(camera, feature, steps, options)
            if feature.depth and not camera.info().encoding.endswith(DEPTH_CODEC[1]):
                made.unencodable += (feature.name,)
        except UnavailableError:
            raise
        except DatasetError as error:
            yield Problem(UNREADABLE, str(error), culprit=name)


def encoded_size(kind: str, shape: tuple[int, ...], steps: range) -> int:
    return int(len(steps) * shape[0] * shape[1] * BYTES_PER_PIXEL[kind])
