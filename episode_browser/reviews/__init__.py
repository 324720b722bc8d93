"""The user's decisions to keep or drop episodes."""

from .exchange import as_csv, as_json, read_file
from .ledger import Ledger
from .store import VERDICTS, Review

__all__ = ["VERDICTS", "Ledger", "Review", "as_csv", "as_json", "read_file"]
