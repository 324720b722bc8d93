"""The second pass over each chosen episode, with the layout known: its size, its texts and its problems."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...analysis.checks import CHECKS, Depth, Finding
from ...analysis.checks.episode_data import EpisodeData
from ...analysis.checks.rules.timing import usual_and_longest_period
from ...analysis.meaning import Meanings
from ...curation.reviews.review import FEWEST_STEPS
from ...loaders.errors import DatasetError, UnavailableError, counted
from ...loaders.model import Dataset, Episode, Signal
from ...loaders.readers import Array
from .choices import Piece
from .codecs import VideoSpan, copyable_span
from .copies import Likeness, likenesses_of
from .flags import lost_outcomes
from .joining import split_where_moving
from .layout import Layout
from .pictures import exported_camera
from .problems import MISMATCH, RATE, UNREADABLE, Problem
from .recipe import TRAIN, Recipe
from .rows import chosen_columns, numbers_of, parts_of
from .steps import Steps
from .texts import numbered_texts, subtasks_of, tasks_of
from .timeline import NoTimelineError, Timeline, ignores_stamps, timeline_of
from .vectors import VECTORS
from .videos import DEPTH_CODEC, TOLERANCE_S

MAX_VIDEO_S = 2048  # beyond it, float32 timestamps are coarser than LeRobot's tolerance
BYTES_PER_PIXEL = {"video": 0.05, "image": 0.3}  # a guess, for what has to be encoded
QUATERNION, UNIT_NORM = 4, 0.002
ERRORS = [check for check in CHECKS if check.severity == "error"]


@dataclass
class Surveyed:
    piece: Piece
    steps: Steps = field(default_factory=Steps)
    """These steps are kept. Shifts may leave some at either end without a row of their own."""
    covered: Steps = field(default_factory=Steps)
    """Its rows stand for these steps."""
    length: int = 0
    """It counts rows."""
    repeated_rows: int = 0
    ignores_stamps: bool = False
    split: str = TRAIN
    likenesses: tuple[Likeness, ...] = ()
    """They are measured only if some episodes are held out."""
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


def survey(
    dataset: Dataset, piece: Piece, layout: Layout, recipe: Recipe, meanings: Meanings, exported: Meanings | None
) -> list[Surveyed]:
    """Returns the episodes that the piece's cuts make of it. Its outline must fit the layout.

    If the `exported` meanings are given, what tells copies apart is measured too.
    """
    episode, layout = dataset.episode(piece.episode), layout.of_episode(piece.episode)
    whole = _with_all_fields(episode, piece, layout, recipe)
    if whole.problems:
        return [whole]
    try:
        parts = [
            timeline_of(episode, each, layout, recipe) for each in split_where_moving(episode, meanings, whole.steps)
        ]
    except NoTimelineError as error:
        whole.add_problem(MISMATCH, str(error))
        return [whole]
    kept = [timeline for timeline in parts if len(timeline) >= (FEWEST_STEPS if len(parts) > 1 else 1)]
    if not kept:
        cause = "Its cuts leave only single steps." if len(parts) > 1 else "The recipe's shifts leave it no row."
        whole.add_problem(MISMATCH, cause)
        return [whole]
    lost = lost_outcomes(episode, Steps(tuple(run for timeline in kept for run in timeline.covered().runs)))
    whole.lost_outcomes = tuple(name for name in lost if name in layout.used_fields)
    whole.lost_single_steps = len(kept) < len(parts)
    whole.ignores_stamps = bool(recipe.rate and not recipe.fps) and ignores_stamps(episode)
    whole.likenesses = likenesses_of(dataset, episode, layout, meanings, exported) if exported else ()
    surveyed = []
    for at, timeline in enumerate(kept):
        each = replace(whole, steps=timeline.kept, follows_a_cut=bool(at), spans={}, largest={})
        each.covered, each.length = timeline.covered(), len(timeline)
        each.repeated_rows = int((timeline.counts == 0).sum())
        _examine(each, dataset, episode, timeline, layout, recipe)
        surveyed.append(each)
    return surveyed


def _with_all_fields(episode: Episode, piece: Piece, layout: Layout, recipe: Recipe) -> Surveyed:
    """Leaves out the steps at either end that lack a value or a frame, where that is allowed."""
    steps, first = piece.steps_of(episode), _first_complete_step(episode, layout)
    surveyed = Surveyed(piece, digest=episode.digest, success=episode.success, starts_late=first > steps[0])
    steps = steps.at_rows(steps.count_before(first), None)
    if not steps:
        surveyed.add_problem(MISMATCH, f"A camera, action or state has no value until step {first}, after its end.")
        return surveyed
    surveyed.steps, problems = _with_frames(episode, layout, steps, recipe)
    surveyed.lacked_frames = len(surveyed.steps) < len(steps)
    surveyed.problems = [replace(problem, episode=piece.episode) for problem in problems]
    return surveyed


def _examine(
    surveyed: Surveyed, dataset: Dataset, episode: Episode, timeline: Timeline, layout: Layout, recipe: Recipe
) -> None:
    errors = _errors(_as_exported(dataset, episode, layout, surveyed.steps), surveyed)
    problems = [each for each in errors if each.check not in recipe.allow or not each.can_be_allowed]
    if all(problem.is_still_state for problem in problems):  # the plan may yet let those pass
        problems += [*_inexact(episode, layout, timeline), *_summed_turns(episode, layout)]
        problems += _too_long(layout, len(timeline), recipe)
        problems += _measure_cameras(surveyed, episode, timeline, layout, recipe)
        _measure_rows(surveyed, episode, timeline, layout, recipe)
    surveyed.problems = [replace(problem, episode=surveyed.piece.episode) for problem in problems]


def _first_complete_step(episode: Episode, layout: Layout) -> int:
    """Returns the first step of a log at which every camera, action and state has a value."""
    cameras = [episode.cameras[each.field].first_step for each in layout.cameras]
    vectors = [each for each in layout.features if each.is_vector]
    return max([0, *cameras, *(episode.signals[name].first_step for each in vectors for name in each.fields)])


def _with_frames(episode: Episode, layout: Layout, steps: Steps, recipe: Recipe) -> tuple[Steps, list[Problem]]:
    for name in (feature.field for feature in layout.cameras):
        has_frame = steps.take(episode.cameras[name].has_frames())
        if has_frame.all():
            continue
        framed = np.flatnonzero(has_frame)
        is_one_run = len(framed) > 1 and framed[-1] - framed[0] + 1 == len(framed)
        if not (is_one_run and recipe.cut_missing):
            count, first = (~has_frame).sum(), steps[int(has_frame.argmin())]
            message = f"It has no frame of {name} for {counted(int(count), 'row')}, first at step {first}."
            return steps, [Problem(UNREADABLE, message, culprit=name, can_be_cut=bool(is_one_run))]
        steps = steps.at_rows(int(framed[0]), int(framed[-1]) + 1)
    return steps, []


def _as_exported(dataset: Dataset, episode: Episode, layout: Layout, steps: Steps) -> EpisodeData:
    """Keeps only the exported fields, dimensions and steps. A signal in a vector takes that vector's role."""
    used = layout.used_fields
    roles = {own: role for role, name in VECTORS.items() if (vector := layout.feature(name)) for own in vector.fields}
    signals = {
        name: replace(
            (each := _with_exported_dimensions(name, signal, layout)),
            values=steps.take(each.values),
            first_step=steps.count_before(each.first_step),
            role=roles.get(name, each.role),
        )
        for name, signal in episode.signals.items()
        if name in used
    }
    cameras = {name: camera for name, camera in episode.cameras.items() if name in used}
    exported = replace(episode, length=len(steps), signals=signals, cameras=cameras)
    # An error is certain, so no check that finds one rests on a meaning.
    return EpisodeData(dataset, Meanings(), exported, None, Depth.ROWS, cutoff=0)


