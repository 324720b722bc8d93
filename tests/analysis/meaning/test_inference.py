"""What the numbers mean is found in each way that real datasets store them, and all that rests on it follows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from episode_browser.analysis.insights.grasps import grasps_by_gripper
from episode_browser.analysis.insights_json import episodes_of, insights_of
from loaders.errors import DatasetError
from loaders.model import Layout, Role, Signal

from ...support.picking import CLOSES, OPENS, STEPS, arm_path, closure, dataset_of, trailing
from ...support.recordings import FPS, Recordings, check, meanings_of

JOINTS = [f"joint_{number}.pos" for number in range(5)]
FINGERS = [f"right_hand.joint_{number}.pos" for number in range(4)]


def kinds(dataset, field):
    return [meaning.kind for meaning in meanings_of(dataset).fields[field].meanings]


def insights(dataset):
    snapshot = check(dataset).snapshot()
    return insights_of(dataset, snapshot) | {"episodes": episodes_of(snapshot)}


def holds(dataset):
    """The first episode's grasps, as their first and last steps."""
    statistics = check(dataset).snapshot().statistics
    found = grasps_by_gripper(statistics.trajectories[0].traces, statistics.insights.grasp_rules(), STEPS)
    return [edge for own in found.values() for grasp in own for edge in (grasp.start, grasp.stop)]


def changes(rows):
    return np.diff(rows, axis=0, prepend=rows[:1])


def jittered(rows, seed, size=0.0003):
    return rows + np.random.default_rng(seed).normal(0, size, rows.shape)


@pytest.mark.parametrize("is_action_a_change", [False, True])
def test_a_state_of_changes_per_step_under_the_names_of_positions(is_action_a_change):
    def make(seed):
        rows, names = np.column_stack([arm_path(seed), closure()]), [*JOINTS, "gripper.pos"]
        state = changes(jittered(trailing(rows, 2), seed))
        return (changes(jittered(rows, seed + 9)) if is_action_a_change else rows, names), (state, names)

    dataset = dataset_of(make)
    assert kinds(dataset, "state") == ["change per step"] * 6
    assert kinds(dataset, "action")[:5] == ["change per step" if is_action_a_change else "position"] * 5
    found = insights(dataset)
    assert (found["lag_steps"], [each["grasps"] for each in found["episodes"]]) == (2, [1] * 6)
    walked = np.linalg.norm(np.diff(arm_path(0), axis=0), axis=1).sum()
    assert found["episodes"][0]["path_length"] == pytest.approx(walked, rel=0.05)
    assert [each.check for each in check(dataset).snapshot().assessment.findings if each.episode is not None] == []


@pytest.mark.parametrize(("scale", "kind"), [(1, "change per step"), (FPS, "velocity")])
def test_an_unnamed_action_that_is_the_states_rate(scale, kind):
    dataset = dataset_of(lambda seed: (scale * changes(arm_path(seed))[:, :3], trailing(arm_path(seed), 1)[:, :3]))
    assert (kinds(dataset, "action"), kinds(dataset, "state")) == ([kind] * 3, ["position"] * 3)
    assert meanings_of(dataset).pairings(dataset[0].signals) == []


def test_an_unnamed_state_that_joins_positions_and_their_velocities():
    def make(seed):
        path = arm_path(seed)
        return path, np.hstack([path, FPS * changes(path)])

    assert kinds(dataset_of(make), "state") == ["position"] * 5 + ["velocity"] * 5


def test_an_arm_that_waits_long_at_zero_is_not_taken_for_changes():
    def make(seed):
        path = np.pad(arm_path(seed) - arm_path(seed)[0], ((400, 400), (0, 0)))
        return path, trailing(path, 1)

    assert kinds(dataset_of(make), "state") == ["position"] * 5


