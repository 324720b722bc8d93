"""The second pass over each chosen episode, with the layout known: its size, its texts and its problems."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ...analysis.checks import CHECKS, Depth, Finding
from ...analysis.checks.episode_data import EpisodeData
from ...analysis.checks.rules.timing import usual_and_longest_period
from ...analysis.meaning import Meanings
from ...curation.reviews.review import FEWEST_STEPS
from ...loaders.errors import DatasetError, UnavailableError, counted
from ...loaders.model import Dataset, Episode
from ...loaders.readers import Array
from .choices import Options, Piece
from .codecs import VideoSpan, copyable_span
from .flags import lost_outcomes
from .joining import split_where_moving
from .layout import Layout
from .problems import MISMATCH, RATE, UNREADABLE, Problem
from .rows import numbers_of, parts_of
from .steps import Steps
from .texts import numbered_texts, subtasks_of, tasks_of
from .vectors import VECTORS
from .videos import DEPTH_CODEC, TOLERANCE_S

MAX_VIDEO_S = 2048  # beyond it, float32 timestamps are coarser than LeRobot's tolerance
BYTES_PER_PIXEL = {"video": 0.05, "image": 0.3}  # a guess, for what has to be encoded
ERRORS = [check for check in CHECKS if check.severity == "error"]


@dataclass
class Surveyed:
    piece: Piece
    steps: Steps = field(default_factory=Steps)
    digest: int = 0
    tasks: tuple[str, ...] = ()
    """These are all the texts that it needs in the table of tasks."""
    subtasks: tuple[str, ...] = ()
    has_task: bool = True
    lacked_frames: bool = False
    starts_late: bool = False
    follows_a_cut: bool = False
    """Whether the exported episode before it holds the other side of a cut."""
    lost_single_steps: bool = False
    """Whether its source's cuts leave a lone step, which is too short to be an episode."""
    lost_outcomes: tuple[str, ...] = ()
    longest_gap: float = 0
    """It is in seconds, and 0 unless the clock shows that steps are missing."""
    largest: dict[str, float] = field(default_factory=dict)
    """It holds the greatest magnitude of the action and of the state."""
    loader_warnings: tuple[str, ...] = ()
    success: bool | None = None
    size: int = 0
    spans: dict[str, VideoSpan | None] = field(default_factory=dict)
    """Each video feature has an entry, which is None if it cannot be copied."""
    unencodable: tuple[str, ...] = ()
    """These depth videos would lose values if they had to be encoded."""
    encoded: tuple[str, ...] = ()
    """These videos are encoded, not copied."""
    problems: list[Problem] = field(default_factory=list)
    source: int = 0

    @property
    def key(self) -> tuple[int, int]:
        """Returns the number of its source, and its own number there."""
        return self.source, self.piece.episode

    def add_problem(self, check: str, message: str, culprit: str | None = None) -> None:
        self.problems.append(Problem(check, message, self.piece.episode, culprit))


def survey(dataset: Dataset, piece: Piece, layout: Layout, options: Options, meanings: Meanings) -> list[Surveyed]:
    """Returns the episodes that the piece's cuts make of it. Its outline must fit the layout."""
    episode = dataset.episode(piece.episode)
    whole = _with_all_fields(episode, piece, layout, options)
    if whole.problems:
        return [whole]
    parts = split_where_moving(episode, meanings, whole.steps)
    kept = [steps for steps in parts if len(steps) >= FEWEST_STEPS or len(parts) == 1]
    if not kept:
        whole.add_problem(MISMATCH, "Its cuts leave only single steps.")
        return [whole]
    lost = lost_outcomes(episode, Steps(tuple(run for steps in kept for run in steps.runs)))
    whole.lost_outcomes = tuple(name for name in lost if name in layout.used_fields)
    whole.lost_single_steps = len(kept) < len(parts)
    surveyed = [
        replace(whole, steps=steps, follows_a_cut=bool(at), spans={}, largest={}) for at, steps in enumerate(kept)
    ]
    for each in surveyed:
        _examine(each, dataset, episode, layout, options)
    return surveyed


