"""What a trim would lose."""

import numpy as np
import pytest

from episode_browser.curation.reviews.losses import cautions_for

STEADY = np.ones(100)


@pytest.mark.parametrize(
    ("before", "after", "grasps", "expected"),
    [
        ((0, 100), (0, 90), [range(60, 80)], []),
        ((0, 100), (0, 55), [range(60, 80)], ["its only grasp"]),
        ((0, 100), (0, 70), [range(60, 80)], ["the moment at which the gripper lets go"]),
        ((0, 100), (30, 100), [range(10, 20), range(60, 80)], ["1 of its 2 grasps"]),
        ((0, 100), (0, 20), [range(60, 80)], ["its only grasp", "80% of its motion"]),
        ((0, 100), (2, 95), [range(20), range(60, 101)], []),
        ((0, 30), (1, 30), [range(60, 80)], []),
    ],
    ids=["after it", "before it", "within it", "one of two", "early", "held at the ends", "trimmed already"],
)
def test_a_trim_that_loses_a_grasp_or_most_motion_has_a_caution(before, after, grasps, expected):
    assert cautions_for(before, after, 101, grasps, STEADY) == [f"It would lose {each}." for each in expected]


def test_motion_is_counted_and_not_steps():
    speeds = np.repeat([1.0, 0], [20, 80])
    assert cautions_for((0, 100), (0, 25), 101, [], speeds) == []
    assert cautions_for((0, 100), (15, 100), 101, [], speeds) == ["It would lose 75% of its motion."]
    assert cautions_for((0, 100), (0, 25), 101, [], None) == ["It would lose 75% of its steps."]
