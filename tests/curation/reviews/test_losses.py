"""What a trim would lose."""

from dataclasses import replace

import numpy as np
import pytest

from episode_browser.analysis.meaning import Motion
from episode_browser.curation.reviews.losses import Activity

from ...support.recordings import Recordings, statistics_of, teleoperated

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
    assert Activity(101, grasps, STEADY).cautions_for(before, after) == [f"It would lose {each}." for each in expected]


def test_motion_is_counted_and_not_steps():
    speeds = np.repeat([1.0, 0], [20, 80])
    assert Activity(101, speeds=speeds).cautions_for((0, 100), (0, 25)) == []
    assert Activity(101, speeds=speeds).cautions_for((0, 100), (15, 100)) == ["It would lose 75% of its motion."]
    assert Activity(101).cautions_for((0, 100), (0, 25)) == ["It would lose 75% of its steps."]


def test_a_gripper_whose_closed_side_is_unknown_is_guarded_too():
    dataset = Recordings([teleoperated(seed, steps=120) for seed in range(4)])
    meanings = statistics_of(dataset).meanings
    fields = {
        name: replace(field, meanings=[replace(each, closed=None) for each in field.meanings])
        for name, field in meanings.fields.items()
    }
    activity = Activity.of(Motion.of(dataset[0], replace(meanings, fields=fields)), [])
    assert activity.cautions_for((0, 119), (0, 100)) == []
    assert activity.cautions_for((0, 119), (0, 75))[0].startswith("It would lose a move of the gripper at step 80")
