"""Compares the shapes that a dataset declares with those that it stores."""

import math
from itertools import pairwise

from ...loaders import (
    CameraInfo,
    Field,
)
from ..check import EpisodeCheck
from ..episode_data import EpisodeData
from ..finding import Finding


class WrongShape(EpisodeCheck):
    name = "shape"
    title = "Shape is not the declared one"
    severity = "warning"
    reason = "Training builds its network for the declared shape, and fails or resizes when the data has another."
    remedy = "Declare the stored shape, or convert the data to the declared one."
    needs = "declared shapes"

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        compared = [(field, stored) for field in data.dataset.schema if (stored := _as_stored(field, data))]
        findings = [
            self.finding(
                f"{field.name} {text}, but its declared shape is {' × '.join(map(str, field.shape))}.", field.name
            )
            for field, (text, fits) in compared
            if not fits
        ]
        return findings if compared else None


def _as_stored(field: Field, data: EpisodeData) -> tuple[str, bool] | None:
    """What the episode holds, in words, and whether that fits. None if there is nothing to compare."""
    if field.kind not in ("signal", "camera") or not field.shape or None in field.shape:
        return None
    if (signal := data.episode.signals.get(field.name)) is not None:
        # Writers differ on whether one value has the shape (1,) or none, and on flattening.
        fits = math.prod(side or 0 for side in field.shape) == signal.width
        return f"has {signal.width:,} value{'s' * (signal.width != 1)} a step", fits
    info = data.cameras.get(field.name)
    if isinstance(info, CameraInfo) and len(field.shape) > 1:
        # The channels may be declared first, last or not at all.
        return f"is {info.height} high and {info.width} wide", (info.height, info.width) in pairwise(field.shape)
    return None