def _with_all_fields(episode: Episode, piece: Piece, layout: Layout, options: Options) -> Surveyed:
    """Leaves out the steps at either end that lack a value or a frame, where that is allowed."""
    steps, first = piece.steps_of(episode), _first_complete_step(episode, layout)
    surveyed = Surveyed(piece, digest=episode.digest, success=episode.success, starts_late=first > steps[0])
    steps = steps.at_rows(steps.count_before(first), None)
    if not steps:
        surveyed.add_problem(MISMATCH, f"A camera, action or state has no value until step {first}, after its end.")
        return surveyed
    surveyed.steps, problems = _with_frames(episode, layout, steps, options)
    surveyed.lacked_frames = len(surveyed.steps) < len(steps)
    surveyed.problems = [replace(problem, episode=piece.episode) for problem in problems]
    return surveyed


def _examine(surveyed: Surveyed, dataset: Dataset, episode: Episode, layout: Layout, options: Options) -> None:
    errors = _errors(_as_exported(dataset, episode, layout, surveyed.steps), surveyed)
    problems = [each for each in errors if each.check not in options.allow or not each.can_be_allowed]
    if all(problem.is_still_state for problem in problems):  # the plan may yet let those pass
        problems += [*_inexact(episode, layout, surveyed.steps), *_too_long(layout, surveyed.steps, options)]
        problems += _measure_cameras(surveyed, episode, layout, options)
        _measure_rows(surveyed, episode, layout, options)
    surveyed.problems = [replace(problem, episode=surveyed.piece.episode) for problem in problems]


def _first_complete_step(episode: Episode, layout: Layout) -> int:
    """Returns the first step of a log at which every camera, action and state has a value."""
    cameras = [episode.cameras[each.field].first_step for each in layout.cameras]
    vectors = [each for each in layout.features if each.name in VECTORS.values()]
    return max([0, *cameras, *(episode.signals[name].first_step for each in vectors for name in each.fields)])


def _with_frames(episode: Episode, layout: Layout, steps: Steps, options: Options) -> tuple[Steps, list[Problem]]:
    for name in (feature.field for feature in layout.cameras):
        has_frame = steps.take(episode.cameras[name].has_frames())
        if has_frame.all():
            continue
        framed = np.flatnonzero(has_frame)
        is_one_run = len(framed) > 1 and framed[-1] - framed[0] + 1 == len(framed)
        if not (is_one_run and options.cut_missing):
            count, first = (~has_frame).sum(), steps[int(has_frame.argmin())]
            message = f"It has no frame of {name} for {counted(int(count), 'row')}, first at step {first}."
            return steps, [Problem(UNREADABLE, message, culprit=name, can_be_cut=bool(is_one_run))]
        steps = steps.at_rows(int(framed[0]), int(framed[-1]) + 1)
    return steps, []


def _as_exported(dataset: Dataset, episode: Episode, layout: Layout, steps: Steps) -> EpisodeData:
    """Keeps only the exported fields and steps. A signal that goes into a vector takes that vector's role."""
    used = layout.used_fields
    roles = {own: role for role, name in VECTORS.items() if (vector := layout.feature(name)) for own in vector.fields}
    signals = {
        name: replace(
            each,
            values=steps.take(each.values),
            first_step=steps.count_before(each.first_step),
            role=roles.get(name, each.role),
        )
        for name, each in episode.signals.items()
        if name in used
    }
    cameras = {name: camera for name, camera in episode.cameras.items() if name in used}
    exported = replace(episode, length=len(steps), signals=signals, cameras=cameras)
    # An error is certain, so no check that finds one rests on a meaning.
    return EpisodeData(dataset, Meanings(), exported, None, Depth.ROWS, cutoff=0)


def _errors(data: EpisodeData, surveyed: Surveyed) -> Iterator[Problem]:
    for check in ERRORS:
        findings: list[Finding] = check.measure(data) or []
        for finding in (finding for finding in findings if finding.severity == "error"):
            if finding.field in data.episode.cameras and finding.step is not None:
                continue  # rows with no frame, which are known to lie outside the steps
            signal = data.episode.signals.get(finding.field or "")
            is_still_state = signal is not None and signal.role in check.placeholder_roles
            message = finding.message
            if finding.step is not None and surveyed.piece.cuts:
                message += f" That is in its steps {surveyed.steps}, which its cuts leave, when numbered from 0."
            elif finding.step is not None and surveyed.steps[0]:
                message += f" Steps count from {surveyed.steps[0]}, where its trim begins."
            can_omit = check.is_mended_by_omitting_field and finding.field not in VECTORS.values()
            culprit = finding.field if can_omit else None
            yield Problem(finding.check, message, culprit=culprit, is_still_state=is_still_state)


