"""Checks on the messages of logs."""

import numpy as np

from episode_browser import check_dataset, open_dataset

from ...support.logs import FRONT_TIMES, JOINTS, NAMES, events, joint_state, joints_at, latest, raw, write_log


def found(tmp_path, messages):
    findings = check_dataset(open_dataset(write_log(tmp_path / "take", messages=messages)))
    return [each for each in findings if each.severity != "note"]


def test_channels_that_begin_late_are_no_fault(tmp_path):
    assert found(tmp_path, events()) == []


def test_dropped_messages(tmp_path):
    kept = [event for event in events() if not (event[1] == JOINTS and 1 <= event[0] < 1.2)]
    (finding,) = [each for each in found(tmp_path, kept) if each.check == "dropped-messages"]
    assert (finding.field, finding.step) == (JOINTS, latest(FRONT_TIMES, 0.99))
    assert "About 20 of its messages" in finding.message


def test_messages_that_were_only_held_up_are_not_dropped(tmp_path):
    held = [(1.05 if topic == JOINTS and 1 <= at < 1.05 else at, topic, *rest) for at, topic, *rest in events()]
    assert "dropped-messages" not in [each.check for each in found(tmp_path, sorted(held, key=lambda each: each[0]))]


def test_a_drifting_rate(tmp_path):
    slowing = [(at, JOINTS, *joint_state(NAMES, joints_at(at))) for at in np.linspace(0.009, 0.011, 200).cumsum()]
    messages = sorted([each for each in events() if each[1] != JOINTS] + slowing, key=lambda each: each[0])
    (finding,) = [each for each in found(tmp_path, messages) if each.check == "rate-drift"]
    assert finding.message == f"{JOINTS} sends 107 messages a second in its first third, and 93.7 in its last."
    assert finding.mends == ()


def test_a_drifting_clock_offers_the_rate_of_the_log(tmp_path):
    picture = raw(np.full((8, 8, 3), 99, np.uint8), "rgb8")
    slowing = [(at, "/camera", *picture) for at in np.linspace(0.045, 0.055, 61).cumsum()]
    (finding,) = [each for each in found(tmp_path, slowing) if each.check == "rate-drift"]
    assert [(mend.key, round(mend.value)) for mend in finding.mends] == [("rate", 20)]
