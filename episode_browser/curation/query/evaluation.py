"""Evaluates checked expressions. The engine is given only the columns that they name."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from ...loaders.readers import Array
from .engine import EngineError, QueryError, run
from .expression import Term, alias, without_aliases
from .quoting import quoted_name

SUMS_UP = "it sums up all rows", "To compare each row with all, write as in steps > avg(steps) over ()."

Columns = Callable[[str], pa.Array]
"""Returns a column by its name."""


def holds(terms: Sequence[Term], columns: Columns, count: int) -> Array:
    """Returns for each row whether all the conditions are true. An unknown value makes none true."""
    result = np.ones(count, bool)
    if not terms:
        return result
    # A window function may reorder the rows, so they then carry their numbers.
    has_numbers = any(term.windows or not term.names for term in terms)
    selected = [f"({term.sql}) IS TRUE, typeof({term.sql}) = 'BOOLEAN'" for term in terms]
    given = {alias(name): columns(name) for term in terms for name in term.names}
    answer = _run(f"SELECT {', '.join(selected + ['n'] * has_numbers)} FROM t", given, count if has_numbers else None)
    if len(answer) != count:
        raise QueryError(*SUMS_UP)
    for at, term in enumerate(terms):
        if count and not answer[2 * at + 1][0].as_py():
            raise QueryError(f"{without_aliases(term.sql)[:100]} is not true or false", "Compare it with something.")
        result &= answer[2 * at].to_numpy()
    if has_numbers:
        result[answer["n"].to_numpy()] = result.copy()
    return result


def ordered(terms: Sequence[Term], columns: Columns, ranks: Columns, count: int) -> Array:
    """Returns the rows' numbers in order, with ties as they were. A key that is just a column goes by its `ranks`."""
    if not terms:
        return np.arange(count)
    given, keys = {}, []
    for at, term in enumerate(terms):
        if not term.names:
            raise QueryError(f"{term.sql[:100]} names no column to sort by", "Write it as in `task, steps desc`.")
        if term.sql == alias(name := min(term.names)):
            given[f"rank{at}"] = ranks(name)
            keys.append(f"rank{at} {term.direction}")
        else:
            given |= {alias(name): columns(name) for name in term.names}
            keys.append(f"({term.sql}) {term.direction}")
    return np.asarray(_run(f"SELECT n FROM t ORDER BY {', '.join(keys)}, n", given, count)[0].to_numpy(), np.int64)


def _run(sql: str, given: dict[str, pa.Array], numbered: int | None) -> pa.Table:
    numbers = {} if numbered is None else {"n": pa.array(np.arange(numbered, dtype=np.int32))}
    try:
        return run(sql, pa.table(given | numbers))
    except EngineError as error:
        if "GROUP BY" in str(error):
            raise QueryError(*SUMS_UP) from error
        cause = re.sub(r"^[\w ]+ Error: ", "", without_aliases(str(error)).splitlines()[0]).split(". You might")[0]
        raise QueryError(cause.rstrip(".!")[:300], _advice(given)) from error


def _advice(given: dict[str, pa.Array]) -> str:
    if lists := [without_aliases(name) for name, column in given.items() if pa.types.is_list(column.type)]:
        return f"{lists[0]} is a list, so write 'word' in {quoted_name(lists[0])}."
    return "Compare numbers with numbers, and text with text in 'single quotes'."
