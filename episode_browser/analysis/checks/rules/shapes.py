"""Compares the shapes that an episode stores with the declared ones, and with the other episodes'."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise

from ....formatting import shape_text
from ....loaders.errors import counted
from ....loaders.model import Field
from ....loaders.readers import CameraInfo
from ..check import ComparingCheck, EpisodeCheck
from ..episode_data import EpisodeData
from ..finding import Finding
from ..statistics import DatasetStatistics


class WrongShape(EpisodeCheck):
    name = "shape"
    title = "Shape is not the declared one"
    reason = "Training builds its network for the declared shape, and fails or resizes when the data has another."
    remedy = "Declare the stored shape, or convert the data to the declared one."
    common_remedy = ""
    needs = "declared shapes"
    explains = ("resolution",)

    def covers(self, own: Finding, other: Finding) -> bool:
        return own.field == other.field

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        compared = [(field, stored) for field in data.dataset.schema if (stored := _as_stored(field, data))]
        findings = []
        for field, (text, fits) in compared:
            if not fits:
                shape = shape_text(field.shape)
                findings.append(self.finding(f"{field.name} {text}, but its declared shape is {shape}.", field.name))
        return findings if compared else None


def _as_stored(field: Field, data: EpisodeData) -> tuple[str, bool] | None:
    """Returns the stored shape in words and whether it fits, or None if there is nothing to compare."""
    if field.kind not in ("signal", "camera") or not field.shape or None in field.shape:
        return None
    if (signal := data.episode.signals.get(field.name)) is not None:
        # Writers differ on whether one value has the shape (1,) or none, and on flattening.
        fits = math.prod(side or 0 for side in field.shape) == signal.width
        return f"has {counted(signal.width, 'value')} a step", fits
    info = data.cameras.get(field.name)
    if isinstance(info, CameraInfo) and len(field.shape) > 1:
        # The channels may be declared first, last or not at all.
        return f"is {info.height} high and {info.width} wide", (info.height, info.width) in pairwise(field.shape)
    return None


Sizes = list[tuple[str, int, int]]


class OtherResolution(ComparingCheck[Sizes]):
    name = "resolution"
    title = "Another resolution"
    reason = "Pictures of two sizes cannot be put in one batch, and they often come from another camera."
    remedy = "Drop the episode, or resize its frames."
    needs = "cameras, in three episodes or more"

    def measure(self, data: EpisodeData) -> Sizes | None:
        return [
            (name, info.width, info.height)
            for name, info in data.cameras.items()
            if isinstance(info, CameraInfo) and not data.episode.cameras[name].is_placeholder
        ] or None

    def assess(self, measurements: Mapping[int, Sizes], dataset: DatasetStatistics) -> Iterable[Finding]:
        counts = defaultdict[str, Counter[tuple[int, int]]](Counter)
        for sizes in measurements.values():
            for name, width, height in sizes:
                counts[name][width, height] += 1
        usual = {name: max(sizes, key=lambda size: (sizes[size], size)) for name, sizes in counts.items()}
        for episode, sizes in measurements.items():
            for name, width, height in sizes:
                if (width, height) != usual[name] and counts[name][usual[name]] > 1:
                    others = shape_text(usual[name])
                    yield self.finding(f"{name} is {width} × {height}, where {others} is usual.", name, episode=episode)
