"""What stops an export."""

from dataclasses import dataclass

UNFIT, UNSETTLED, UNREADABLE, RATE = "layout", "unsettled", "unreadable", "rate"
NEVER_ALLOWED = (UNREADABLE, "checksum", UNFIT)


@dataclass(frozen=True)
class Problem:
    check: str
    message: str
    episode: int | None = None
    culprit: str | None = None
    """Leaving out this field would mend it."""
    can_be_cut: bool = False
    is_still_state: bool = False
    source: int = 0

    @property
    def can_be_allowed(self) -> bool:
        return self.check not in NEVER_ALLOWED and not self.can_be_cut
