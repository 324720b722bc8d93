"""One policy's errors over all the episodes for which it has predictions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...loaders.errors import DatasetError, counted, short_list
from ...loaders.readers import Array
from .errors import WORST_MOMENTS, EpisodeErrors, Totals
from .forms import SENTENCES, Form

WORST_OF_AN_EPISODE = 3


@dataclass(eq=False)
class Summary:
    """It is begun with the first episode, and does not change once the last has been added."""

    name: str
    signal: str
    labels: list[str]
    weights: Array
    is_choice: bool
    unit: str
    own: Totals
    repeating: Totals
    by_episode: dict[int, float] = field(default_factory=dict)
    """The mean error of each episode, by its number."""
    asked: dict[int, int] = field(default_factory=dict)
    """A hash of the steps at which the policy was asked, by episode."""
    moments: list[tuple[float, int, int]] = field(default_factory=list)
    """The error, episode and step of each episode's worst moments."""
    forms: Counter[Form | None] = field(default_factory=Counter)
    refused: list[DatasetError] = field(default_factory=list)
    strays: list[int] = field(default_factory=list)
    """These episodes have a file, but the dataset lacks them."""

    @classmethod
    def like(cls, name: str, errors: EpisodeErrors) -> "Summary":
        nothing = Totals(*np.zeros((2, 0, len(errors.labels))))
        unit = "standard deviations" if errors.spread.moves.any() else "the action's own units"
        if errors.is_choice:
            unit = "shares of wrong choices"
        weights = errors.spread.weights
        return cls(name, errors.chunks.signal, errors.labels, weights, errors.is_choice, unit, nothing, nothing)

    def add(self, episode_id: int, errors: EpisodeErrors) -> None:
        if (errors.chunks.signal, errors.labels) != (self.signal, self.labels):
            cause = f"the action of episode {episode_id} has other dimensions than those before it"
            raise DatasetError(f"The predictions {self.name}", cause, "Evaluate such episodes by themselves.")
        self.own, self.repeating = self.own + errors.own, self.repeating + errors.repeating
        self.by_episode[episode_id] = errors.own.overall(self.weights)
        self.asked[episode_id] = hash(errors.chunks.steps.tobytes())
        self.moments += [(error, episode_id, step) for step, error in errors.worst[:WORST_OF_AN_EPISODE]]
        self.forms[errors.form] += 1

    @property
    def horizon(self) -> int:
        return len(self.own.sums)

    @property
    def warnings(self) -> list[str]:
        """They say why the figures may mean nothing."""
        found = [form for form, _ in self.forms.most_common() if form]
        is_common = 2 * self.forms[None] <= len(self.by_episode)
        return [SENTENCES[found[0]]] if is_common else []

    @property
    def notes(self) -> list[str]:
        """They say what the figures leave out."""
        notes = []
        if self.is_choice:
            notes.append(f"{self.signal} is a choice, so its error is the share of wrong choices.")
        if constant := [label for label, weight in zip(self.labels, self.weights, strict=True) if not weight]:
            notes.append(f"The mean leaves out what does not move in the recording: {short_list(constant, 6)}.")
        if self.strays:
            files = counted(len(self.strays), "file")
            notes.append(f"The dataset has no episode for {files}, numbered {short_list(self.strays, 6)}.")
        return notes

    @property
    def sentence(self) -> str:
        """Says how the policy compares with repeating the last action."""
        own, repeating = self.own.by_horizon(self.weights), self.repeating.by_horizon(self.weights)
        places = np.flatnonzero(np.isfinite(own) & np.isfinite(repeating))
        behind = places[own[places] >= repeating[places]]
        if not len(places):
            return "It cannot be compared with repeating the last action, as no chunk has an action before it."
        if not len(behind):
            return "It is closer than repeating the last action" + (", at every step ahead." if len(own) > 1 else ".")
        if len(behind) == len(places):
            return "It is no closer than repeating the last action."
        if behind[-1] < places[-1]:
            return f"It is closer than repeating the last action from {counted(behind[-1] + 1, 'step')} ahead on."
        return f"It is closer than repeating the last action at only {len(places) - len(behind)} of {len(own)} steps."

    def as_json(self) -> dict[str, Any]:
        """docs/predictions.md describes the keys."""
        worst = sorted(self.moments, key=lambda moment: -moment[0])[:WORST_MOMENTS]

        def figures(totals: Totals) -> dict[str, Any]:
            return {
                "error": _numbers(totals.overall(self.weights)),
                "error_by_horizon": _numbers(totals.means),
                "mean_by_horizon": _numbers(totals.by_horizon(self.weights)),
            }

        return {
            "name": self.name,
            "field": self.signal,
            "dimensions": self.labels,
            "episodes": len(self.by_episode),
            "horizon": self.horizon,
            "unit": self.unit,
            **figures(self.own),
            "repeating": figures(self.repeating),
            "worst": [{"episode": episode, "step": step, "error": error} for error, episode, step in worst],
            "sentence": self.sentence,
            "warnings": self.warnings,
            "notes": self.notes,
            "refused": list(map(str, self.refused)),
        }


def _numbers(values: Array | float) -> Any:
    """JSON has no NaN."""
    return np.ma.masked_invalid(values).tolist()


def comparison_notes(summaries: Sequence[Summary]) -> list[str]:
    """Says why the mean errors of several policies cannot simply be ranked."""
    notes = []
    if len({each.horizon for each in summaries}) > 1:
        notes.append("The policies' horizons differ, so compare them at the same number of steps ahead.")
    if len({frozenset(each.asked) for each in summaries}) > 1:
        notes.append("The policies were run on different episodes, which may explain a difference in their errors.")
    elif len({frozenset(each.asked.items()) for each in summaries}) > 1:
        notes.append(
            "The policies were asked at different steps, which may explain a small difference in their errors."
        )
    return notes
