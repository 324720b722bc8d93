"""What people decide about episodes: verdicts, trims, tasks, segments and notes."""

from .catalogue import Catalogue, Sighting
from .files.writing import as_csv, as_json
from .history import Outcome, Request, login_name
from .keep_list import KeepList, keep_list
from .review import Edit, LabelledSegment, Note, Review
from .state import Reviews, Unsettled
from .store import Ledger

__all__ = [
    "Catalogue",
    "Edit",
    "KeepList",
    "LabelledSegment",
    "Ledger",
    "Note",
    "Outcome",
    "Request",
    "Review",
    "Reviews",
    "Sighting",
    "Unsettled",
    "as_csv",
    "as_json",
    "keep_list",
    "login_name",
]