@pytest.mark.parametrize("starts_closed", [False, True])
@pytest.mark.parametrize(("closed", "stored"), [("low", lambda v: 2600 - 600 * v), ("high", lambda v: 2 * v - 1)])
@pytest.mark.parametrize("names", [None, [f"arm1_j{number}" for number in range(1, 7)], [*JOINTS, "gripper"]])
@pytest.mark.parametrize("is_in_the_state", [True, False])
def test_a_grasp_is_the_hold_however_the_gripper_is_stored(starts_closed, closed, stored, names, is_in_the_state):
    def make(seed):
        rows = np.column_stack([arm_path(seed), stored(closure(starts_closed=starts_closed))])
        width = 6 if is_in_the_state else 5
        return (rows, names), (trailing(rows, 1)[:, :width], names and names[:width])

    dataset = dataset_of(make)
    meaning = meanings_of(dataset).at(("action", 5))
    assert (meaning.kind, meaning.closed, meaning.closed_basis) == ("gripper", closed, "guessed")
    assert holds(dataset) == pytest.approx([CLOSES, OPENS], abs=1)


@pytest.mark.parametrize(("gesture", "level"), [(slice(2, 14), 1), (slice(286, 296), 1), (slice(40, 60), 0.3)])
def test_a_closing_at_home_or_a_slight_one_is_no_grasp(gesture, level):
    def make(seed):
        rows = np.column_stack([np.pad(arm_path(seed), ((0, 20), (0, 0)), "edge"), np.pad(closure(), (0, 20))])
        rows[gesture, 5] = level if seed == 0 else 0
        return rows, trailing(rows, 1)

    assert holds(dataset_of(make)) == pytest.approx([CLOSES, OPENS], abs=1)


def test_a_stall_at_the_object_measures_the_closed_side():
    def make(seed):
        action = np.column_stack([arm_path(seed), 1 - closure()])
        state = trailing(action, 1).copy()
        state[:, 5] = state[:, 5].clip(0.3)
        return action, state

    meanings = meanings_of(dataset_of(make))
    for field in "action", "state":
        assert (meanings.at((field, 5)).closed, meanings.at((field, 5)).closed_basis) == ("low", "measured")


def test_the_last_joint_of_an_arm_without_a_gripper_stays_a_position():
    dataset = dataset_of(lambda seed: [np.column_stack([arm_path(seed), arm_path(seed + 50)[:, 1]])] * 2)
    assert kinds(dataset, "action") == ["position"] * 6
    assert insights(dataset)["measures"]["grasps"]["absent"] == "No gripper was found that opens and closes."


