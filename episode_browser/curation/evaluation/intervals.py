"""The statistics of success rates. Every function takes the trials for independent."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

ALPHA, POWER = 0.05, 0.8
# With fewer trials, Newcombe's interval leaves out zero too readily: it does so for 2 of 2 against 0 of 2.
FEWEST_TRIALS = 5
MOST_TRIALS = 10**6

_quantile = NormalDist().inv_cdf


class Count(NamedTuple):
    successes: int
    trials: int

    @property
    def rate(self) -> float:
        return self.successes / self.trials


def wilson(count: Count) -> tuple[float, float]:
    """Returns Wilson's 95% score interval. With no trials, any rate is possible."""
    successes, trials = count
    if not trials:
        return 0.0, 1.0
    z = _quantile(1 - ALPHA / 2)
    middle = (successes + z**2 / 2) / (trials + z**2)
    half = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    return middle - half if successes else 0.0, middle + half if successes < trials else 1.0


def newcombe(first: Count, second: Count) -> tuple[float, float]:
    """Returns the 95% interval of the first rate less the second, by method 10 of Newcombe (1998)."""
    (first_low, first_high), (second_low, second_high) = wilson(first), wilson(second)
    difference = first.rate - second.rate
    return (
        difference - math.hypot(first.rate - first_low, second_high - second.rate),
        difference + math.hypot(first_high - first.rate, second.rate - second_low),
    )


def mid_p(first: Count, second: Count) -> float:
    """Returns the two-sided mid-p value of Fisher's exact test. Unlike an interval's, it holds far out in the tails."""
    total = first.successes + second.successes
    least = max(0, total - second.trials)
    steps = np.arange(least, min(total, first.trials), dtype=np.float64)
    ratios = (first.trials - steps) * (total - steps) / ((steps + 1) * (second.trials - total + steps + 1))
    logs = np.append(0, np.cumsum(np.log(ratios)))
    chances, at = np.exp(logs - logs.max()), first.successes - least
    return float((2 * min(chances[:at].sum(), chances[at + 1 :].sum()) + chances[at]) / chances.sum())


def are_enough(first: Count, second: Count) -> bool:
    return min(first.trials, second.trials) >= FEWEST_TRIALS


def seem_apart(first: Count, second: Count) -> bool:
    """Whether the pair would be told apart if it were the only one."""
    low, high = newcombe(first, second)
    return are_enough(first, second) and (low > 0 or high < 0)


def told_apart(pairs: Sequence[tuple[Count, Count]]) -> list[bool]:
    """Of several pairs, one must also pass Holm's procedure, since about one in twenty seems apart by chance."""
    seeming, compared = [seem_apart(*pair) for pair in pairs], sum(are_enough(*pair) for pair in pairs)
    if compared == 1:
        return seeming
    found = [False] * len(pairs)
    ranked = sorted((mid_p(*pair), at) for at, pair in enumerate(pairs) if seeming[at])
    for passed, (p_value, at) in enumerate(ranked):
        if p_value > ALPHA / (compared - passed):
            break
        found[at] = True
    return found


def trials_needed(first: Count, second: Count, compared: int = 1) -> int | None:
    """Returns the round number of trials that each must reach, to be told apart with the chance POWER.

    It assumes that the true rates are as observed. The trials so far are kept, so only the further ones vary.
    `compared` is the number of pairs. The result is None if even MOST_TRIALS would not do, as for equal rates.
    """
    z_alpha, z_power = _quantile(1 - ALPHA / compared / 2), _quantile(POWER)

    def suffices(total: int) -> bool:
        sized = [(each, max(total, each.trials)) for each in (first, second)]
        pooled = sum(each.rate * size for each, size in sized) / sum(size for _, size in sized)
        threshold = z_alpha * math.sqrt(pooled * (1 - pooled) * sum(1 / size for _, size in sized))
        spread = math.sqrt(sum(each.rate * (1 - each.rate) * (size - each.trials) / size**2 for each, size in sized))
        return abs(first.rate - second.rate) - z_power * spread > threshold

    fewer = min(first.trials, second.trials)
    more = 1 + bisect_left(range(fewer + 1, MOST_TRIALS), True, key=suffices)  # noqa: FBT003
    if fewer + more >= MOST_TRIALS:
        return None
    unit = max(5, 10 ** (len(str(more)) - 2))
    return fewer + unit * math.ceil(more / unit)
