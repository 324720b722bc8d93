"""Trims of many episodes at once, such as "the first 5 steps and the last 2 seconds"."""

from dataclasses import dataclass

from .review import Edit, Review, Span

FEWEST_STEPS = 2


@dataclass(frozen=True)
class Cut:
    """Steps to leave out, counted from the source's ends. So cutting twice cuts no more than once."""

    at_start: int
    at_end: int

    def trim(self, review: Review, length: int) -> Span | None:
        """Within any trim that the episode has. None if too little would be left."""
        first, last = review.trim or (0, length - 1)
        first, last = max(first, self.at_start), min(last, length - 1 - self.at_end)
        return (first, last) if last - first + 1 >= FEWEST_STEPS else None

    def edits(self, review: Review, length: int) -> list[Edit]:
        trim = self.trim(review, length)
        return [] if trim in (None, (0, length - 1)) else [Edit("trim", trim)]
