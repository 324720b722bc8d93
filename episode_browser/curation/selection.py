"""Which episodes a link picks, and in what order."""

import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Self, TypedDict

import numpy as np

from ..analysis.checks import SEVERITIES, DatasetStatistics, checks_by_name
from ..analysis.insights import TITLES
from ..analysis.scan import Snapshot
from ..loaders.errors import DatasetError
from ..loaders.readers import Array
from ..loaders.sources import natural_order
from .dataset import ReviewedDataset
from .reviews import Review

SUCCESSES = {"yes": 1, "no": 0, "unknown": -1}
REVIEWS: dict[str, Callable[[Review], object]] = {
    "keep": lambda review: review.verdict == "keep",
    "drop": lambda review: review.verdict == "drop",
    "any": lambda review: True,
    "trimmed": lambda review: review.trim,
    "noted": lambda review: review.notes,
}
SORTS = ("episode", "length", "return", "task", "findings", *TITLES)
CHOICES = {
    "success": list(SUCCESSES),
    "review": [*REVIEWS, "none", "changed"],
    "sort": [sign + name for name in SORTS for sign in ("", "-")],
}
LENGTHS = re.compile(r"([0-9]{0,12})-([0-9]{0,12})")
NUMBER = r"-?[0-9]{1,15}(?:\.[0-9]{1,15})?"
BOUNDS = re.compile(rf"({'|'.join(TITLES)}):({NUMBER})?\.\.({NUMBER})?")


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
    motion: str = ""
    """Bounds on insights, as in `grasps:2..,smoothness:..-3.5`."""

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Self:
        """Raises DatasetError for a value that means nothing, rather than show more episodes than were meant."""
        chosen = cls(**cls.in_query(query))
        checks = list(checks_by_name())
        choices = CHOICES | {"finding": ["any", "error", "warning", "none", *checks]}
        with_severity = [f"{check}:{severity}" for check in checks for severity in SEVERITIES]
        for name, value in chosen.query().items():
            if value not in choices.get(name, [value]) and not (name == "finding" and value in with_severity):
                raise DatasetError("The link", f"its {name} is {value!r}", f"Use one of: {', '.join(choices[name])}.")
        if chosen.length and not LENGTHS.fullmatch(chosen.length):
            raise DatasetError("The link", f"its length is {chosen.length!r}", "Write it as 10-200, 10- or -200.")
        if chosen.motion and not all(map(BOUNDS.fullmatch, chosen.motion.split(","))):
            remedy = f"Write it as grasps:2..3, with any of {', '.join(TITLES)}. Either bound may be left out."
            raise DatasetError("The link", f"its motion is {chosen.motion!r}", remedy)
        return chosen

    @classmethod
    def in_query(cls, query: Mapping[str, str]) -> dict[str, str]:
        return {field.name: query[field.name] for field in fields(cls) if query.get(field.name)}

    def query(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}

    def depends_on_scan(self, statistics: DatasetStatistics) -> bool:
        """Whether episodes that have not been scanned could change the outcome."""
        unseen, sort = ~statistics.is_scanned, self.sort.lstrip("-")
        by_length = bool(self.length or sort == "length") and np.isnan(statistics.lengths[unseen]).any()
        by_task = bool(self.task or self.exact_task or sort == "task") and (statistics.tasks[unseen] < 0).any()
        by_rows = self.success or self.finding or self.motion or sort in ("return", "findings", *TITLES)
        return bool(unseen.any() and (by_rows or by_length or by_task))

    def is_partial(self, snapshot: Snapshot) -> bool:
        """Whether episodes or frames that have not been scanned could change the outcome."""
        by_findings = bool(self.finding) or self.sort.lstrip("-") == "findings"
        return self.depends_on_scan(snapshot.statistics) or (by_findings and snapshot.has_only_some_frames)

    def matches(self, reviewed: ReviewedDataset, snapshot: Snapshot) -> Array:
        statistics = snapshot.statistics
        tasks, chosen = statistics.task_numbers, np.ones(len(statistics.ids), bool)
        if words := self.task.casefold().split():
            numbers = [number for task, number in tasks.items() if all(word in task.casefold() for word in words)]
            chosen &= np.isin(statistics.tasks, numbers)
        if self.exact_task:
            chosen &= statistics.tasks == tasks.get(self.exact_task, len(tasks))
        if bounds := LENGTHS.fullmatch(self.length):
            chosen &= (statistics.lengths >= int(bounds[1] or 0)) & (statistics.lengths <= float(bounds[2] or "inf"))
        for name, least, most in BOUNDS.findall(self.motion):
            values = snapshot.measures[name].values
            chosen &= (values >= float(least or "-inf")) & (values <= float(most or "inf"))
        if self.success:
            chosen &= statistics.successes == SUCCESSES[self.success]
        if self.review:
            chosen &= with_review(reviewed, self.review)
        if self.finding:
            chosen &= self._with_finding(snapshot)
        return chosen

    def _with_finding(self, snapshot: Snapshot) -> Array:
        assessment = snapshot.assessment
        check, _, severity = self.finding.partition(":")
        if check in checks_by_name():
            return np.isin(np.arange(len(snapshot.depths)), assessment.positions_with(check, severity or None))
        # An episode stays in the list when it is dropped, so that the next does not slip under the pointer.
        is_doubtful, is_broken = (assessment.whose_worst_is(each, if_kept=True) for each in SEVERITIES[1:])
        is_sound = ~is_doubtful & ~is_broken & snapshot.statistics.is_scanned
        by_name = {"any": is_doubtful | is_broken, "error": is_broken, "warning": is_doubtful, "none": is_sound}
        return np.asarray(by_name[self.finding])

    def ordered(self, snapshot: Snapshot, chosen: Array) -> Array:
        """Returns the positions of the chosen episodes. Unknown values come last, either way."""
        positions, statistics, name = np.flatnonzero(chosen), snapshot.statistics, self.sort.lstrip("-")
        if not name:
            return positions
        if name == "task":
            keys = np.append(_ranks(list(statistics.task_numbers)), np.nan)[statistics.tasks]
        elif name == "findings":
            keys = np.where(statistics.is_scanned, snapshot.assessment.worst_if_kept, np.nan)
        elif name in TITLES:
            keys = snapshot.measures[name].values
        else:
            keys = {"episode": statistics.ids, "length": statistics.lengths, "return": statistics.returns}[name]
        return positions[np.argsort(-keys[positions] if self.sort.startswith("-") else keys[positions], kind="stable")]


