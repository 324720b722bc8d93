"""How a layout names dimensions: `FIELD` for all, `FIELD[2:5]` for a run, and `FIELD[2]` or `FIELD[LABEL]` for one."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

RUN = re.compile(r"(.*)\[([0-9]{1,9}):([0-9]{1,9})\]", re.DOTALL)
SHORTEST_RUN = 3  # Fewer dimensions are named one by one, which is easier to read.


def keys_naming(keys: Iterable[str], field: str, column: int, label: str) -> list[str]:
    """Returns those of the keys that include the dimension. The last is the most specific, and overrides the rest."""
    known = list(keys)
    runs = [run for key in known if (run := RUN.fullmatch(key)) and run[1] == field]
    covering = [run for run in runs if int(run[2]) <= column < int(run[3])]
    longest_first = [run[0] for run in sorted(covering, key=lambda run: (int(run[2]) - int(run[3]), run[0]))]
    return [key for key in (field, *longest_first, f"{field}[{column}]", f"{field}[{label}]") if key in known]


def keyed(field: str, labels: Sequence[str], values: Sequence[str | None]) -> dict[str, str]:
    """Gives each dimension its value with few keys, since links carry them. A dimension with None gets no key."""
    found = {}
    for value, run in groupby(range(len(labels)), values.__getitem__):
        columns = list(run)
        if value is None:
            continue
        if len(columns) == len(labels):
            found[field] = value
        elif len(columns) >= SHORTEST_RUN:
            found[f"{field}[{columns[0]}:{columns[-1] + 1}]"] = value
        else:
            for column in columns:
                found[_key_of_one(field, labels, column)] = value
    return found


def _key_of_one(field: str, labels: Sequence[str], column: int) -> str:
    """Takes the label, else the column, else a run of one: the first that names no other dimension."""
    spellings = [f"{field}[{part}]" for part in (labels[column], column)]
    ambiguous = {
        key for at, label in enumerate(labels) if at != column for key in keys_naming(spellings, field, at, label)
    }
    return next((key for key in spellings if key not in ambiguous), f"{field}[{column}:{column + 1}]")
