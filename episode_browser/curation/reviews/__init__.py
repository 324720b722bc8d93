"""What people decide about episodes: verdicts, outcomes, tags, trims, cuts, tasks, segments and notes."""

from .catalogue import Catalogue, Fingerprint
from .files.writing import as_csv, as_json
from .history import ChangeRequest, ChangeResult, login_name
from .keep_list import KeepList, keep_list
from .review import Edit, LabelledSegment, Note, Review
from .spans import Span
from .state import Reviews, Unsettled
from .store import ReviewStore

__all__ = [
    "Catalogue",
    "ChangeRequest",
    "ChangeResult",
    "Edit",
    "Fingerprint",
    "KeepList",
    "LabelledSegment",
    "Note",
    "Review",
    "ReviewStore",
    "Reviews",
    "Span",
    "Unsettled",
    "as_csv",
    "as_json",
    "keep_list",
    "login_name",
]
