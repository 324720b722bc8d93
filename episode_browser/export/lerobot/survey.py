"""The second pass over each chosen episode, with the layout known: its size, its texts and its problems."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ...analysis.checks.sketch import VideoSpan, longest_gap
from ...analysis.meaning import Meanings
from ...curation.reviews.review import FEWEST_STEPS
from ...loaders.errors import DatasetError, UnavailableError, counted
from ...loaders.model import Dataset, Episode
from .choices import Piece
from .codecs import copyable_span
from .copies import Likeness, likenesses_of
from .flags import lost_outcomes
from .joining import split_where_moving
from .layout import Layout
from .obstacles import ERRORS, errors_in, what_cannot_be_held
from .problems import MISMATCH, RATE, UNREADABLE, Problem
from .recipe import TRAIN, Recipe
from .rows import numbers_of
from .shaped import Shaped
from .steps import Steps
from .texts import numbered_texts, subtasks_of, tasks_of
from .timeline import NoTimelineError, ignores_stamps
from .videos import DEPTH_CODEC

BYTES_PER_PIXEL = {"video": 0.05, "image": 0.3}  # a guess, for what has to be encoded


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
    episode = dataset.episode(piece.episode)
    whole = _with_all_fields(episode, piece, layout, recipe)
    if whole.problems:
        return [whole]
    try:
        runs = split_where_moving(episode, meanings, whole.steps)
        parts = [Shaped.of(episode, piece, steps, layout, recipe) for steps in runs]
    except NoTimelineError as error:
        whole.add_problem(MISMATCH, str(error))
        return [whole]
    kept = [shaped for shaped in parts if len(shaped) >= (FEWEST_STEPS if len(parts) > 1 else 1)]
    if not kept:
        cause = "Its cuts leave only single steps." if len(parts) > 1 else "The recipe's shifts leave it no row."
        whole.add_problem(MISMATCH, cause)
        return [whole]
    lost = lost_outcomes(episode, Steps(tuple(run for shaped in kept for run in shaped.timeline.covered().runs)))
    whole.lost_outcomes = tuple(name for name in lost if name in layout.used_fields)
    whole.lost_single_steps = len(kept) < len(parts)
    whole.ignores_stamps = bool(recipe.rate and not recipe.fps) and ignores_stamps(episode)
    whole.likenesses = likenesses_of(dataset, episode, layout, meanings, exported) if exported else ()
    surveyed = [replace(whole, follows_a_cut=bool(at), spans={}, largest={}) for at in range(len(kept))]
    for each, shaped in zip(surveyed, kept, strict=True):
        _examine(each, dataset, shaped)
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


def _examine(surveyed: Surveyed, dataset: Dataset, shaped: Shaped) -> None:
    timeline = shaped.timeline
    surveyed.steps, surveyed.covered, surveyed.length = timeline.kept, timeline.covered(), len(timeline)
    surveyed.repeated_rows = int((timeline.counts == 0).sum())
    problems = errors_in(dataset, shaped)
    if all(problem.is_still_state for problem in problems):  # the plan may yet let those pass
        problems += [*what_cannot_be_held(shaped), *_measure_cameras(surveyed, shaped)]
        _measure_rows(surveyed, shaped)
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


def _measure_rows(surveyed: Surveyed, shaped: Shaped) -> None:
    episode, layout, timeline = shaped.episode, shaped.layout, shaped.timeline
    others = [text for feature in layout.of_kind("task number") for text in numbered_texts(shaped, feature)]
    surveyed.tasks = tuple(dict.fromkeys(tasks_of(shaped) + others))
    surveyed.has_task = bool(shaped.piece.task or episode.task or shaped.recipe.task)
    surveyed.subtasks = tuple(filter(None, dict.fromkeys(subtasks_of(shaped))))
    for feature in layout.of_kind("numbers"):
        surveyed.size += len(shaped) * int(np.prod(feature.shape)) * np.dtype(feature.dtype).itemsize
        if feature.is_vector:
            surveyed.largest[feature.name] = float(np.abs(numbers_of(episode, feature, timeline).astype(float)).max())
    surveyed.longest_gap = longest_gap(episode, surveyed.steps.runs)
    warnings = [*episode.read_warnings]
    warnings += [each for feature in layout.cameras for each in episode.cameras[feature.field].info().warnings]
    reported_elsewhere = {RATE, *(check.name for check in ERRORS)}
    texts = (each.text for each in warnings if each.kind not in reported_elsewhere)
    surveyed.loader_warnings = tuple(dict.fromkeys(texts))


def _measure_cameras(surveyed: Surveyed, shaped: Shaped) -> Iterator[Problem]:
    for feature in shaped.layout.cameras:
        name, steps = feature.field, shaped.steps(feature)
        try:
            camera = shaped.camera(feature)
            if feature.kind == "image":
                stored = len(camera.stored(steps[len(steps) // 2]) or b"")
                surveyed.size += len(steps) * stored or encoded_size("image", feature.shape, len(steps))
                continue
            unbroken = shaped.timeline.unbroken(feature.shift)
            surveyed.spans[feature.name] = copyable_span(camera, feature, unbroken, shaped.recipe)
            if feature.depth and not camera.info().encoding.endswith(DEPTH_CODEC.pixel_format):
                surveyed.unencodable += (feature.name,)
        except UnavailableError:
            raise
        except DatasetError as error:
            yield Problem(UNREADABLE, str(error), culprit=name)


def encoded_size(kind: str, shape: tuple[int, ...], frames: int) -> int:
    return int(frames * shape[0] * shape[1] * BYTES_PER_PIXEL[kind])