def _with_exported_dimensions(name: str, signal: Signal, layout: Layout) -> Signal:
    parts = (part for feature in layout.features for part in feature.parts if part.field == name)
    columns = sorted({column for part in parts for column in part.columns_in(signal)})
    if len(columns) == signal.width:
        return signal
    labels = signal.labels
    return replace(signal, values=signal.rows[:, columns], names=[labels[at] for at in columns], groups={}, bounds=None)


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


def _inexact(episode: Episode, layout: Layout, timeline: Timeline) -> Iterator[Problem]:
    """No type holds both fractions and every 64-bit integer."""
    for feature in layout.of_kind("numbers"):
        for name, rows in zip(feature.fields, parts_of(episode, feature, timeline), strict=True):
            if rows.dtype.kind in "iu" and not np.array_equal(rows.astype(feature.dtype).astype(rows.dtype), rows):
                message = f"Its {name} has whole numbers too large for {feature.dtype}, which {feature.name} needs."
                yield Problem(MISMATCH, message, culprit=name)


def _summed_turns(episode: Episode, layout: Layout) -> Iterator[Problem]:
    """Two turns given as quaternions are joined by their product, and nothing says in which order to multiply."""
    for feature in (each for each in layout.of_kind("numbers") if len(each.dimensions) >= QUATERNION):
        if (is_summed := np.array([each.is_summed for each in feature.dimensions])).any():
            squares = np.where(is_summed, chosen_columns(episode, feature).astype(np.float64) ** 2, np.nan)
            norms = sliding_window_view(squares, QUATERNION, axis=1).sum(axis=2)
            if (np.abs(norms - 1) < UNIT_NORM).all(axis=0).any():
                message = (
                    f"Its {feature.name} has changes per step that look like a quaternion, which cannot be summed "
                    "for a new rate. Leave those dimensions out, or correct their meaning in the layout."
                )
                yield Problem(MISMATCH, message)


