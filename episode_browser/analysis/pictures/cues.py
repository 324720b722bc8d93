"""How much an episode stands out in one respect, and where."""

from dataclasses import dataclass, field

import numpy as np

from ...loaders.readers import Array
from ..meaning import groups_of
from .cells import Box

FEWEST_PEERS = 6  # Fewer episodes do not tell what is usual.
USUAL_QUANTILE = 0.7  # Up to three in ten episodes can be odd without raising the bar.
STANDS_OUT = 2.5


@dataclass(frozen=True, slots=True)
class Place:
    """What to show of a cue."""

    camera: str | None = None
    step: int | None = None
    span: tuple[int, int] | None = None
    box: Box | None = None
    other_task: int | None = None  # This is the number of the task that the pictures fit better.
    is_still: bool = False  # The picture stands still, although the arm moves.


@dataclass(frozen=True, eq=False)
class Cue:
    strengths: Array
    """By position: about 1 or less for a usual episode, and NaN for one that could not be compared."""
    places: dict[int, Place] = field(default_factory=dict)

    @classmethod
    def unknown(cls, count: int) -> "Cue":
        return cls(np.full(count, np.nan, np.float32))

    def raise_to(self, other: "Cue") -> None:
        """Takes over the other's strength and place for each episode in which that is the stronger."""
        is_stronger = ~(other.strengths <= self.strengths) & ~np.isnan(other.strengths)
        self.strengths[is_stronger] = other.strengths[is_stronger]
        for position in [at for at in self.places if is_stronger[at]]:
            del self.places[position]
        self.places.update((at, place) for at, place in other.places.items() if is_stronger[at])


def relative(scores: Array, tasks: Array, noise: float | Array) -> Array:
    """Divides the scores, which have a row for each episode, by those that are usual in its task.

    A small task is measured against all. `noise` is a score that means nothing even where the usual one is zero.
    """
    usual = np.broadcast_to(np.quantile(scores, USUAL_QUANTILE, axis=0), scores.shape).copy()
    for members in groups_of(tasks):
        if len(members) >= FEWEST_PEERS:
            usual[members] = np.quantile(scores[members], USUAL_QUANTILE, axis=0)
    return np.asarray(scores / (usual + noise))
