"""Statistics and checks: `examine` reads one episode, a `Tally` gathers the reports, and `judge` weighs them."""

from .catalogue import CHECKS, Finding, Severity
from .examine import Report, content_digest, examine
from .judge import Verdict, judge
from .tally import Tally, spread_out

__all__ = [
    "CHECKS",
    "Finding",
    "Report",
    "Severity",
    "Tally",
    "Verdict",
    "content_digest",
    "examine",
    "judge",
    "spread_out",
]
