"""Steps that do not belong with their neighbours. Episode n has the id 10 n."""

import numpy as np
import pytest

from episode_browser.analysis.checks import Fix

from ...support.recordings import FPS, Recordings, assessment_of, scene, teleoperated
from .test_pictures import seen
from .test_quiet_faults import MOTION, only, takes


@pytest.fixture
def filmed():
    recordings = [teleoperated(seed, steps=150) for seed in range(5)]
    return [each | {"frames": scene(each, seed), "wrist": scene(each, seed, 1)} for seed, each in enumerate(recordings)]


def leave_stale_row(recordings, episode, size):
    """The robot was put back by hand after the episode before."""
    before, own = recordings[episode - 1], recordings[episode]
    for name in MOTION:
        before[name][-40:, 1] += size * np.linspace(0, 1, 40)
    own["state"][0] = before["state"][-1]


@pytest.mark.parametrize("size", [0.1, 0.4])
def test_a_stale_first_row_is_not_called_a_jump(size):
    recordings = takes(head=10)
    leave_stale_row(recordings, 4, size)
    finding = only(recordings)
    assert (finding.check, finding.episode, finding.step) == ("stale-start", 40, 0)
    assert finding.fixes == (Fix("trim-start", 1),)
    assert finding.message.endswith("It starts where episode 30 ended.")


def test_a_recorder_that_always_leaves_a_stale_row_is_one_finding():
    recordings = takes(20, head=10)
    for episode in range(1, 18):
        leave_stale_row(recordings, episode, 0.1 + 0.02 * episode)
    finding = only(recordings)
    assert (finding.check, finding.episode, finding.shared_by) == ("stale-start", None, 17)


@pytest.mark.parametrize("step", [40, 100])
def test_two_takes_can_be_parted(step):
    recordings, second = takes(), teleoperated(99, steps=150)
    for name in MOTION:
        recordings[5][name] = np.vstack([recordings[5][name][:step], second[name]])
    recordings[5]["time"] = np.arange(step + 150) / FPS
    finding = only(recordings)
    assert (finding.check, finding.episode, finding.step) == ("two-takes", 50, step)
    assert finding.fixes == (Fix("trim-end", step - 1), Fix("trim-start", step))


@pytest.mark.parametrize("count", [1, 2])
def test_stale_first_frames(filmed, count):
    filmed[3]["wrist"][:count] = filmed[2]["wrist"][75]
    (finding,) = (each for each in assessment_of(Recordings(filmed), frames=True).findings if each.severity != "note")
    assert (finding.check, finding.episode, finding.field) == ("stale-start", 30, "wrist")
    assert finding.fixes[0].step == count


@pytest.mark.parametrize("step", [20, 63, 64, 128])
def test_a_torn_frame_is_found_wherever_it_lies_among_the_blocks(filmed, step):
    frame = filmed[1]["frames"][step]
    frame[30:] = np.roll(frame[30:], 20, axis=1)
    assert seen(filmed) == [("torn-frames", 10, step)]


def test_a_cut_in_the_picture_alone(filmed):
    filmed[4]["frames"][100:] = filmed[0]["frames"][:50]
    assert seen(filmed) == [("two-takes", 40, 100)]
