"""Outcomes that are read from where the things end. Each scene is made with known failures."""

import numpy as np
import pytest

from episode_browser.curation.suggestions.endings import Scene, judge

RANDOM_SEEDS = range(5)
ASIDE = np.array([0.13, 0, 0])
UPRIGHT, ON_ITS_SIDE = [1, 0, 0, 0], [0.5**0.5, 0.5**0.5, 0, 0]


def places(seed, count=60):
    random = np.random.default_rng(seed)
    starts = random.uniform([-0.1, 0.55, 0], [0.1, 0.65, 0], (count, 3))
    goals = random.uniform([-0.15, 0.85, 0.05], [0.15, 0.95, 0.25], (count, 3))
    return starts, goals, random.normal(0, 0.006, (count, 3)), random


def failures(starts, ends, beside=None, spans=None, outcomes=(), things=None):
    """What lies `beside` the thing never moves. It returns None if nothing is judged."""
    beside = np.empty((len(starts), 0)) if beside is None else beside
    spans = np.abs(ends - starts) if spans is None else spans
    scene = Scene(np.hstack([beside, starts]), np.hstack([beside, ends]), np.hstack([0 * beside, spans]))
    known = np.array([*outcomes, *[-1] * (len(starts) - len(outcomes))])
    found = judge(scene, things or scene.starts.shape[1], known)
    return found and sorted(found.failures)


@pytest.mark.parametrize("seed", RANDOM_SEEDS)
def test_a_minority_that_reaches_the_goal_beats_failures_that_agree(seed):
    starts, goals, noise, _ = places(seed)
    ends = goals + noise
    ends[15:37] += ASIDE
    ends[37:50] = (starts + goals)[37:50] / 2
    ends[50:] = starts[50:]
    assert failures(starts, ends, goals) == list(range(15, 60))


@pytest.mark.parametrize("seed", RANDOM_SEEDS)
def test_without_a_goal_those_that_stop_early_or_overshoot_fail(seed):
    starts, _, noise, _ = places(seed)
    opened = np.repeat([0.2, 0.07, 0.3], [22, 28, 10])[:, None] * [0, -1, 0]
    assert failures(starts, starts + opened + noise / 2) == list(range(22, 60))


@pytest.mark.parametrize("seed", RANDOM_SEEDS)
@pytest.mark.parametrize("task", ["exact", "sloppy", "anywhere in a tray", "one of three trays", "hidden goal", "play"])
def test_sound_endings_are_left_alone(task, seed):
    starts, goals, noise, random = places(seed)
    ends = {
        "exact": goals,
        "sloppy": goals + 4 * noise,
        "anywhere in a tray": random.uniform([0.2, 0.8, 0], [0.4, 1.0, 0], starts.shape),
        "one of three trays": np.array([[-0.3, 0.8, 0], [0, 0.95, 0], [0.3, 0.8, 0]])[np.arange(60) % 3] + noise,
        "hidden goal": goals + noise,
        "play": starts + random.normal(0, 0.2, starts.shape),
    }[task]
    assert len(failures(starts, ends, goals if task in ("exact", "sloppy") else None) or []) <= 0.05 * len(starts)


def test_either_of_two_stated_goals_will_do():
    starts, goals, noise, _ = places(0)
    others = goals * [1, 1, 0] + [0.4, -0.2, 0]
    ends = np.vstack([goals[:35], others[35:55], starts[55:]]) + noise
    assert failures(starts, ends, np.hstack([goals, others])) == list(range(55, 60))


def test_a_button_that_springs_back_must_still_be_pressed():
    starts, *_ = places(0)
    pressed = np.repeat([0.02, 0], [50, 10])[:, None] * [0, 0, 1]
    assert failures(starts, starts, spans=pressed) == list(range(50, 60))


def test_known_outcomes_choose_between_two_endings():
    starts, _, noise, _ = places(0)
    ends = np.repeat([[0.3, 0.6, 0], [-0.3, 0.6, 0]], [15, 45], axis=0) + noise
    assert failures(starts, ends) == []
    assert failures(starts, ends, outcomes=[1] + [-1] * 14 + [0]) == list(range(15, 60))


def test_a_thing_that_is_tipped_over_fails_but_a_negated_quaternion_does_not():
    starts, goals, noise, _ = places(0)
    turned = np.repeat([ON_ITS_SIDE, np.negative(UPRIGHT), UPRIGHT], [4, 10, 46], axis=0)
    before, after = np.hstack([starts, [UPRIGHT] * 60]), np.hstack([goals + noise, turned])
    assert failures(before, after, goals) == [0, 1, 2, 3]


def test_an_angle_wraps_around():
    random = np.random.default_rng(0)
    starts = random.uniform(0, [500, 500, 2 * np.pi], (60, 3))
    ends = random.normal([256, 256, 0], [3, 3, 0.03], (60, 3)) % [1000, 1000, 2 * np.pi]
    ends[7, 2] = 2
    assert failures(starts, ends) == [7]


def test_the_hand_is_judged_if_it_is_all_that_goes_to_a_goal():
    starts, goals, noise, _ = places(0)
    ends = goals + noise + (np.arange(60) < 9)[:, None] * ASIDE
    assert failures(starts, ends, goals, things=3) == list(range(9))
    assert failures(starts, ends, starts + 1, things=3) is None


def test_a_few_episodes_are_not_judged():
    starts, goals, *_ = places(0, count=9)
    assert failures(starts, np.vstack([goals[:8], starts[8:]]), goals) is None
