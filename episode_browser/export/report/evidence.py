"""The plot and the frames that show a finding, beside those of a usual episode."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from ...analysis.checks import Evidence, Finding, checks_by_name
from ...analysis.meaning import Meanings, dimension_name, motion_signals
from ...analysis.scan import Snapshot
from ...loaders.errors import DatasetError, UnavailableError, malformed_as_error
from ...loaders.model import Episode, Role
from ...loaders.readers import Camera, PictureKind
from ...player.pictures import data_url
from ..charts.layout import RULER_HEIGHT, Curve, Plot, extent, lay_out
from ..charts.rendering import as_svg
from ..charts.style import PALETTE, Box

FRAME_HEIGHT, MOST_FRAMES, MOST_CURVES = 180, 4, 3
PLOT_WIDTH, PLOT_HEIGHT = 440, 150
LEAST_CONTEXT = 20  # steps on either side
SEPARATE_SCALES = 8  # Plots whose ranges differ by a larger factor may each have their own scale.


class Picture(TypedDict):
    source: str | None  # It is a data URL, or None if the frame cannot be decoded.
    caption: str
    step: int | None
    isMarked: bool


class Exhibit(TypedDict):
    episode: int
    role: str
    task: str | None
    plot: str | None
    frames: list[Picture]
    isHalf: bool  # It is one large frame, to be shown beside the other exhibit's.


@dataclass(frozen=True)
class Subject:
    """One episode, and the steps to show of it."""

    episode: Episode
    role: str
    marked: range | None
    is_at_fault: bool = False


def evidence_for(finding: Finding, snapshot: Snapshot, read: Callable[[int], Episode]) -> list[Exhibit]:
    """Returns no exhibits for a fault of the metadata alone. Raises UnavailableError."""
    if finding.place is None:
        return []
    number, step = finding.place
    own, evidence = read(number), checks_by_name()[finding.check].evidence
    if finding.other is not None and evidence.shows_start_of_other:
        return [_start("Before", read(finding.other), finding.field), _start("After", own, finding.field)]
    marked = None if step is None else range(step, max(finding.last_step or step, step) + 1)
    subjects = [Subject(own, "With the finding", marked, is_at_fault=True)]
    if finding.other is not None and evidence.shows_end_of_other:
        before = read(finding.other)
        subjects.append(Subject(before, "The end of the one before", range(len(before) - 1, len(before))))
    elif finding.other is not None:
        subjects.append(Subject(read(finding.other), "Its twin", None))
    if (usual := usual_episode(finding, snapshot)) is not None:
        other = read(usual)
        moment = None if marked is None or marked.start >= len(other) else marked
        if marked and marked.start > 0 and marked.stop == len(own):  # A fault at the end is set beside the other's end.
            moment = range(max(len(other) - len(marked), 0), len(other))
        subjects.append(Subject(other, "A usual one", moment))
    with np.errstate(all="ignore"):
        plots = _plots(finding, evidence, subjects, snapshot.statistics.meanings)
    return [
        {
            "episode": subject.episode.id,
            "role": subject.role,
            "task": subject.episode.task,
            "plot": plot,
            "frames": _frames(finding, evidence, subject, 2 if plot else MOST_FRAMES),
            "isHalf": False,
        }
        for subject, plot in zip(subjects, plots, strict=True)
    ]


def grouping_for(finding: Finding) -> str | None:
    """Returns the column whose groups are the episodes before and after the finding, if it is about a change."""
    return "scene" if checks_by_name()[finding.check].evidence.shows_start_of_other else None


def _start(role: str, episode: Episode, camera_name: str | None) -> Exhibit:
    frames = [
        _frame(camera, camera.first_step, f"first frame of {name}", is_marked=False, height=2 * FRAME_HEIGHT)
        for name, camera in episode.cameras.items()
        if name == camera_name and len(camera)
    ]
    return {"episode": episode.id, "role": role, "task": episode.task, "plot": None, "frames": frames, "isHalf": True}


def usual_episode(finding: Finding, snapshot: Snapshot) -> int | None:
    """Picks an episode without this finding: if possible one with no warning, of the same task, and typical of it.

    It is a recorded failure only if all others are too.
    """
    statistics, assessment = snapshot.statistics, snapshot.assessment
    is_own = statistics.ids == (finding.place or (-1,))[0]
    is_candidate = statistics.is_readable & (statistics.lengths > 0) & ~is_own & (statistics.ids != finding.other)
    is_candidate[assessment.positions_with(finding.check)] = False
    is_in_every_episode = finding.shared_by and finding.episode is None and finding not in assessment.members
    if is_in_every_episode or not is_candidate.any():
        return None
    lengths, distances = statistics.lengths[is_candidate], snapshot.measures["distance"].values[is_candidate]
    is_other_task = statistics.tasks[is_candidate] != statistics.tasks[is_own.argmax()]
    has_warning, has_failed = assessment.is_faulty[is_candidate], statistics.successes[is_candidate] == 0
    order = np.lexsort((np.abs(lengths - np.median(lengths)), distances, is_other_task, has_warning, has_failed))
    return int(statistics.ids[is_candidate][order[0]])


def _plots(finding: Finding, evidence: Evidence, subjects: list[Subject], meanings: Meanings) -> list[str | None]:
    dimensions = _dimensions(finding, evidence, subjects[0].episode, meanings)
    curves = [_curves(evidence, subject, dimensions) for subject in subjects]
    extents, shared = list(map(extent, curves)), extent([curve for each in curves for curve in each])
    plots: list[str | None] = []
    for subject, own, bounds in zip(subjects, curves, extents, strict=True):
        if bounds is None or shared is None:
            plots.append(None)
            continue
        is_dwarfed = evidence.allows_separate_scales and 0 < SEPARATE_SCALES * np.ptp(bounds) < np.ptp(shared)
        plot = Plot("", own, bounds if is_dwarfed else shared, subject.marked if subject.is_at_fault else None)
        steps = range(int(own[0].steps[0]), int(own[0].steps[-1]) + 1)
        chart = lay_out(plot, Box(0, 0, PLOT_WIDTH - 14, PLOT_HEIGHT - RULER_HEIGHT), steps, label_width=68)
        drawing = as_svg(chart, PLOT_WIDTH, PLOT_HEIGHT).encode(errors="replace")
        plots.append(f"data:image/svg+xml;base64,{base64.b64encode(drawing).decode()}")
    return plots


def _dimensions(finding: Finding, evidence: Evidence, episode: Episode, meanings: Meanings) -> list[tuple[str, int]]:
    """Returns the finding's dimension with its paired action or state, or else the dimensions that move most."""
    if finding.field in episode.cameras or not len(episode):
        return []
    if finding.field not in episode.signals and not evidence.plots_motion:
        return []
    name = finding.field if finding.field in episode.signals else None
    name = name or next(iter(motion_signals(episode)), None)
    if name is None:
        return []
    signal = episode.signals[name]
    if finding.column is None:
        rows = np.nan_to_num(signal.rows.astype(np.float64), posinf=0, neginf=0)
        step = finding.place[1] if finding.place and evidence.plots_largest_leaps else None
        sizes = np.abs(rows[step] - rows[step - 1]) if step else np.ptp(rows, axis=0)
        return [(name, column) for column in np.argsort(-sizes, kind="stable")[:MOST_CURVES].tolist()]
    pairs = [
        ((pairing.action, action), (pairing.state, state))
        for pairing in meanings.pairings(episode.signals)
        for action, state in pairing.columns.items()
    ]
    own = name, finding.column
    return [own, *(other for pair in pairs if own in pair for other in pair if other != own)][:2]