def _too_long(layout: Layout, rows: int, recipe: Recipe) -> Iterator[Problem]:
    periods = np.diff((np.arange(rows) / layout.fps).astype(np.float32))
    is_uneven = np.abs(periods - 1 / layout.fps) > TOLERANCE_S
    if recipe.is_v2 and is_uneven.any():
        seconds = f"{is_uneven.argmax() / layout.fps:,.0f} s"
        message = f"It lasts over {seconds}, after which openpi's LeRobot refuses the timestamps. Trim it, or use v3.0."
        yield Problem(MISMATCH, message)
    elif rows / layout.fps > MAX_VIDEO_S and layout.of_kind("video"):
        yield Problem(MISMATCH, f"It lasts over {MAX_VIDEO_S} s, after which LeRobot cannot find its frames. Trim it.")


def _measure_rows(surveyed: Surveyed, episode: Episode, timeline: Timeline, layout: Layout, recipe: Recipe) -> None:
    steps, piece = timeline.steps().tolist(), surveyed.piece
    tasks, others = tasks_of(episode, piece, steps, recipe), list[str]()
    for feature in layout.of_kind("task number"):
        others += numbered_texts(episode, feature, piece, timeline.steps(feature.shift).tolist())
    surveyed.tasks = tuple(dict.fromkeys(tasks + others))
    surveyed.has_task = bool(piece.task or episode.task or recipe.task)
    surveyed.subtasks = tuple(filter(None, dict.fromkeys(subtasks_of(episode, piece, steps))))
    for feature in layout.of_kind("numbers"):
        surveyed.size += len(steps) * int(np.prod(feature.shape)) * np.dtype(feature.dtype).itemsize
        if feature.is_vector:
            surveyed.largest[feature.name] = float(np.abs(numbers_of(episode, feature, timeline).astype(float)).max())
    surveyed.longest_gap = _longest_gap(episode.clock.periods, surveyed.steps)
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


def _measure_cameras(
    surveyed: Surveyed, episode: Episode, timeline: Timeline, layout: Layout, recipe: Recipe
) -> Iterator[Problem]:
    for feature in layout.cameras:
        name, steps = feature.field, timeline.steps(feature.shift).tolist()
        try:
            camera = exported_camera(episode.cameras[name], feature)
            if feature.kind == "image":
                stored = len(camera.stored(steps[len(steps) // 2]) or b"")
                surveyed.size += len(steps) * stored or encoded_size("image", feature.shape, len(steps))
                continue
            surveyed.spans[feature.name] = copyable_span(camera, feature, timeline.unbroken(feature.shift), recipe)
            if feature.depth and not camera.info().encoding.endswith(DEPTH_CODEC.pixel_format):
                surveyed.unencodable += (feature.name,)
        except UnavailableError:
            raise
        except DatasetError as error:
            yield Problem(UNREADABLE, str(error), culprit=name)


def encoded_size(kind: str, shape: tuple[int, ...], frames: int) -> int:
    return int(frames * shape[0] * shape[1] * BYTES_PER_PIXEL[kind])
