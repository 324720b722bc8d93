"""Checks an expression, on the syntax tree that DuckDB's parser makes of it.

Only the expression's own nodes are taken from the tree, and written out again. So whatever else the text holds, such as
a second statement or a FROM, never reaches the engine.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from functools import cache, lru_cache
from typing import Any, Protocol

from ...loaders.errors import short_list
from .engine import EngineError, QueryError, run
from .quoting import quoted_name, quoted_value

Node = dict[str, Any]

LONGEST = 4000
CONTAINED = 0.7  # This is how alike a name is to one that it is a part of, as `gripper` is of `action[gripper]`.
PLAIN_NODES = {"BETWEEN", "CASE", "CAST", "COLLATE", "COMPARISON", "CONJUNCTION", "CONSTANT", "OPERATOR", "TYPE"}
EQUALITIES = {"COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_DISTINCT_FROM", "COMPARE_NOT_DISTINCT_FROM"}
MEMBERSHIPS = {"COMPARE_IN", "COMPARE_NOT_IN"}
# A function may not tell of the engine, make more rows, or answer differently each time.
FUNCTIONS = """
SELECT function_name FROM duckdb_functions() WHERE function_type IN ('scalar', 'aggregate', 'macro', 'window')
GROUP BY function_name HAVING NOT bool_or(
    coalesce(stability = 'VOLATILE', false)
    OR regexp_matches(function_name, '^(current_|pg_|json_(de)?serialize|getvariable|in_search_path|version)')
    OR regexp_matches(coalesce(macro_definition, ''), 'select|current_|unnest', 'i')
)
"""
EXAMPLE = "Write it in SQL, as in steps > 100 and task like '%cube%'."


class Vocabulary(Protocol):
    """The columns that an expression may name."""

    def resolve(self, name: str) -> str | None:
        """Returns the column's own name, which may differ in letter case."""

    def names(self) -> Iterable[str]: ...

    def choices(self, name: str) -> Sequence[str]:
        """Returns all the words that the column can hold, or nothing if it can hold any."""


@dataclass(frozen=True)
class Term:
    """One of the conditions that `and` joins, or one key of an order."""

    sql: str
    """Its columns stand under their `alias`."""
    names: frozenset[str]
    windows: tuple[frozenset[str], ...] = ()
    """For each window function, these are the columns by which it is partitioned."""
    direction: str = ""


def alias(name: str) -> str:
    """SQL ignores letter case even within quotes, and two dimensions may differ in nothing else."""
    return f"column_{name.encode(errors='surrogatepass').hex()}_"


def without_aliases(text: str) -> str:
    return re.sub(r"column_((?:[0-9a-f]{2})*)_", lambda found: bytes.fromhex(found[1]).decode(errors="replace"), text)


def conditions(text: str, vocabulary: Vocabulary) -> list[Term]:
    """Returns the conditions that must all hold. Raises QueryError."""
    return [_Binder(vocabulary).term(node) for node in parsed_conditions(text)]


def parsed_conditions(text: str) -> list[Node]:
    """It checks the syntax alone, which needs no table."""
    if not text.strip():
        return []
    statement = _parse("SELECT ", text)
    if len(statement["select_list"]) != 1 or statement["modifiers"]:
        raise QueryError("it is not one condition", "Join conditions with `and` or `or`.")
    return _conjuncts(statement["select_list"][0])


def orderings(text: str, vocabulary: Vocabulary) -> list[Term]:
    """Returns the keys of an order such as `task, loss desc`. Raises QueryError."""
    if not text.strip():
        return []
    modifiers = _parse("SELECT 1 ORDER BY ", text)["modifiers"]
    if len(modifiers) != 1:
        raise QueryError("it is more than an order", "Write it as in `task, steps desc`.")

    def direction(key: Node) -> str:
        nulls = "FIRST" if "FIRST" in key["null_order"] else "LAST"
        return f"{'DESC' if key['type'] == 'DESCENDING' else 'ASC'} NULLS {nulls}"

    return [_Binder(vocabulary).term(key["expression"], direction(key)) for key in modifiers[0]["orders"]]


def _parse(opening: str, text: str) -> Node:
    if len(text) > LONGEST:
        raise QueryError(f"it is longer than {LONGEST:,} characters", "Put a long list in a file of columns.")
    if "\0" in text or text != text.encode(errors="replace").decode():
        raise QueryError("it holds a character that is not text", EXAMPLE)
    try:
        parsed = json.loads(_call("json_serialize_sql", opening + text))
    except RecursionError:
        raise QueryError("it is nested too deeply", "Write a simpler one.") from None
    if parsed["error"] and parsed["error_type"] == "parser":
        raise QueryError(re.split(r"\n|\. Use ", parsed["error_message"])[0].rstrip("."), EXAMPLE)
    statement, bare = None if parsed["error"] or len(parsed["statements"]) != 1 else parsed["statements"][0], _bare()
    own = {"select_list": None, "modifiers": None}
    if statement is None or _without_places(statement["node"] | own) != _without_places(bare | own):
        raise QueryError("it is more than an expression", "It can read nothing but the columns of this table.")
    return dict(statement["node"])


@lru_cache(32)
def _call(function: str, argument: str) -> str:
    try:
        return str(run(f"SELECT {function}({quoted_value(argument)})")[0][0].as_py())
    except EngineError as error:
        raise QueryError(f"it cannot be read ({str(error).splitlines()[0][:200]})", EXAMPLE) from error


@cache
def _bare() -> Node:
    return dict(json.loads(_call("json_serialize_sql", "SELECT 1"))["statements"][0]["node"])


