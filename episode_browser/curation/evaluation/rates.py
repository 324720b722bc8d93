"""Compares the groups' success rates, and says in words what the trials show and what they do not."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from ...loaders.errors import counted, short_list
from .groups import UNJUDGED, Group, Tally
from .intervals import FEWEST_TRIALS, Count, are_enough, newcombe, seem_apart, told_apart, trials_needed, wilson

LONGEST_NAME = 80
RIVALS = 2  # Of many pairs, only the leader's with so many of the next groups are put into the summary.
ALIKE_AMOUNTS = 0.8  # Two numbers of further trials that are this close are said as one.
ASSUMPTION = (
    "So many more trials give about a 4 in 5 chance of telling two apart, if their true rates are as observed. "
    "If the true rates are closer, it takes more."
)


@dataclass(frozen=True, eq=False)
class Difference:
    first: Group
    second: Group
    is_told_apart: bool
    more_trials: list[int] | None
    """It has the further trials of each, if the pair is not told apart and a number can be given."""


@dataclass(frozen=True, eq=False)
class Rates:
    tally: Tally
    differences: list[Difference]
    compared: int
    """So many of the pairs have enough trials to be compared."""

    def as_json(self) -> dict[str, Any]:
        """docs/rollouts.md describes the keys."""
        return {
            "by": self.tally.column and self.tally.column.name,
            "groups": list(map(group_as_json, self.tally.groups)),
            "differences": [
                {
                    "groups": [each.first.name, each.second.name],
                    "difference": each.first.count.rate - each.second.count.rate,
                    "interval": list(newcombe(each.first.count, each.second.count)),
                    "told_apart": each.is_told_apart,
                    "more_trials": each.more_trials,
                    "sentence": self.sentence_of(each),
                }
                for each in self.differences
            ],
            "sentences": self.sentences(),
            "warnings": self.tally.warnings,
            "notes": self.tally.notes,
        }

    def sentences(self) -> list[str]:
        """They sum up all groups, however many there are."""
        tried = [each for each in self.tally.groups if each.count.trials]
        if not tried:
            return ["There is no trial to count, so there is no success rate."]
        if len(tried) == 1:
            count, (low, high) = tried[0].count, map(percent, wilson(tried[0].count))
            found = f"{self._name(tried[0])} succeeded in {count.successes:,} of {counted(count.trials, 'trial')}."
            return [f"{found} Its true rate is likely between {low} and {high}."]
        # A group with a lucky trial or two must not lead.
        ranked = sorted((each for each in tried if each.count.trials >= FEWEST_TRIALS), key=lambda g: -g.count.rate)
        if len(ranked) < 2:
            return [f"The groups cannot be told apart yet: each needs at least {FEWEST_TRIALS} trials to be compared."]
        pairs = {frozenset([each.first, each.second]): each for each in self.differences}
        leading = {each: pairs[frozenset([ranked[0], each])] for each in ranked[1:]}
        told = list(leading.values())[:RIVALS]
        said = [*self._overview(ranked, leading), *map(self.sentence_of, told)]
        if few := [self._name(each) for each in tried if each not in ranked]:
            said.append(f"Not compared, with fewer than {FEWEST_TRIALS} trials: {short_list(few, 4)}.")
        return [*said, ASSUMPTION] if any(each.more_trials for each in told) else said

    def _overview(self, ranked: list[Group], leading: dict[Group, Difference]) -> Iterator[str]:
        if len(ranked) < 3:
            return
        leader, apart = self._name(ranked[0]), sum(each.is_told_apart for each in self.differences)
        level = [self._name(group) for group, each in leading.items() if not each.is_told_apart]
        allowing = f"allowing for the {self.compared:,} pairs that are compared"
        if not apart:
            yield f"No two of these {len(ranked)} groups can be told apart, {allowing}."
        elif not level:
            yield f"{leader} succeeds more often than each of the other {len(leading)}, even {allowing}."
        else:
            yield (
                f"No group is clearly the best: {leader} cannot be told apart from {short_list(level, 4)}. "
                f"Of the {self.compared:,} pairs, {apart:,} can be told apart."
            )

    def sentence_of(self, difference: Difference) -> str:
        pair = [difference.first, difference.second]
        ahead, behind = sorted(pair, key=lambda each: -each.count.rate)
        counts, both = (ahead.count, behind.count), f"{self._name(ahead)} and {self._name(behind)}"
        if not are_enough(*counts):
            return f"{both} cannot be told apart: each needs at least {FEWEST_TRIALS} trials to be compared."
        low, high = newcombe(*counts)
        if difference.is_told_apart:
            extent = f"{_points(low)} to {_points(high)} points"
            return f"{self._name(ahead)} succeeds more often than {self._name(behind)}, likely by {extent}."
        doubt = f"the first may be from {_points(high)} points better to {_points(abs(low))} worse"
        if seem_apart(*counts):
            doubt = f"alone they would be, but among {self.compared:,} pairs such a gap can arise by chance"
        return f"{both} cannot be told apart: {doubt}. {self._way_on(pair, difference.more_trials)}"

    def _way_on(self, pair: list[Group], more_trials: list[int] | None) -> str:
        if more_trials is None:
            alike = "the same" if pair[0].count.rate == pair[1].count.rate else "all but the same"
            return f"Their rates are {alike} so far, so there is no saying how many more trials that would take."
        (fewer, other), (most, name) = sorted(zip(more_trials, map(self._name, pair), strict=True))
        amount = f"{most:,} more trials of each"
        if fewer < ALIKE_AMOUNTS * most:
            amount = f"{most:,} more trials of {name}" + (f" and {fewer:,} of {other}" if fewer else "")
        is_extreme = any(each.count.rate in (0, 1) for each in pair)
        caveat = ", and probably more, since a true rate is seldom 0% or 100%" if is_extreme else ""
        return f"Telling them apart would take about {amount}{caveat}."

    def _name(self, group: Group) -> str:
        """A bare number would not read as a name, and a task would run into the sentence."""
        column = self.tally.column
        if column and column.kind in ("number", "boolean"):
            return f"{column.name} {group.name}"
        return f"“{group.name[:LONGEST_NAME]}{'…' if group.name[LONGEST_NAME:] else ''}”"


def rates_of(tally: Tally) -> Rates:
    """Compares each pair of the groups that have trials, in the groups' order."""
    counts = {each: each.count for each in tally.groups if each.count.trials}
    pairs = list(combinations(counts.values(), 2))
    compared = sum(are_enough(*pair) for pair in pairs)
    differences = [
        Difference(*groups, is_apart, None if is_apart else _more_trials(*pair, compared))
        for groups, pair, is_apart in zip(combinations(counts, 2), pairs, told_apart(pairs), strict=True)
    ]
    return Rates(tally, differences, compared)


def _more_trials(first: Count, second: Count, compared: int) -> list[int] | None:
    total = trials_needed(first, second, compared) if are_enough(first, second) else None
    return None if total is None else [max(total - each.trials, 0) for each in (first, second)]


def group_as_json(group: Group) -> dict[str, Any]:
    count = group.count
    return {
        "name": group.name,
        "successes": count.successes,
        "trials": count.trials,
        "rate": count.rate if count.trials else None,
        "interval": list(wilson(count)),
        "no_outcome": int(group.outcomes[:, UNJUDGED].sum()),
    }


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    digits = next((each for each in range(6) if 0 < round(100 * share, each) < 100), 0)
    return f"{100 * share:.{digits}f}%"


def _points(share: float) -> str:
    return percent(share).removesuffix("%")
