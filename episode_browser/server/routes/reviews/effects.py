"""Tells a page which steps a change would remove, before it is made."""

from ....curation.reviews import Review
from ....curation.reviews.spans import without
from .payloads import Effect


def effect_of(before: Review, after: Review, length: int) -> Effect:
    """Steps that the review leaves out already are neither kept nor removed."""
    kept = after.kept_spans(length) if after.is_kept() or not before.is_kept() else ()
    return {"id": before.episode, "length": length, "kept": kept, "removed": without(before.kept_spans(length), kept)}
