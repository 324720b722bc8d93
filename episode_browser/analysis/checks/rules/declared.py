"""Compares the statistics that a dataset declares with those of its rows and frames."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ....loaders.errors import counted
from ....loaders.readers import Array
from ..check import Check, Evidence
from ..colours import Colours, bounds_of_all, bounds_of_any_sample
from ..episode_data import EpisodeData
from ..finding import Finding, format_distinctly
from ..frames import decoded_cameras
from ..moments import Bounds, Distribution, quantiles
from ..statistics import DatasetStatistics
from .cameras import working_cameras

ROUNDING = 1e-3  # Sums of squares in float32 lose this share of a value's size.
DECLARED_QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
CODEC_NOISE = 0.02  # A codec may add or remove this much deviation, where white is 1.
CHANNELS = ("red", "green", "blue")

Measured = list[Finding | Colours]


class FalseStatistics(Check[Measured]):
    name = "statistics"
    title = "Declared statistics disagree"
    reason = "Training normalises with the declared values, so inputs and targets are scaled wrongly."
    remedy = "Export the dataset, which computes them again."
    needs = "declared statistics; those of the whole dataset also need every episode"
    evidence = Evidence(plots_whole_episode=True)
    common_remedy = ""
    is_mended_by_dropping = False
    STATISTICS_TOLERANCE = 0.05  # A declared statistic may be off by this share of the dimension's range.
    PIXEL_MEAN_TOLERANCE = 0.1  # A camera's declared mean may be off by this much, where white is 1.
    PIXEL_STD_FACTOR = 2  # Its declared deviation may be this many times too large or too small.

    def measure(self, data: EpisodeData) -> Measured | None:
        comparable = {
            name: distribution
            for name, distribution in data.distributions.items()
            if name in data.declared and distribution.moments.count.min() == distribution.steps
        }
        measured: Measured = []
        for name, distribution in comparable.items():
            found, std = distribution.moments.bounds(), distribution.moments.named()["std"]
            # Writers differ on dividing by n or by n - 1.
            found["std"] = std, std * np.sqrt(1 + 1 / max(distribution.steps - 1, 1))
            measured += self._worst_disagreement(name, distribution.labels, data.declared[name], found)
        of_cameras = self._measure_cameras(data)
        return measured + of_cameras if comparable or of_cameras else None

    def _measure_cameras(self, data: EpisodeData) -> Measured:
        cameras = {name: each for name, each in data.once(decoded_cameras).items() if each.pixels}
        if not cameras:
            return []
        measured: Measured = []
        working = working_cameras(data)  # Other checks say better what is wrong with the rest.
        for name, camera in cameras.items():
            frames = list(camera.pixels.values())
            measured.append(Colours.of(name, frames, len(data.episode)))
            if name in working:
                measured += self._wrong_colours(name, data.declared.get(name, {}), bounds_of_any_sample(frames))
        return measured

    def count_checked(self, measured: int, dataset: DatasetStatistics) -> int:
        return len(dataset.ids) if set(dataset.declared) & set(dataset.distributions) else measured

    def assess(self, measurements: Mapping[int, Measured], dataset: DatasetStatistics) -> Iterable[Finding]:
        for name, distribution in dataset.distributions.items():
            if name in dataset.declared:
                found = distribution.moments.bounds() | _quantile_bounds(distribution)
                for finding in self._worst_disagreement(name, distribution.labels, dataset.declared[name], found):
                    yield replace(finding, example=distribution.place_of_extreme(finding.column or 0, is_highest=True))
        by_camera = defaultdict[str, list[Colours]](list)
        for measured in measurements.values():
            for colours in (each for each in measured if isinstance(each, Colours)):
                by_camera[colours.camera].append(colours)
        for name, episodes in by_camera.items():
            if len(episodes) == len(dataset.ids):
                yield from self._wrong_colours(name, dataset.declared.get(name, {}), bounds_of_all(episodes))
        # Training takes a camera's statistics from the whole dataset's, where there are any.
        superseded = by_camera.keys() & dataset.declared.keys()
        for episode, measured in measurements.items():
            findings = (each for each in measured if isinstance(each, Finding) and each.field not in superseded)
            yield from (replace(finding, episode=episode) for finding in findings)

    def _wrong_colours(self, name: str, declared: Mapping[str, Array], found: Bounds) -> list[Finding]:
        """Both sides have only sampled the pixels, and the writer's were not compressed yet, so this is generous."""
        slack, factor = self.PIXEL_MEAN_TOLERANCE, self.PIXEL_STD_FACTOR
        (least_std, most_std), (least_mean, most_mean) = found["std"], found["mean"]
        allowed = {
            "std": (least_std / factor - CODEC_NOISE, most_std * factor + CODEC_NOISE),
            "mean": (least_mean - slack, most_mean + slack),
        }
        for statistic, (least, most) in allowed.items():
            claimed = declared.get(statistic, np.empty(0))
            if len(claimed) == 1:  # It stands for all channels together.
                claimed, least, most = claimed.repeat(3), np.full(3, least.min()), np.full(3, most.max())
            if len(claimed) not in (3, 4):  # Those of a camera that is stored as an array are by pixel.
                continue
            beyond = np.nan_to_num(np.maximum(least - claimed[:3], claimed[:3] - most), nan=np.inf)
            channel = int(beyond.argmax())
            if beyond[channel] > 0:
                stored = np.mean(found[statistic], axis=0)[channel]
                message = (
                    f"The {statistic} of {name}[{CHANNELS[channel]}] is about {stored:.2g} on a scale from 0 to 1, "
                    f"but {claimed[channel]:.3g} is declared."
                )
                return [self.finding(message, name)]
        return []

    def _worst_disagreement(
        self, name: str, labels: list[str], declared: Mapping[str, Array], found: Bounds
    ) -> list[Finding]:
        (low, _), (_, high) = found["min"], found["max"]
        tolerance = self.STATISTICS_TOLERANCE * (high - low) + ROUNDING * np.maximum(np.abs(low), np.abs(high)) + 1e-6
        worst, findings = 1.0, []
        for statistic, (least, most) in found.items():
            if (claimed := declared.get(statistic)) is None:
                continue
            if len(claimed) != len(labels):
                width = counted(len(labels), "dimension")
                return [self.finding(f"{name} has {width}, but is declared with {len(claimed)}.", name)]
            distance = np.where(np.isfinite(claimed), np.maximum(least - claimed, claimed - most), np.inf)
            off = np.where(np.isfinite(least), distance / tolerance, 0)
            column = int(off.argmax())
            if off[column] > worst:
                worst = off[column]
                dimension = name if len(labels) == 1 else f"{name}[{labels[column]}]"
                stored, said = format_distinctly(float(least[column] + most[column]) / 2, float(claimed[column]))
                message = f"The {statistic} of {dimension} is {stored}, but {said} is declared."
                findings = [self.finding(message, name, column=column)]
        return findings


def _quantile_bounds(distribution: Distribution) -> Bounds:
    columns, bounds = distribution.columns(), {}
    for statistic, level in DECLARED_QUANTILES.items():
        # This allows four standard errors of the sampled rank, and a step either way for how the writer interpolates.
        sampling = 4 * np.sqrt(level * (1 - level) / max(len(columns[0]), 1)) if distribution.rank_error else 0
        slack = sampling + 1 / distribution.steps
        least, most = quantiles(columns, [max(level - slack, 0), min(level + slack, 1)])
        bounds[statistic] = least, most
    return bounds
