"""The statistics, against published tables and seeded simulations."""

from itertools import combinations

import numpy as np
import pytest

from episode_browser.curation.evaluation.intervals import (
    Count,
    mid_p,
    newcombe,
    seem_apart,
    told_apart,
    trials_needed,
    wilson,
)


@pytest.mark.parametrize(
    ("count", "expected"),
    [((81, 263), (0.2553, 0.3662)), ((15, 148), (0.0624, 0.1605)), ((0, 20), (0, 0.1611)), ((1, 29), (0.0061, 0.1718))],
)
def test_wilson_gives_newcombes_examples_of_one_proportion(count, expected):
    assert wilson(Count(*count)) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ((56, 70), (48, 80), (0.0524, 0.3339)),
        ((9, 10), (3, 10), (0.1705, 0.8090)),
        ((5, 56), (0, 29), (-0.0381, 0.1926)),
        ((0, 10), (0, 20), (-0.1611, 0.2775)),
        ((10, 10), (0, 20), (0.6791, 1)),
    ],
)
def test_differences_give_newcombes_examples_of_method_10(first, second, expected):
    assert newcombe(Count(*first), Count(*second)) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    # Of the 70 ways to share Fisher's eight cups, 16 get three right and one gets all four.
    [((3, 4), (1, 4), (16 + 2) / 70), ((0, 4), (4, 4), 1 / 70), ((2, 4), (2, 4), 1), ((5, 5), (9, 9), 1)],
)
def test_mid_p(first, second, expected):
    assert mid_p(Count(*first), Count(*second)) == pytest.approx(expected)


def test_a_few_trials_name_no_winner_though_their_interval_would():
    assert newcombe(Count(2, 2), Count(0, 2))[0] > 0
    assert told_apart([(Count(2, 2), Count(0, 2))]) == [False]
    assert told_apart([(Count(5, 5), Count(0, 5))]) == [True]


def test_equal_groups_seldom_have_a_winner_however_many_they_are():
    random, plain, allowed = np.random.default_rng(0), [], []
    for _ in range(400):
        pairs = list(combinations([Count(int(each), 20) for each in random.binomial(20, 0.6, 8)], 2))
        plain.append(any(seem_apart(*pair) for pair in pairs))
        allowed.append(any(told_apart(pairs)))
    assert np.mean(plain) > 0.4
    assert np.mean(allowed) <= 0.05


@pytest.mark.parametrize(
    ("first", "second"), [((17, 20), (14, 20)), ((7, 10), (4, 10)), ((1, 50), (3, 50)), ((3, 5), (160, 200))]
)
@pytest.mark.parametrize("compared", [1, 3])
def test_the_trials_that_are_asked_for_succeed_about_four_times_in_five(first, second, compared):
    random, counts = np.random.default_rng(0), (Count(*first), Count(*second))
    total = trials_needed(*counts, compared)

    def continued(count):
        more = max(total - count.trials, 0)
        return Count(count.successes + int(random.binomial(more, count.rate)), count.trials + more)

    level = [(Count(5, 10), Count(5, 10))] * (compared - 1)
    assert 0.75 < np.mean([told_apart([tuple(map(continued, counts)), *level])[0] for _ in range(1000)]) < 0.87


def test_no_number_of_trials_is_named_for_equal_rates():
    assert [trials_needed(Count(each, 10), Count(2 * each, 20)) for each in (0, 7, 10)] == [None] * 3
