"""Which episodes a link picks, and in what order. Every parameter is turned into SQL."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Self

from ..analysis.checks import checks_by_name
from ..analysis.insights import TITLES
from ..loaders.errors import DatasetError
from .query import quoted_value

SHORTHANDS = ("task", "exact_task", "length", "motion", "success", "finding", "review")
PARAMETERS = ("where", "when", "sort", "group", "like", "by", "ranking", *SHORTHANDS)

SUCCESSES = {
    "yes": "recorded_outcome = 'success'",
    "no": "recorded_outcome = 'failure'",
    "unknown": "recorded_outcome is null",
}
FINDINGS = {
    "any": "severity in ('error', 'warning')",
    "error": "severity = 'error'",
    "warning": "severity = 'warning'",
    "none": "severity in ('none', 'note')",
}
FINDING_LISTS = {"": "findings", ":error": "errors", ":warning": "warnings", ":note": "remarks"}
REVIEWS = {
    "keep": "verdict = 'keep'",
    "drop": "verdict = 'drop'",
    "none": "verdict = 'none'",
    "any": "reviewed",
    "trimmed": "trimmed",
    "noted": "notes is not null",
    "changed": "unsettled",
}
SORTS = {"length": "steps", "findings": "severity"} | {name: name for name in ("episode", "return", "task", *TITLES)}
LENGTHS = re.compile(r"([0-9]{0,12})-([0-9]{0,12})")
NUMBER = r"-?[0-9]{1,15}(?:\.[0-9]{1,15})?"
BOUNDS = re.compile(rf"({'|'.join(TITLES)}):({NUMBER})?\.\.({NUMBER})?")


@dataclass(frozen=True)
class Selection:
    where: str = ""
    """A condition. Any part of it that names a dimension is about steps, and makes the rows moments."""
    when: str = ""
    """A further condition, which must be about steps."""
    sort: str = ""
    group: str = ""
    """The name of a column."""
    like: str = ""
    """An episode, such as `6`, or a moment, such as `6:26-37`. The rows are then those most like it."""
    by: str = ""
    """What is compared with the example: `pictures`, `motion`, or by default `both`."""
    ranking: str = ""
    """The name of the ranking that a page has shown, so that its order stands still."""
    parameters: Mapping[str, str] = field(default_factory=dict, compare=False)
    """They are as the link spelt them."""

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Self:
        """Raises DatasetError for a value that means nothing, rather than show more episodes than were meant."""
        given = cls.in_query(query)
        parts = [part for name in SHORTHANDS if name in given for part in _spelt_out(name, given[name])]
        if where := given.get("where", "").strip():
            parts.append(f"({where})" if parts else where)
        sort = given.get("sort", "")
        if column := SORTS.get(sort.removeprefix("-")):
            sort = f"{column} {'desc' if sort.startswith('-') else 'asc'}"
        as_given = {name: given.get(name, "") for name in ("when", "group", "like", "by", "ranking")}
        return cls(" and ".join(parts), sort=sort, parameters=given, **as_given)

    @classmethod
    def in_query(cls, query: Mapping[str, str]) -> dict[str, str]:
        return {name: query[name] for name in PARAMETERS if query.get(name)}

    def query(self) -> dict[str, str]:
        return dict(self.parameters)


def _spelt_out(name: str, value: str) -> Iterator[str]:
    """Yields the conditions that one shorthand stands for."""
    if name == "task":
        yield from (f"mentions(task, {quoted_value(word)})" for word in value.split())
    elif name == "exact_task":
        yield f"task = {quoted_value(value)}"
    elif name == "length":
        if not (bounds := LENGTHS.fullmatch(value)):
            raise DatasetError("The link", f"its length is {value!r}", "Write it as 10-200, 10- or -200.")
        yield from _between("steps", bounds[1], bounds[2])
    elif name == "motion":
        if not all(map(BOUNDS.fullmatch, value.split(","))):
            remedy = f"Write it as grasps:2..3, with any of {', '.join(TITLES)}. Either bound may be left out."
            raise DatasetError("The link", f"its motion is {value!r}", remedy)
        yield from (part for measure in BOUNDS.findall(value) for part in _between(*measure))
    else:
        yield _chosen(name, value)


def _between(column: str, least: str, most: str) -> list[str]:
    bounds = [f"{column} {sign} {bound}" for sign, bound in ((">=", least), ("<=", most)) if bound]
    return bounds or [f"{column} is not null"]


def _chosen(name: str, value: str) -> str:
    of_checks = {
        f"{check}{ending}": f"{quoted_value(check)} in {column}"
        for check in checks_by_name()
        for ending, column in FINDING_LISTS.items()
    }
    choices = {"success": SUCCESSES, "review": REVIEWS, "finding": FINDINGS | of_checks}[name]
    if value not in choices:
        offered = ", ".join(choice for choice in choices if ":" not in choice)
        raise DatasetError("The link", f"its {name} is {value!r}", f"Use one of: {offered}.")
    return choices[value]
