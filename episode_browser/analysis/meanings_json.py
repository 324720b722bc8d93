"""A dataset's meanings as the rows of a table, for the pages, the commands and the export. The keys are public."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import TypedDict

from ..loaders.model import CLOSING_KINDS, naming
from .meaning import FieldMeanings, Meanings

RUNS_NAMED = 4
INDEXED = re.compile(r"(.+)\[\d+\]")


class MeaningRow(TypedDict):
    """It stands for all the dimensions of a field that mean the same, and are known in the same way."""

    field: str
    columns: list[int]
    dimensions: list[str]
    kind: str
    is_gripper: bool
    closed: str | None
    basis: str
    reason: str
    closed_basis: str | None
    closed_reason: str | None


def meaning_rows(meanings: Meanings) -> list[MeaningRow]:
    return [
        _row(name, known, columns) for name, known in meanings.fields.items() for columns in _alike_columns(name, known)
    ]


def _alike_columns(name: str, known: FieldMeanings) -> list[list[int]]:
    """Each hand keeps rows of its own, since two may close on different sides. So does padding."""
    alike, zeros = defaultdict[object, list[int]](list), set(known.zeros)
    for column, (label, each) in enumerate(zip(known.labels, known.meanings, strict=True)):
        hand = naming.side_of(f"{name} {label}") if each.is_gripper else None
        alike[each.kind, each.basis, each.closed, each.closed_basis, hand, column in zeros].append(column)
    return list(alike.values())


def _row(name: str, known: FieldMeanings, columns: list[int]) -> MeaningRow:
    own = [known.meanings[column] for column in columns]
    labels = [known.labels[column] for column in columns]
    return {
        "field": name,
        "columns": columns,
        "dimensions": labels,
        "kind": own[0].kind,
        "is_gripper": own[0].is_gripper,
        "closed": own[0].closed,
        "basis": own[0].basis,
        "reason": _commonest([each.reason for each in own], labels),
        "closed_basis": own[0].closed_basis,
        "closed_reason": _commonest([each.closed_reason for each in own], labels) or None,
    }


def _commonest(reasons: Sequence[str], labels: Sequence[str]) -> str:
    """A reason that does not hold for all the dimensions says for which one it does."""
    counts = Counter(filter(None, reasons))
    reason = max(counts, key=counts.__getitem__, default="")
    return reason if len(counts) < 2 else f"{reason} (That is for dimension {labels[reasons.index(reason)]}.)"


def dimensions_text(row: MeaningRow) -> str:
    """Names the row's dimensions in short: a run of them by its first and its last."""
    labels, runs = row["dimensions"], []
    for (_, stem), run in groupby(range(len(labels)), lambda at: (row["columns"][at] - at, label_stem(labels[at]))):
        own = [labels[at] for at in run]
        if stem and len(own) > 1:
            runs.append(f"{own[0].removesuffix(']')}–{own[-1].removeprefix(f'{stem}[')}")
        else:
            runs += [f"{own[0]} – {own[-1]}"] if len(own) > 2 else own
    return ", ".join([*runs[:RUNS_NAMED], "…"] if len(runs) > RUNS_NAMED else runs)


def label_stem(label: str) -> str:
    """Returns the `joint` of `joint[3]`, and nothing for a label without an index."""
    return found[1] if (found := INDEXED.fullmatch(label)) else ""


def meaning_text(row: MeaningRow) -> str:
    """Spells the row's meaning as a layout would, and adds what that leaves out."""
    kind = f"gripper's {row['kind']}" if row["is_gripper"] and row["kind"] not in CLOSING_KINDS else row["kind"]
    return f"{kind}, closed {row['closed'] or 'side unknown'}" if row["is_gripper"] else kind
