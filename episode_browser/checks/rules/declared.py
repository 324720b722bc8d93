"""Compares the statistics that a dataset declares with those of its rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ...loaders import Array
from ...text.summary import counted
from ..check import EpisodeCheck
from ..episode_data import EpisodeData
from ..finding import Finding, told_apart
from ..moments import Distribution, quantiles
from ..statistics import DatasetStatistics

ROUNDING = 1e-3  # of a value's size: float32 sums of squares lose this much
DECLARED_QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}

Bounds = dict[str, tuple[Array, Array]]
"""Each statistic as the least and the most that it can be."""


class FalseStatistics(EpisodeCheck):
    name = "statistics"
    title = "Declared statistics disagree"
    severity = "warning"
    reason = "Training normalises with the declared values, so inputs and targets are scaled wrongly."
    remedy = "Export the dataset, which computes them again from the rows."
    needs = "declared statistics; those of the whole dataset also need every episode"
    common_remedy = ""
    is_mended_by_dropping = False
    STATISTICS_TOLERANCE = 0.05

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        comparable = {
            name: distribution
            for name, distribution in data.distributions.items()
            if name in data.declared and distribution.moments.count.min() == distribution.steps
        }
        findings: list[Finding] = []
        for name, distribution in comparable.items():
            found = _exactly(distribution)
            # Writers differ on dividing by n or by n - 1.
            found["std"] = found["std"][0], found["std"][0] * np.sqrt(1 + 1 / max(distribution.steps - 1, 1))
            findings += self._worst_disagreement(name, distribution.labels, data.declared[name], found)
        return findings if comparable else None

    def count_checked(self, measured: int, dataset: DatasetStatistics) -> int:
        return len(dataset.ids) if set(dataset.declared) & set(dataset.distributions) else measured

    def assess(self, measurements: Mapping[int, list[Finding]], dataset: DatasetStatistics) -> Iterable[Finding]:
        for name, distribution in dataset.distributions.items():
            if name in dataset.declared:
                found = _exactly(distribution) | _quantile_bounds(distribution)
                for finding in self._worst_disagreement(name, distribution.labels, dataset.declared[name], found):
                    episode, step = distribution.extremes[1, :, finding.column or 0].tolist()
                    yield replace(finding, example=(episode, step))
        yield from super().assess(measurements, dataset)

    def _worst_disagreement(
        self, name: str, labels: list[str], declared: Mapping[str, Array], found: Bounds
    ) -> list[Finding]:
        low, high = found["min"][0], found["max"][1]
        tolerance = self.STATISTICS_TOLERANCE * (high - low) + ROUNDING * np.maximum(np.abs(low), np.abs(high)) + 1e-6
        worst, findings = 1.0, []
        for statistic, (least, most) in found.items():
            if (claimed := declared.get(statistic)) is None:
                continue
            if len(claimed) != len(labels):
                found = counted(len(labels), "dimension")
                return [self.finding(f"{name} has {found}, but is declared with {len(claimed)}.", name)]
            distance = np.where(np.isfinite(claimed), np.maximum(least - claimed, claimed - most), np.inf)
            off = np.where(np.isfinite(least), distance / tolerance, 0)
            column = int(off.argmax())
            if off[column] > worst:
                worst = off[column]
                dimension = name if len(labels) == 1 else f"{name}[{labels[column]}]"
                stored, said = told_apart(float(least[column] + most[column]) / 2, float(claimed[column]))
                findings = [
                    self.finding(
                        f"The {statistic} of {dimension} is {stored}, but {said} is declared.", name, column=column
                    )
                ]
        return findings


def _exactly(distribution: Distribution) -> Bounds:
    return {statistic: (values, values) for statistic, values in distribution.moments.named().items()}


def _quantile_bounds(distribution: Distribution) -> Bounds:
    columns, bounds = distribution.columns(), {}
    for statistic, level in DECLARED_QUANTILES.items():
        # Four standard errors of the sampled rank, and a step either way for the writer's way to interpolate.
        sampling = 4 * np.sqrt(level * (1 - level) / max(len(columns[0]), 1)) if distribution.rank_error else 0
        slack = sampling + 1 / distribution.steps
        least, most = quantiles(columns, [max(level - slack, 0), min(level + slack, 1)])
        bounds[statistic] = least, most
    return bounds
