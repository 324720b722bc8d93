"""What stops an export."""

from dataclasses import dataclass

from ...analysis.checks import CHECKS
from ...analysis.checks.rules.reading import Unreadable

# These are the export's own problems. RATE is a source far from the exported rate, which no check reports.
MISMATCH, UNSETTLED, RATE = "layout", "unsettled", "rate"
UNREADABLE = Unreadable.name
NEVER_ALLOWED = (MISMATCH, *(check.name for check in CHECKS if not check.can_be_allowed))


@dataclass(frozen=True)
class Problem:
    check: str
    message: str
    episode: int | None = None
    culprit: str | None = None
    """Leaving out this field would solve the problem."""
    can_be_cut: bool = False
    is_still_state: bool = False
    source: int = 0

    @property
    def can_be_allowed(self) -> bool:
        return self.check not in NEVER_ALLOWED and not self.can_be_cut