def _ranks(texts: list[str]) -> Array:
    order = sorted(range(len(texts)), key=lambda index: natural_order(texts[index].casefold()))
    return np.argsort(np.array(order, np.int64))


def with_review(reviewed: ReviewedDataset, kind: str) -> Array:
    """Returns a mask. `changed` picks the candidates of unsettled reviews, and `none` those with no verdict."""
    reviews, dataset = reviewed.review_store.current(), reviewed.dataset

    def compute() -> Array:
        if kind == "none":
            return np.asarray(~(with_review(reviewed, "keep") | with_review(reviewed, "drop")))
        if kind == "changed":
            episodes = [episode for each in reviews.unsettled for episode in each.candidates]
        else:
            episodes = [episode for episode, review in reviews.by_episode.items() if REVIEWS[kind](review)]
        chosen = np.zeros(len(dataset), bool)
        chosen[list(map(dataset.position_of, episodes))] = True
        return chosen

    return reviewed.cached(f"review {kind}", reviews, compute)


class Neighbourhood(TypedDict):
    neighbours: list[int]
    rank: int | None
    """It is None if the episode itself does not match."""
    count: int
    isPartial: bool


def neighbourhood(reviewed: ReviewedDataset, selection: Selection, position: int, reach: int) -> Neighbourhood:
    """Returns the episodes around one, which keeps its place even if it no longer matches, as after a review."""
    snapshot = reviewed.snapshot(position)
    chosen = selection.matches(reviewed, snapshot)
    count, is_match = int(chosen.sum()), bool(chosen[position])
    chosen[position] = True
    order = selection.ordered(snapshot, chosen)
    here = int((order == position).argmax())
    return {
        "neighbours": snapshot.statistics.ids[order[max(here - reach, 0) : here + reach + 1]].tolist(),
        "rank": here if is_match else None,
        "count": count,
        "isPartial": selection.is_partial(snapshot),
    }