def _inexact(episode: Episode, layout: Layout, steps: Steps) -> Iterator[Problem]:
    """No type holds both fractions and every 64-bit integer."""
    for feature in layout.of_kind("numbers"):
        for name, rows in zip(feature.fields, parts_of(episode, feature, steps), strict=True):
            if rows.dtype.kind in "iu" and not np.array_equal(rows.astype(feature.dtype).astype(rows.dtype), rows):
                message = f"Its {name} has whole numbers too large for {feature.dtype}, which {feature.name} needs."
                yield Problem(MISMATCH, message, culprit=name)


def _too_long(layout: Layout, steps: Steps, options: Options) -> Iterator[Problem]:
    periods = np.diff((np.arange(len(steps)) / layout.fps).astype(np.float32))
    is_uneven = np.abs(periods - 1 / layout.fps) > TOLERANCE_S
    if options.is_v2 and is_uneven.any():
        seconds = f"{is_uneven.argmax() / layout.fps:,.0f} s"
        message = f"It lasts over {seconds}, after which openpi's LeRobot refuses the timestamps. Trim it, or use v3.0."
        yield Problem(MISMATCH, message)
    elif len(steps) / layout.fps > MAX_VIDEO_S and layout.of_kind("video"):
        yield Problem(MISMATCH, f"It lasts over {MAX_VIDEO_S} s, after which LeRobot cannot find its frames. Trim it.")


def _measure_rows(surveyed: Surveyed, episode: Episode, layout: Layout, options: Options) -> None:
    steps, piece = surveyed.steps, surveyed.piece
    tasks = tasks_of(episode, piece, steps, options)
    numbered = layout.of_kind("task number")
    others = [text for feature in numbered for text in numbered_texts(episode, feature, piece, steps)]
    surveyed.tasks = tuple(dict.fromkeys(tasks + others))
    surveyed.has_task = bool(piece.task or episode.task or options.task)
    surveyed.subtasks = tuple(filter(None, dict.fromkeys(subtasks_of(episode, piece, steps))))
    for feature in layout.of_kind("numbers"):
        surveyed.size += len(steps) * int(np.prod(feature.shape)) * np.dtype(feature.dtype).itemsize
        if feature.name in VECTORS.values():
            surveyed.largest[feature.name] = float(np.abs(numbers_of(episode, feature, steps).astype(np.float64)).max())
    surveyed.longest_gap = _longest_gap(episode.clock.periods, steps)
    warnings = [*episode.read_warnings]
    warnings += [each for feature in layout.cameras for each in episode.cameras[feature.field].info().warnings]
    reported_elsewhere = {RATE, *(check.name for check in ERRORS)}
    texts = (each.text for each in warnings if each.kind not in reported_elsewhere)
    surveyed.loader_warnings = tuple(dict.fromkeys(texts))


def _longest_gap(periods: Array | None, steps: Steps) -> float:
    if periods is None or not len(periods):
        return 0
    longest = max(float(periods[run.start : run.stop - 1].max(initial=0)) for run in steps.runs)
    _, allowed = usual_and_longest_period(periods)
    return longest if longest > allowed > 0 else 0


def _measure_cameras(surveyed: Surveyed, episode: Episode, layout: Layout, options: Options) -> Iterator[Problem]:
    steps = surveyed.steps
    for feature in layout.cameras:
        name, camera = feature.field, episode.cameras[feature.field]
        try:
            if feature.kind == "image":
                stored = len(camera.stored(steps[len(steps) // 2]) or b"")
                surveyed.size += len(steps) * stored or encoded_size("image", feature.shape, steps)
                continue
            surveyed.spans[feature.name] = copyable_span(camera, feature, steps.unbroken, options)
            if feature.depth and not camera.info().encoding.endswith(DEPTH_CODEC.pixel_format):
                surveyed.unencodable += (feature.name,)
        except UnavailableError:
            raise
        except DatasetError as error:
            yield Problem(UNREADABLE, str(error), culprit=name)


def encoded_size(kind: str, shape: tuple[int, ...], steps: Steps) -> int:
    return int(len(steps) * shape[0] * shape[1] * BYTES_PER_PIXEL[kind])
