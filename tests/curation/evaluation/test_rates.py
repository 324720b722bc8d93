"""The words about success rates."""

import numpy as np
import pytest

from episode_browser.curation.evaluation import Group, Tally, rates_of
from episode_browser.curation.evaluation.rates import percent


def said(**counts):
    groups = [Group(name, None, np.array([[won, tried - won, 0]])) for name, (won, tried) in counts.items()]
    return " ".join(rates_of(Tally(None, groups, [], [])).sentences())


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"a": (0, 0)}, "There is no trial to count"),
        (
            {"a": (17, 20), "b": (0, 0)},
            "“a” succeeded in 17 of 20 trials. Its true rate is likely between 64% and 95%.",
        ),
        (
            {"a": (14, 20), "b": (17, 20)},
            "“b” and “a” cannot be told apart: the first may be from 39 points better to 11",
        ),
        ({"a": (14, 20), "b": (17, 20)}, "more trials of each. So many more trials give about a 4 in 5 chance"),
        ({"a": (3, 10), "b": (9, 10)}, "“b” succeeds more often than “a”, likely by 17 to 81 points."),
        ({"a": (7, 10), "b": (14, 20)}, "Their rates are the same so far"),
        ({"a": (2, 2), "b": (0, 2)}, "each needs at least 5 trials"),
        ({"a": (20, 20), "b": (18, 20)}, "a true rate is seldom 0% or 100%"),
        ({"a": (8, 10), "b": (120, 200)}, "more trials of “a”."),
        ({"a": (19, 20), "b": (5, 20), "c": (4, 20)}, "“a” succeeds more often than each of the other 2"),
        (
            {"a": (19, 20), "b": (17, 20), "c": (4, 20)},
            "No group is clearly the best: “a” cannot be told apart from “b”.",
        ),
        ({"a": (18, 20), "b": (12, 20), "c": (15, 20)}, "alone they would be, but among 3 pairs such a gap can arise"),
        ({"a": (1, 1), "b": (9, 10), "c": (3, 10)}, "to 81 points. Not compared, with fewer than 5 trials: “a”."),
    ],
)
def test_the_words_say_what_the_trials_show(counts, expected):
    assert expected in said(**counts)


def test_rounding_hides_no_failure_and_no_success():
    assert list(map(percent, [0, 0.0004, 0.854, 0.999, 1])) == ["0%", "0.04%", "85%", "99.9%", "100%"]