def _curves(evidence: Evidence, subject: Subject, dimensions: list[tuple[str, int]]) -> list[Curve]:
    episode, marked, curves = subject.episode, subject.marked, list[Curve]()
    first, stop = 0, len(episode)
    if marked and not evidence.plots_whole_episode:
        context = max(LEAST_CONTEXT, len(marked) // 2)
        first, stop = max(marked.start - context, 0), marked.stop + context
    for name, column in dimensions:
        if (signal := episode.signals.get(name)) is None or column >= signal.width or len(signal) <= first:
            continue
        label, values = dimension_name(name, signal, column), signal.rows[:, column].astype(np.float64)
        if signal.role is Role.TIME and evidence.plots_clock_drift and episode.fps:
            label, values = (
                "seconds behind the declared rate",
                values - values[0] - np.arange(len(values)) / episode.fps,
            )
        elif signal.role is Role.TIME:
            label, values = "seconds since the step before", np.diff(values, prepend=np.nan)
        steps = np.arange(len(values))[first:stop]
        curves.append(Curve(label, PALETTE[len(curves)], steps, values[steps], is_dashed=len(curves) == 1))
    return curves


def _frames(finding: Finding, evidence: Evidence, subject: Subject, most: int) -> list[Picture]:
    episode, marked, last = subject.episode, subject.marked, len(subject.episode) - 1
    colour = [name for name, camera in episode.cameras.items() if camera.kind is PictureKind.COLOUR]
    infos = episode.inspect_cameras()
    working = [name for name in colour if not isinstance(infos[name], DatasetError)]
    names = sorted(working, key=lambda name: episode.cameras[name].is_placeholder)
    if finding.field in episode.cameras:
        names = [finding.field, *(name for name in names if name != finding.field)] if finding.field in colour else []
    if not names or last < 0:
        return []
    if marked is None and evidence.shows_every_camera and len(names) > 1:
        return [_frame(episode.cameras[name], last // 2, name, is_marked=False) for name in names[:most]]
    wanted = [last // 2, last, 0]
    if marked is not None:
        wanted = [marked[0], marked[0] - 1, marked.stop, marked[-1], marked.stop + 1]
    if marked is None or len(marked) == 1:
        most = min(most, 3)
    steps = list(dict.fromkeys(step for step in wanted if 0 <= step <= last))[:most]
    camera, at_fault = episode.cameras[names[0]], marked if marked and subject.is_at_fault else ()
    return [_frame(camera, step, f"step {step:,}", is_marked=step in at_fault) for step in sorted(steps)]


def _frame(camera: Camera, step: int, caption: str, *, is_marked: bool, height: int = FRAME_HEIGHT) -> Picture:
    try:
        with malformed_as_error("This camera", f"the frame of step {step}"):
            source = data_url(camera.picture(step, height))
    except UnavailableError:
        raise
    except DatasetError:
        source = None
    return {"source": source, "caption": caption, "step": step, "isMarked": is_marked}
