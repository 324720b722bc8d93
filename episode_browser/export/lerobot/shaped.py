"""An episode of a source, seen through a recipe."""

from dataclasses import dataclass
from typing import Self

from ...loaders.model import Episode
from ...loaders.readers import Camera
from .choices import Piece
from .layout import Feature, Layout
from .pictures import exported_camera
from .recipe import Recipe
from .steps import Steps
from .timeline import Timeline, timeline_of


@dataclass(frozen=True)
class Shaped:
    episode: Episode
    piece: Piece
    layout: Layout
    """It has this episode's own shifts, flips and swaps."""
    recipe: Recipe
    timeline: Timeline

    @classmethod
    def of(cls, episode: Episode, piece: Piece, kept: Steps, layout: Layout, recipe: Recipe) -> Self:
        """Raises NoTimelineError."""
        layout = layout.of_episode(episode.id)
        return cls(episode, piece, layout, recipe, timeline_of(episode, kept, layout, recipe))

    def __len__(self) -> int:
        return len(self.timeline)

    def steps(self, feature: Feature | None = None) -> list[int]:
        """Returns each row's step, with the shift of this camera or text."""
        return list(self.timeline.steps(feature.shift if feature else 0).tolist())

    def camera(self, feature: Feature) -> Camera:
        return exported_camera(self.episode.cameras[feature.field], feature)
