"""What in an episode's rows stops its export: the errors of the checks, and what LeRobot cannot hold."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...analysis.checks import CHECKS, Depth, Finding
from ...analysis.checks.episode_data import EpisodeData
from ...analysis.meaning import Meanings
from ...loaders.model import Dataset, Episode, Signal
from .layout import Layout
from .problems import MISMATCH, Problem
from .recipe import Recipe
from .rows import chosen_columns, parts_of
from .shaped import Shaped
from .timeline import Timeline
from .vectors import VECTORS
from .videos import TOLERANCE_S

MAX_VIDEO_S = 2048  # beyond it, float32 timestamps are coarser than LeRobot's tolerance
QUATERNION, UNIT_NORM = 4, 0.002
ERRORS = [check for check in CHECKS if check.severity == "error"]


def errors_in(dataset: Dataset, shaped: Shaped) -> list[Problem]:
    """Returns the errors in the exported fields, dimensions and steps, but for those that the recipe allows."""
    # An error is certain, so no check that finds one rests on a meaning.
    data = EpisodeData(dataset, Meanings(), as_exported(shaped), None, Depth.ROWS, cutoff=0)
    return [each for each in _errors(data, shaped) if each.check not in shaped.recipe.allow or not each.can_be_allowed]


def what_cannot_be_held(shaped: Shaped) -> Iterator[Problem]:
    yield from _inexact(shaped.episode, shaped.layout, shaped.timeline)
    yield from _summed_turns(shaped.episode, shaped.layout)
    yield from too_long(shaped.layout, len(shaped), shaped.recipe)


def as_exported(shaped: Shaped) -> Episode:
    """A signal that goes into a vector takes that vector's role."""
    episode, layout, steps, used = shaped.episode, shaped.layout, shaped.timeline.kept, shaped.layout.used_fields
    roles = {own: role for role, name in VECTORS.items() if (vector := layout.feature(name)) for own in vector.fields}
    signals = {}
    for name in filter(used.__contains__, episode.signals):
        signal = _with_exported_dimensions(name, episode.signals[name], layout)
        values, first_step = steps.take(signal.values), steps.count_before(signal.first_step)
        signals[name] = replace(signal, values=values, first_step=first_step, role=roles.get(name, signal.role))
    cameras = {name: camera for name, camera in episode.cameras.items() if name in used}
    return replace(episode, length=len(steps), signals=signals, cameras=cameras)


def _with_exported_dimensions(name: str, signal: Signal, layout: Layout) -> Signal:
    parts = (part for feature in layout.features for part in feature.parts if part.field == name)
    columns = sorted({column for part in parts for column in part.columns_in(signal)})
    if len(columns) == signal.width:
        return signal
    labels = signal.labels
    return replace(signal, values=signal.rows[:, columns], names=[labels[at] for at in columns], groups={}, bounds=None)


def _errors(data: EpisodeData, shaped: Shaped) -> Iterator[Problem]:
    steps = shaped.timeline.kept
    for check in ERRORS:
        findings: list[Finding] = check.measure(data) or []
        for finding in (finding for finding in findings if finding.severity == "error"):
            if finding.field in data.episode.cameras and finding.step is not None:
                continue  # rows with no frame, which are known to lie outside the steps
            signal = data.episode.signals.get(finding.field or "")
            is_still_state = signal is not None and signal.role in check.placeholder_roles
            message = finding.message
            if finding.step is not None and shaped.piece.cuts:
                message += f" That is in its steps {steps}, which its cuts leave, when numbered from 0."
            elif finding.step is not None and steps[0]:
                message += f" Steps count from {steps[0]}, where its trim begins."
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


def too_long(layout: Layout, rows: int, recipe: Recipe) -> Iterator[Problem]:
    periods = np.diff((np.arange(rows) / layout.fps).astype(np.float32))
    is_uneven = np.abs(periods - 1 / layout.fps) > TOLERANCE_S
    if recipe.is_v2 and is_uneven.any():
        seconds = f"{is_uneven.argmax() / layout.fps:,.0f} s"
        message = f"It lasts over {seconds}, after which openpi's LeRobot refuses the timestamps. Trim it, or use v3.0."
        yield Problem(MISMATCH, message)
    elif rows / layout.fps > MAX_VIDEO_S and layout.of_kind("video"):
        yield Problem(MISMATCH, f"It lasts over {MAX_VIDEO_S} s, after which LeRobot cannot find its frames. Trim it.")
