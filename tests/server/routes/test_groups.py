"""Which dimensions are drawn together."""

import numpy as np
import pytest

from episode_browser.analysis.meaning import Excerpt, infer_meanings
from episode_browser.player import groups as grouping
from loaders.model.signals import Role, Signal

from ...support.recordings import teleoperated

WAVES = np.sin(np.arange(50)[:, None] / 7 + np.arange(44))


def action(width, names=None, **more):
    return Signal(WAVES[:, :width], Role.ACTION, names, **more)


def state(width, names=None, offset=0.01, **more):
    return Signal(WAVES[:, :width] + offset, Role.STATE, names, **more)


def plot_groups(signals, corrections=None):
    return grouping.plot_groups(signals, infer_meanings([Excerpt(signals, 30, 1)], corrections or {}))


def pairs(signals):
    dimensions = [dimension for group in plot_groups(signals) for dimension in group.dimensions]
    drawn = [(series.signal, series.column) for dimension in dimensions for series in dimension.series]
    assert sorted(drawn) == sorted((name, i) for name, signal in signals.items() for i in range(signal.width))
    return {c.label: tuple(series.column for series in c.series) for c in dimensions if len(c.series) == 2}


def test_joints_pair_by_name_not_by_position():
    signals = {"action": action(3, ["grip", "pan", "base"]), "observation.state": state(3, ["pan", "lift", "grip"])}
    assert pairs(signals) == {"grip": (0, 2), "pan": (1, 0)}


def test_different_names_do_not_pair():
    assert pairs({"action": action(2, ["dx", "dy"]), "observation.state": state(2, ["pan", "lift"])}) == {}


@pytest.mark.parametrize("names", [None, ["motor_0", "motor_1"]])
def test_unnamed_dimensions_pair_only_if_the_state_follows_the_action(names):
    following = {"action": action(2, names), "state": state(2, names)}
    assert list(pairs(following).values()) == [(0, 0), (1, 1)]
    assert plot_groups(following)[0].dimensions[0].inferred
    assert pairs({"action": action(2, names), "state": state(2, names, offset=5)}) == {}


def test_separate_columns_pair_by_what_they_are_about():
    signals = {
        "action.joint_position": action(1),
        "action.delta": action(1),
        "observation.state.joint_positions": state(1),
    }
    assert pairs(signals) == {"joint_position": (0, 0)}


def test_44_dimensions_are_split_by_their_groups_or_evenly():
    parts = {"arm": range(7), "hand": range(7, 13)}
    signals = {"action": action(44, groups=parts), "observation.state": state(44, groups=parts)}
    groups = plot_groups(signals)
    assert [(group.part, len(group.dimensions)) for group in groups[:2]] == [("arm", 7), ("hand", 6)]
    assert max(len(group.dimensions) for group in groups) <= 8
    assert len(pairs(signals)) == 13


def test_long_lists_of_names_split_where_the_names_do():
    names = [f"k{part}{joint}" for part in ("LeftArm", "RightArm", "LeftHand") for joint in ("Pitch", "Roll", "Yaw")]
    assert [group.part for group in plot_groups({"action": action(9, names)})] == [
        "left arm",
        "right arm",
        "left hand",
    ]


def layout(signals):
    return [(group.part or group.title, [c.label for c in group.dimensions]) for group in plot_groups(signals)]


def test_velocities_follow_their_positions():
    names = [f"joint_{joint}{kind}" for joint in range(6) for kind in ("", "_vel")]
    groups = plot_groups({"state": state(12, names), "other": Signal(WAVES[:, 0])})
    assert [[dimension.label for dimension in group.dimensions] for group in groups] == [
        names[::2],
        names[1::2],
        ["other"],
    ]
    assert [dimension.velocity_of.column for dimension in groups[1].dimensions] == [0, 2, 4, 6, 8, 10]

    aloha = {"action": action(14), "observations/qpos": state(14), "effort": state(14), "observations/qvel": state(14)}
    titles = [title for title, _ in layout(aloha)]
    assert titles[:4] == ["action 0 – 6", "observations/qvel 0 – 6", "action 7 – 13", "observations/qvel 7 – 13"]
    assert len(pairs(aloha)) == 14


def test_titles_are_whole_words_and_known_dimensions_have_names():
    limbs = [f"k{side}{joint}" for side in ("Left", "RightHand") for joint in ("Pitch", "Roll", "Yaw", "Elbow", "Tip")]
    assert [title for title, _ in layout({"state": state(10, limbs)})] == ["left", "right hand"]
    mixed = ["x", "y", "z", "roll", "pitch", "yaw", "grip", "a", "b", "c"]
    assert [title for title, _ in layout({"state": state(10, mixed)})] == ["state (1 of 2)", "state (2 of 2)"]
    assert layout({"observation/cartesian_position": state(6)})[0][1] == mixed[:6]
    assert layout({"observation/cartesian_position": state(5)})[0][1] == list("01234")


def test_joints_with_different_names_pair_by_their_values_and_show_both_names():
    rows = teleoperated(0)
    signals = {
        "action": Signal(rows["action"][:, :2], Role.ACTION, ["pan.pos", "lift.pos"]),
        "state": Signal(rows["state"][:, [2, 1, 0]], Role.STATE, ["j1.pos", "j2.pos", "j3.pos"]),
    }
    assert pairs(signals) == {"pan.pos → j3.pos": (0, 2), "lift.pos → j2.pos": (1, 1)}


def test_changes_are_kept_from_their_positions_and_said_to_be_changes():
    names = ["x", "y", "z", "w"]
    signals = {"action": action(4, names), "state": state(4, names)}
    groups = plot_groups(signals, {"action[0:3]": "change per step", "action[w]": "position", "state": "position"})
    assert [(group.title, len(group.dimensions), group.rates) for group in groups] == [
        ("action · state", 1, ""),
        ("action", 3, "changes per step"),
        ("state", 3, ""),
    ]
    (alone,) = plot_groups({"action": signals["action"]}, {"action": "velocity", "action[w]": "position"})
    assert alone.rates == "velocities, except w"


def test_a_state_that_is_zero_throughout_is_no_padding():
    assert not any(group.is_padding for group in plot_groups({"state": Signal(np.zeros((50, 20)), Role.STATE)}))
