"""Which episodes a link picks, and in what order."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

import numpy as np

from ..checks import CHECKS
from ..checks.catalogue import SEVERITIES
from ..loaders import Array, DatasetError, natural_order
from .survey import Survey

SUCCESSES = {"yes": 1, "no": 0, "unknown": -1}
REVIEWS = {"none": 0, "keep": 1, "drop": 2, "changed": 3}
SORTS = ("episode", "length", "return", "task", "findings")
CHOICES = {
    "success": list(SUCCESSES),
    "finding": ["any", "error", "warning", "none", *CHECKS],
    "review": list(REVIEWS),
    "sort": [sign + name for name in SORTS for sign in ("", "-")],
}
LENGTHS = re.compile(r"([0-9]{0,12})-([0-9]{0,12})")


@dataclass(frozen=True)
class Selection:
    """Its fields are link parameters."""

    task: str = ""
    length: str = ""
    success: str = ""
    finding: str = ""
    review: str = ""
    sort: str = ""
    exact_task: str = ""

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Self:
        """Raises DatasetError for a value that means nothing, rather than show more episodes than were meant."""
        chosen = cls(**cls.in_query(query))
        for name, value in chosen.query().items():
            check, _, severity = value.partition(":")
            if value not in CHOICES.get(name, [value]) and not (
                name == "finding" and check in CHECKS and severity in SEVERITIES
            ):
                raise DatasetError("The link", f"its {name} is {value!r}", f"Use one of: {', '.join(CHOICES[name])}.")
        if chosen.length and not LENGTHS.fullmatch(chosen.length):
            raise DatasetError("The link", f"its length is {chosen.length!r}", "Write it as 10-200, 10- or -200.")
        return chosen

    @classmethod
    def in_query(cls, query: Mapping[str, str]) -> dict[str, str]:
        return {field.name: query[field.name] for field in fields(cls) if query.get(field.name)}

    def query(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}

    def depends_on_scan(self, survey: Survey) -> bool:
        """Whether episodes that have not been scanned could change the outcome."""
        tally, unseen, sort = survey.tally, survey.tally.seen == 0, self.sort.lstrip("-")
        by_length = bool(self.length or sort == "length") and np.isnan(tally.lengths[unseen]).any()
        by_task = bool(self.task or self.exact_task or sort == "task") and (tally.tasks[unseen] < 0).any()
        by_rows = self.success or self.finding or sort in ("return", "findings")
        return bool(unseen.any() and (by_rows or by_length or by_task))

    def matches(self, survey: Survey) -> Array:
        tally = survey.tally
        chosen = np.ones(len(tally.ids), bool)
        if words := self.task.casefold().split():
            numbers = [n for task, n in tally.task_numbers.items() if all(word in task.casefold() for word in words)]
            chosen &= np.isin(tally.tasks, numbers)
        if self.exact_task:
            chosen &= tally.tasks == tally.task_numbers.get(self.exact_task, len(tally.task_numbers))
        if bounds := LENGTHS.fullmatch(self.length):
            chosen &= (tally.lengths >= int(bounds[1] or 0)) & (tally.lengths <= float(bounds[2] or "inf"))
        if self.success:
            chosen &= tally.successes == SUCCESSES[self.success]
        if self.review:
            chosen &= review_states(survey) == REVIEWS[self.review]
        if self.finding:
            chosen &= self._with_finding(survey)
        return chosen

    def _with_finding(self, survey: Survey) -> Array:
        verdict = survey.verdict()[1]
        check, _, severity = self.finding.partition(":")
        if check in CHECKS:
            return np.isin(np.arange(verdict.count), verdict.positions_with(check, severity or None))
        is_doubtful, is_broken = (verdict.worst == 1 + SEVERITIES.index(worst) for worst in ("warning", "error"))
        is_sound = ~is_doubtful & ~is_broken & (survey.tally.seen > 0)
        by_name = {"any": is_doubtful | is_broken, "error": is_broken, "warning": is_doubtful, "none": is_sound}
        return np.asarray(by_name[self.finding])

    def ordered(self, survey: Survey, chosen: Array) -> Array:
        """The positions of the chosen episodes. Unknown values come last, either way."""
        positions, tally, name = np.flatnonzero(chosen), survey.tally, self.sort.lstrip("-")
        if not name:
            return positions
        if name == "task":
            ranks = np.argsort(np.argsort(_as_objects([natural_order(task.casefold()) for task in tally.task_numbers])))
            keys = np.append(ranks, np.nan)[tally.tasks]
        elif name == "findings":
            keys = np.where(tally.seen > 0, survey.verdict()[1].worst, np.nan)
        else:
            keys = {"episode": tally.ids, "length": tally.lengths, "return": tally.returns}[name]
        return positions[np.argsort(-keys[positions] if self.sort.startswith("-") else keys[positions], kind="stable")]


def _as_objects(values: list[Any]) -> Array:
    return np.fromiter(values, object, len(values))


def review_states(survey: Survey) -> Array:
    """By position, a value of REVIEWS. A review counts as changed until it is known to apply."""

    def work_out() -> Array:
        states = np.zeros(len(survey.dataset), np.int8)
        for review in survey.ledger.current().values():
            if not review.is_blank and survey.dataset.has_episode(review.episode):
                is_valid = survey.ledger.standing(review) == "valid"
                states[survey.dataset.position_of(review.episode)] = REVIEWS[
                    (review.verdict or "none") if is_valid else "changed"
                ]
        return states

    return survey.remembered("review states", (survey.ledger.version, survey.verdict()[0]), work_out)


def neighbourhood(survey: Survey, selection: Selection, position: int, reach: int) -> dict[str, Any]:
    """The episodes before and after one. It keeps its place even if it no longer matches, as after a review."""
    with survey.lock:
        chosen = selection.matches(survey)
        count, matches, chosen[position] = int(chosen.sum()), bool(chosen[position]), True
        order = selection.ordered(survey, chosen)
        here = int((order == position).argmax())
        return {
            "neighbours": survey.tally.ids[order[max(here - reach, 0) : here + reach + 1]].tolist(),
            "rank": here if matches else None,
            "count": count,
            "isPartial": selection.depends_on_scan(survey),
        }
