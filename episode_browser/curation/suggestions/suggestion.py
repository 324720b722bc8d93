"""A proposed change to one episode's review."""

from dataclasses import dataclass, field

from ...analysis.pictures.cells import Box
from ..reviews import Edit, Review, Span
from ..reviews.review import FEWEST_STEPS, PartialTrim, cut_out

TITLES = {
    "failed": "Drop what failed",
    "odd-ending": "Drop what looks failed",
    "detour": "Drop retries and swings",
    "broken": "Drop what is broken",
    "copy": "Drop copies",
    "reset": "Trim resets",
    "stale-steps": "Trim stale first steps",
    "idle-start": "Trim idle starts",
    "idle-end": "Trim idle ends",
    "pause": "Cut pauses",
}
"""By kind, in the order in which suggestions are listed."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    episode: int
    kind: str
    reason: str
    length: int
    """The episode has so many steps."""
    step: int
    """This step shows the reason best."""
    drop: bool = False
    trim: Span | None = None
    """These steps stay."""
    cuts: tuple[Span, ...] = ()
    camera: str | None = None
    box: Box | None = None
    usual: tuple[int, int] | None = None
    """An episode and its step to show beside it: a usual one, or a copy's twin."""
    link: str | None = field(default=None, compare=False)
    """A link to the step, which `suggest_reviews` fills in."""

    @property
    def title(self) -> str:
        return TITLES[self.kind]

    def edits(self, review: Review) -> list[Edit]:
        """Returns the edits that would change the review. They overrule no Keep, and never leave too few steps."""
        edits = [Edit("verdict", "drop")] if self.drop and review.verdict != "keep" else []
        if self.trim:
            edits += PartialTrim("within", self.trim, self.length).edits(review)
        if self.cuts and review.edited([*edits, cut_out(self.cuts)]).kept_steps(self.length) >= FEWEST_STEPS:
            edits.append(cut_out(self.cuts))
        return review.effective(edits)

    def applied_to(self, review: Review) -> Review:
        return review.edited(self.edits(review))


@dataclass(frozen=True)
class Suggestions:
    items: list[Suggestion]
    remarks: list[str]
    """These sentences say what the outcomes rest on, and what could not be judged."""
    lacks_pictures: bool
    """Sampling the pictures would let it say more."""
