"""Chooses the predictions of a clip's plots, and the chunks that each frame shows."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...analysis.predictions import Chunks
from ...analysis.predictions.forms import SENTENCES, Form
from ...player.groups import Series
from ...player.predictions import predicted_in
from ..charts.layout import Chart, Forecast, Line, lines_of
from ..charts.style import PALETTE
from ..scene.scene import Scene

COLOURS = [PALETTE[index] for index in (2, 3, 6, 4, 5, 7)]  # by a policy's place, as in the player
DOUBTS: dict[Form, str] = {"normalised": "looks normalised", "changes": "looks like changes", "far off": "far off"}
OPACITIES = 1, 0.3, 0.22, 0.15  # of the latest chunk, and of those before it


class ClipPredictions:
    """A policy that cannot be shown gets a note, and hides no other."""

    def __init__(self, scene: Scene) -> None:
        member = scene.members[0]
        self.notes: list[str] = []
        self.doubts: dict[str, str] = {}
        """It has a few words on each policy whose values may not be actions, for whoever gets only the file."""
        self._shown: list[tuple[str, str, Chunks]] = []
        if not scene.policies:
            return
        if changes := [each for each in scene.view.shaping if each != "normalised"]:
            self.notes.append(f"The predictions are left out, since the plots show the {changes[0]}.")
            return
        attached = [each.name for each in member.dataset.predictions]
        evaluators = [each for each in member.reviewed.policies.evaluators.current() if each.name in scene.policies]
        for each in predicted_in(member.episode, evaluators):
            if each.errors is None:
                why = each.problem or f"They have no file for {member.name}."
                self.notes.append(f"The predictions {each.name} are left out. {why}")
                continue
            if each.errors.form:
                self.notes.append(f"The predictions {each.name}: {SENTENCES[each.errors.form]}")
                self.doubts[each.name] = DOUBTS[each.errors.form]
            self._shown.append((each.name, COLOURS[attached.index(each.name) % len(COLOURS)], each.errors.chunks))

    def __bool__(self) -> bool:
        return bool(self._shown)

    def has(self, series: Series) -> bool:
        return any(chunks.signal == series.signal for _, _, chunks in self._shown)

    def of(self, series: Series, *, is_discrete: bool) -> Iterator[Forecast]:
        for name, colour, chunks in self._shown:
            if chunks.signal == series.signal:
                values = chunks.values[:, :, chunks.columns.index(series.column)]
                yield Forecast(name, colour, chunks.steps, values, is_discrete)


def chunks_at(
    chart: Chart, forecast: Forecast, steps: range, ticks: Iterable[int], *, has_earlier: bool
) -> Iterator[tuple[Line, float]]:
    """Yields the chunk that was predicted at each tick or last before it, after fainter earlier ones."""
    for tick in ticks:
        latest = int(np.searchsorted(forecast.steps, tick, "right")) - 1
        for age, opacity in reversed(list(enumerate(OPACITIES if has_earlier else [1]))):
            if age <= latest:
                curve = forecast.chunk(latest - age, steps)
                yield from ((line, opacity) for line in lines_of(curve, chart.area, steps, chart.action_range))
