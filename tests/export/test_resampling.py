"""Each row of a resampled export is the step nearest to its time, and changes and rewards add up as before."""

from fractions import Fraction

import numpy as np
import pytest

from episode_browser import DatasetError, export_dataset, open_dataset
from episode_browser.export.lerobot import rows

from ..support.exports import Exported, reviews_file, wave
from ..support.lerobot import FRONT, LENGTHS
from ..support.plain import save
from ..support.recordings import write_teleoperated
from .test_cuts import RECORDINGS

STATE = "observation.state"
LAYOUT = {"meanings": {"action[0:2]": "change per step", "action[2]": "gripper, closed low", "state": "position"}}


def recorded(folder, times, layout=LAYOUT, **more):
    """The state's first dimension is the step's number."""
    steps = np.arange(len(times))
    arrays = {"action": wave(len(times), 3), "state": np.c_[steps, wave(len(times), 1, 1)].astype("f4")}
    arrays |= {"reward": np.full(len(times), 100, np.int8), "timestamp": np.array(times, float)}
    arrays |= {"is_first": steps == 0, "done": steps == steps[-1], "is_touching": steps % 7 == 4}
    arrays |= {"is_holding": steps >= 17} | more
    return open_dataset(save(folder / "set/episode_0", "npz", arrays).parent, layout=layout), arrays


def nearest(times, rate):
    """Exact, and with no search: a row exists while its time is within half a usual period of the last step."""
    usual, steps = np.median(np.diff(times)), []
    while (time := times[0] + Fraction(len(steps), rate)) < times[-1] + usual / 2:
        steps.append(min(range(len(times)), key=lambda step: abs(times[step] - time)))
    return steps


CLOCKS = {
    "even": [Fraction(step, 30) for step in range(61)],
    "drifting": [Fraction(step, 30) + Fraction(step**2, 9001) for step in range(60)],
    "with a gap": [1_700_000_000 + Fraction(step + 13 * (step > 20), 32) for step in range(50)],
}


@pytest.mark.parametrize("rate", [7, 20, 45])
@pytest.mark.parametrize("clock", CLOCKS)
def test_rows_follow_the_clock(tmp_path, clock, rate):
    source, arrays = recorded(tmp_path, CLOCKS[clock])
    exported = Exported(export_dataset(source, tmp_path / "out", recipe={"rate": rate}))
    steps = nearest(CLOCKS[clock], rate)
    spans = list(zip(steps, [*steps[1:], len(arrays["state"])], strict=True))
    assert (exported.info["fps"], exported.column(STATE)) == (rate, arrays["state"][steps].tolist())
    action = np.array(exported.column("action"))
    sums = [arrays["action"][first:stop, :2].sum(axis=0) for first, stop in spans]
    np.testing.assert_allclose(action[:, :2], sums, atol=1e-5)
    np.testing.assert_array_equal(action[:, 2], arrays["action"][steps, 2])
    assert exported.column("next.reward") == [100 * (stop - first) for first, stop in spans]
    assert exported.column("is_touching") == [any(arrays["is_touching"][a : max(b, a + 1)]) for a, b in spans]
    assert exported.column("is_holding") == [step >= 17 for step in steps]
    assert [np.flatnonzero(exported.column(name)).tolist() for name in ("is_first", "done")] == [[0], [len(steps) - 1]]
    notes = " ".join(exported.origin["notes"])
    assert ("The step before is repeated" in notes) == (len(set(steps)) < len(steps))
    assert "sum of its steps in action[0], action[1]" in notes


def test_pictures_go_with_their_rows_and_the_sources_own_rate_still_copies_them(v3, tmp_path):
    source = open_dataset(v3)
    slower = Exported(export_dataset(source, tmp_path / "slower", recipe={"rate": 12, "shift": {FRONT: 1}}))
    steps = nearest([Fraction(step, 30) for step in range(LENGTHS[2] - 1)], 12)
    assert slower.by_name(STATE, 2)["shoulder"] == [199 + step for step in steps]
    assert slower.stamps(2, FRONT) == [(2, step + 1) for step in steps]
    same = Exported(export_dataset(source, tmp_path / "same", recipe={"rate": 30, "size": [64, 96]}))
    assert [(each["last"] + 1, each["reencoded"]) for each in same.origin["episodes"]] == [(n, []) for n in LENGTHS]


def test_the_clock_stops_during_a_joined_cut(tmp_path):
    source = open_dataset(write_teleoperated(tmp_path / "set", RECORDINGS, [FRONT]))
    reviews = reviews_file(tmp_path, {"episode": 1, "cuts": [[35, 63]]})
    exported = Exported(export_dataset(source, tmp_path / "out", reviews=reviews, recipe={"rate": 10}))
    assert exported.stamps(1, FRONT) == [(1, step) for step in np.r_[0:35, 64:100][::2]]


def test_a_given_rate_overrules_the_stamps_and_stamps_that_run_backwards_are_not_used(tmp_path):
    times = np.arange(40) / 20
    times[10] = 0
    source, _ = recorded(tmp_path, times, LAYOUT | {"fps": np.float32(20)})
    for name, options in ("stated", {}), ("given", {"fps": np.float32(20)}):
        exported = Exported(export_dataset(source, tmp_path / name, recipe={"rate": 5}, **options))
        assert [row[0] for row in exported.column(STATE)] == list(range(0, 40, 4))
        assert ("do not always advance" in " ".join(exported.origin["notes"])) == (name == "stated")


def test_quaternions_are_never_summed(tmp_path):
    turns = 0.05 * wave(30, 3)
    action = np.c_[turns, np.sqrt(1 - (turns**2).sum(axis=1))]
    source, _ = recorded(tmp_path, np.arange(30) / 30, {"meanings": {"action": "change per step"}}, action=action)
    with pytest.raises(DatasetError, match="look like a quaternion"):
        export_dataset(source, tmp_path / "out", recipe={"rate": 10})


def test_what_only_looks_like_a_change_is_not_summed_if_it_is_a_state_or_named_as_a_position(tmp_path):
    swings = [np.random.default_rng(seed).normal(0, 1, (60, 2)).astype("f4") for seed in range(4)]
    for episode in range(3):
        save(tmp_path / f"set/episode_{episode}", "npz", {"action": wave(60, 2, episode), "state": swings[episode]})
    recipe = {"fps": 30, "rate": 10}
    exported = Exported(export_dataset(open_dataset(tmp_path / "set"), tmp_path / "out", recipe=recipe))
    assert {row["kind"] for row in exported.origin["meanings"] if row["field"] == STATE} == {"change per step"}
    assert exported.column(STATE, 1) == swings[1][::3].tolist()
    save(tmp_path / "lone/episode_0", "npz", {"action_position": swings[3]})
    with pytest.raises(DatasetError, match="named like a position, but looks like a change"):
        export_dataset(open_dataset(tmp_path / "lone"), tmp_path / "refused", recipe=recipe)


def test_reading_back_catches_a_wrong_sum(tmp_path, monkeypatch):
    source, _ = recorded(tmp_path, CLOCKS["even"])
    monkeypatch.setattr(rows.Timeline, "reduce", lambda timeline, _, values, shift: values[timeline.steps(shift)])
    with pytest.raises(DatasetError, match="action differs from action"):
        export_dataset(source, tmp_path / "out", recipe={"rate": 10})