@cache
def _functions() -> frozenset[str]:
    return frozenset(run(FUNCTIONS)[0].to_pylist())


def _without_places(node: Node) -> Node:
    return {
        key: _without_places(value) if isinstance(value, dict) else value
        for key, value in node.items()
        if not key.startswith("query_location")
    }


def _conjuncts(node: Node) -> list[Node]:
    if node["type"] != "CONJUNCTION_AND" or node["alias"]:
        return [node]
    return [part for child in node["children"] for part in _conjuncts(child)]


def _spelt_name(node: Node) -> str | None:
    """Returns the name that the node spells, also `observation.state[z]` without its quotation marks."""
    if node.get("class") == "COLUMN_REF":
        return ".".join(node["column_names"])
    if node.get("type") == "ARRAY_EXTRACT" and (field := _spelt_name(node["children"][0])):
        part = node["children"][1]
        label = _spelt_name(part) or part.get("literal", {}).get("text")
        return label and f"{field}[{label}]"
    return None


def nearest(word: str, known: Iterable[str], quote: Callable[[str], str]) -> str:
    """Returns a sentence. Of equally near words, the one that comes first in `known` wins."""
    folded, by_folded = word.casefold()[:200], {each.casefold(): each for each in known}

    def likeness(other: str) -> float:
        shared = sum(block.size for block in SequenceMatcher(None, folded, other).get_matching_blocks())
        return max(shared / max(len(folded), len(other), 1), CONTAINED if folded in other else 0)

    near = set(get_close_matches(folded, by_folded, 5, cutoff=0))
    best = max((other for other in by_folded if other in near or folded in other), key=likeness)
    return f"The nearest is {quote(by_folded[best])}."


class _Binder:
    """Replaces the names in one term with their aliases, and refuses all that is not known to be harmless."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._names: set[str] = set()
        self._windows: list[frozenset[str]] = []

    def term(self, node: Node, direction: str = "") -> Term:
        try:
            statement = _bare() | {"select_list": [self._bound(node)]}
            tree = json.dumps({"error": False, "statements": [{"node": statement, "named_param_map": []}]})
        except RecursionError:
            raise QueryError("it is nested too deeply", "Write a simpler one.") from None
        if node["alias"]:
            raise QueryError(f"{node['alias'][:60]!r} follows a complete condition", "Join them with `and` or `or`.")
        sql = _call("json_deserialize_sql", tree).removeprefix("SELECT ")
        return Term(sql, frozenset(self._names), tuple(self._windows), direction)

    def _bound(self, node: Any) -> Any:
        if isinstance(node, list):
            return list(map(self._bound, node))
        if not isinstance(node, dict):
            return node
        if name := self._column(node):
            self._names.add(name)
            return {"class": "COLUMN_REF", "type": "COLUMN_REF", "alias": "", "column_names": [alias(name)]}
        if "class" in node:
            self._check(node)
        return {key: self._bound(value) for key, value in node.items()}

    def _column(self, node: Node) -> str | None:
        if (spelt := _spelt_name(node)) is None:
            return None
        if name := self._vocabulary.resolve(spelt):
            return name
        if node["class"] != "COLUMN_REF" and self._vocabulary.resolve(_spelt_name(node["children"][0]) or ""):
            return None  # It takes an item from a list, as in tags[1].
        advice = nearest(spelt, self._vocabulary.names(), quoted_name)
        raise QueryError(f"there is no column {spelt[:100]!r}", f"{advice} Text goes in 'single quotes'.")

    def _check(self, node: Node) -> None:
        if node["class"] in ("FUNCTION", "WINDOW"):
            function = node["function_name"].lower()
            if function not in _functions():
                near = get_close_matches(function[:60], _functions(), 1, cutoff=0.7)
                remedy = f"The nearest is {near[0]}()." if near else "A function may use nothing but its arguments."
                raise QueryError(f"{function[:60]}() cannot be used here", remedy)
        elif node["class"] not in PLAIN_NODES:
            remedy = "It can name only this table's columns. To compare rows, write as in steps > avg(steps) over ()."
            raise QueryError(f"it holds a {node['class'].lower().replace('_', ' ')}, which is not allowed", remedy)
        if node["class"] == "WINDOW":
            self._windows.append(frozenset(filter(None, map(self._column, node["partitions"]))))
        self._check_words(node)

    def _check_words(self, node: Node) -> None:
        """A misspelt `verdict = 'dropped'` would quietly match nothing, and `!=` everything."""
        is_test = node["type"] in EQUALITIES | MEMBERSHIPS or node.get("function_name") in ("contains", "list_contains")
        if not is_test and node["class"] not in ("COMPARISON", "BETWEEN"):
            return
        operands: list[Mapping[str, Any]] = [node[key] for key in ("left", "right", "input") if key in node]
        operands += node.get("children", []) + [each["expression"] for each in node.get("arguments", [])]
        words = [each["literal"]["text"] for each in operands if each.get("literal", {}).get("kind") == "STRING"]
        for name in filter(None, (self._column(dict(each)) for each in operands)):
            choices = self._vocabulary.choices(name)
            if choices and not is_test:
                listed = short_list(list(map(quoted_value, choices)), 4)
                raise QueryError(f"{name} holds words, which are not more or less", f"Write {name} in ({listed}).")
            if wrong := [word for word in words if choices and word not in choices]:
                cause = f"{name} is never {quoted_value(wrong[0][:60])}"
                raise QueryError(cause, nearest(wrong[0], choices, quoted_value))
