"""What the pages are told of a dataset's meanings."""

from ..analysis.meaning import Meanings
from ..analysis.meanings_json import MeaningRow, dimensions_text, meaning_rows, meaning_text
from ..loaders.model import Dataset
from .payloads import MeaningsSpec


def meanings_version(meanings: Meanings) -> str:
    """It changes whenever a page that shows them should ask again."""
    return f"{meanings.digest} {meanings.episodes}"


def meanings_spec(meanings: Meanings, dataset: Dataset) -> MeaningsSpec:
    return {
        "version": meanings_version(meanings),
        "episodes": meanings.episodes,
        "isFromOne": meanings.episodes == 1 < len(dataset),
        "rows": [
            {**row, "names": dimensions_text(row), "meaning": meaning_text(row), "doubt": _doubt(row, meanings)}
            for row in meaning_rows(meanings)
        ],
        "warnings": list(meanings.warnings),
    }


def _doubt(row: MeaningRow, meanings: Meanings) -> str | None:
    """Nothing rests on padding, nor on a finger that takes no part in closing a hand that others close."""
    field, columns = row["field"], set(row["columns"])
    if columns <= set(meanings.fields[field].zeros):
        return None
    lacks_side = any(each.field == field and columns & set(each.columns) for each in meanings.without_closed_side)
    if lacks_side or (row["kind"] == "unknown" and row["basis"] != "set by the user"):
        return "unknown"
    return "guessed" if "guessed" in (row["basis"], row["closed_basis"]) else None
