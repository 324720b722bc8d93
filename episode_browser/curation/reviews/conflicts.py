"""Finds where a change repeats someone else's, or replaces one that its page has not shown."""

from collections.abc import Iterable
from dataclasses import dataclass

from .history import ChangeRequest, Signature
from .review import Edit, Review


class ConflictError(Exception):
    """Someone else has set a task, outcome or trim that the change would replace unseen. The text is for the user."""


@dataclass(frozen=True)
class Overlap:
    """Compares a request with one episode's stored edits."""

    request: ChangeRequest
    review: Review
    stored: list[tuple[int, Signature, Edit]]
    """The edits are in their order, each with the number of its change."""

    def is_agreement(self, edit: Edit) -> bool:
        """Whether an edit that changes nothing must be stored, so that it stays if another tab undoes its own."""
        earlier = [(self._is_own(by), other) for _, by, other in self.stored if other.field == edit.field]
        return not all(is_own for is_own, _ in earlier) and earlier[-1] != (True, edit)

    def overridden(self, edits: Iterable[Edit]) -> set[str]:
        """Returns whose verdict the edits replace unseen. Raises ConflictError for a task, outcome or trim."""
        since, authors = self.request.since, set[str]()
        if since is None or since >= self.review.change:
            return authors
        known = (edit for change, by, edit in self.stored if change <= since or self._is_own(by))
        shown = Review(self.review.episode).edited(known)
        for edit in edits:
            if edit.replaces(shown) == edit.replaces(self.review):
                continue
            others = [by for _, by, other in self.stored if other.field == edit.field and not self._is_own(by)]
            author = others[-1].author or "someone"
            if edit.part != "verdict":
                raise ConflictError(f"Meanwhile, {author} has {_describe(self.review, edit)}.")
            if self.review.verdict:
                authors.add(author)
        return authors

    def _is_own(self, signature: Signature) -> bool:
        return (signature.author, _tab_of(signature.request)) == (self.request.author, _tab_of(self.request.id))


def _tab_of(request_id: str) -> str:
    return request_id.rpartition(".")[0]


def _describe(review: Review, edit: Edit) -> str:
    whose = f"the {edit.part} of episode {review.episode}"
    if edit.part == "task":
        return f"set {whose} to “{review.task[:200]}”" if review.task else f"restored {whose}"
    if edit.part == "outcome":
        return f"set {whose} to {review.outcome}" if review.outcome else f"removed {whose}"
    return f"set {whose} to steps {review.trim[0]}–{review.trim[1]}" if review.trim else f"removed {whose}"