def humanoid(seed, closing=None):
    """Its arm trails by 27 steps and its fingers by one. They report every third step, and one turns the other way."""
    closing = closure(starts_closed=True) if closing is None else closing
    fingers = 128 + 100 * closing[:, None] * np.array([-1, -0.9, -0.8, 0.7])
    reported = fingers[np.arange(STEPS) // 3 * 3]
    path, names = arm_path(seed), JOINTS[:3] + FINGERS
    return (np.hstack([path[:, :3], fingers]), names), (np.hstack([trailing(path, 27)[:, :3], reported]), names)


def test_the_headline_lag_is_the_arms_beside_more_and_quicker_fingers():
    dataset = dataset_of(humanoid)
    assert kinds(dataset, "state") == ["position"] * 3 + ["finger"] * 4
    found = insights(dataset)
    assert found["lag_steps"] == 27
    assert [joint["steps"] for joint in found["lag"]["joints"][3:]] == [1] * 4


def test_a_hand_that_starts_closed_and_whose_fingers_turn_both_ways():
    def make(seed):
        (action, names), (state, _) = humanoid(seed)
        return (action, names), (np.hstack([trailing(action, 2)[:, :3], state[:, 3:]]), names)

    dataset = dataset_of(make)
    assert [each.closed for each in meanings_of(dataset).fields["action"].meanings[3:]] == ["low", "low", "low", "high"]
    assert holds(dataset) == pytest.approx([CLOSES, OPENS], abs=1)


def pointing(seed):
    """The hand takes its shape at home, and relaxes there."""
    (action, names), _ = humanoid(seed, np.interp(np.arange(STEPS), [4, 12, 286, 290], [0, 1, 1, 0]))
    return (action, names), (trailing(action, 1), names)


def test_grasps_are_not_counted_until_the_user_says_which_way_the_hand_closes():
    found = insights(dataset_of(pointing))
    assert {each["grasps"] for each in found["episodes"]} == {None}
    assert "not known which way action[right fingers] closes" in found["measures"]["grasps"]["absent"]
    corrected = dataset_of(pointing, meanings={f"state[{FINGERS[0]}]": "Finger closed LOW"})
    assert [each.closed for each in meanings_of(corrected).fields["action"].meanings[3:]] == [
        "low",
        "low",
        "low",
        "high",
    ]
    assert {each["grasps"] for each in insights(corrected)["episodes"]} == {1}


def test_a_wide_state_that_is_mostly_padding_still_has_its_joints():
    def make(seed):
        action = np.column_stack([arm_path(seed), closure()])
        return action, np.pad(trailing(action, 3), ((0, 0), (150, 44)))

    dataset = dataset_of(make)
    assert kinds(dataset, "state") == ["unknown"] * 150 + ["position"] * 5 + ["gripper"] + ["unknown"] * 44
    found = insights(dataset)
    assert found["lag_steps"] == 3
    assert "state" in check(dataset).snapshot().statistics.trajectories[0].rows
    assert all(found["episodes"][0][name] for name in ("grasps", "path_length", "distance"))


def test_dimensions_are_matched_by_name_where_an_episode_has_another_order():
    def make(seed):
        rows, names = np.column_stack([arm_path(seed), closure()]), [*JOINTS, "gripper"]
        order = slice(None, None, -1 if seed == 2 else 1)
        return (rows[:, order], names[order]), (trailing(rows, 2), names)

    found = insights(dataset_of(make))
    assert [each["grasps"] for each in found["episodes"]] == [1] * 6
    assert {(joint["steps"], joint["episodes"]) for joint in found["lag"]["joints"]} == {(2, 6)}


def test_a_correction_overrides_what_is_measured_and_one_that_names_nothing_is_reported():
    typed = {"state": "unknown", "state[1]": "delta", "hand": "finger"}
    dataset = dataset_of(lambda seed: [arm_path(seed)] * 2, meanings=typed)
    assert kinds(dataset, "state") == ["unknown", "change per step", "unknown", "unknown", "unknown"]
    (warning,) = check(dataset).snapshot().statistics.warnings
    assert "gives a meaning to hand, but no action or state" in str(warning)


def test_a_layout_with_no_such_meaning_is_refused():
    with pytest.raises(DatasetError, match=r"'sideways' is not a meaning.*gripper, closed low"):
        Layout.of({"meanings": {"action": "sideways"}})


COLUMNS = {
    "walk": lambda random, steps: random.normal(size=steps).cumsum(),
    "noise": lambda random, steps: random.normal(size=steps),
    "zero": lambda _, steps: np.zeros(steps),
    "switch": lambda random, steps: (np.arange(steps) > random.integers(steps + 1)).astype(float),
    "spike": lambda random, steps: (np.arange(steps) == random.integers(steps + 1)).astype(float),
    "gap": lambda random, steps: np.where(random.random(steps) < 0.01, np.nan, np.arange(steps)),
    "huge": lambda random, steps: 1e200 * random.normal(size=steps),
}
FIELDS = st.tuples(
    st.sampled_from(["action", "state", "gripper", "left_hand", "delta_gripper", "eef_pos"]),
    st.sampled_from([Role.ACTION, Role.STATE]),
    st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=8),
    st.sampled_from([float, float, float, int, bool]),
)


@settings(max_examples=60)
@given(st.lists(FIELDS, max_size=4), st.lists(st.sampled_from([0, 1, 5, 6, 7, 30, 130]), min_size=1, max_size=4))
def test_any_numbers_get_a_meaning_and_can_be_measured(fields, lengths):
    random, recordings = np.random.default_rng(0), []
    for steps in lengths:
        signals = {}
        for name, role, columns, dtype in fields:
            rows = np.column_stack([COLUMNS[column](random, steps) for column in columns])
            if random.random() < 0.9:  # Some episodes lack a field.
                signals[name] = Signal(
                    np.nan_to_num(rows).clip(-99, 99).astype(dtype) if dtype is not float else rows, role
                )
        recordings.append({"action": np.zeros((steps, 0)), "more": signals})
    snapshot = check(Recordings(recordings)).snapshot()
    assert snapshot.statistics.meanings.warnings == ()
    assert [each.message for each in snapshot.assessment.findings if each.check == "unchecked"] == []
