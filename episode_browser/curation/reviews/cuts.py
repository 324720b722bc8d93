"""Trims of many episodes at once, such as "the first 5 steps and the last 2 seconds"."""

from dataclasses import dataclass

from .review import FEWEST_STEPS, Edit, Review, Span, partial_trim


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
        if trim is None or not (self.at_start or self.at_end):
            return []
        return [partial_trim("cut", trim, length, (self.at_start, length - 1 - self.at_end))]
