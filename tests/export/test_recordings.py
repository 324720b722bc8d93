"""Exports of logs, and of arrays in memory."""

import numpy as np
import pytest

from episode_browser import check_dataset, export_dataset, open_dataset

from ..support import logs
from ..support.exports import Exported, reviews_file
from ..support.stamps import stamp


def expect_steps(exported, episode, steps):
    """Each row has its frames, and the joints that were last sent before it."""
    cameras = {source: name for name, source in exported.origin["fields"].items() if isinstance(source, str)}
    times = logs.FRONT_TIMES[list(steps)]
    assert exported.stamps(episode, cameras[logs.FRONT]) == [(0, step) for step in steps]
    assert exported.stamps(episode, cameras[logs.WRIST]) == [(0, logs.latest(logs.WRIST_TIMES, at)) for at in times]
    for name, sent, lead in ("observation.state", logs.JOINT_TIMES, 0), ("action", logs.COMMAND_TIMES, 0.1):
        expected = [logs.joints_at(sent[logs.latest(sent, at)], lead) for at in times]
        np.testing.assert_allclose(exported.column(name, episode), expected, atol=1e-6)


@pytest.fixture
def log(tmp_path):
    return open_dataset(logs.write_log(tmp_path / "source/take"))


def test_a_log_is_exported_from_the_step_at_which_every_channel_has_spoken(log, tmp_path):
    expect_steps(Exported(export_dataset(log, tmp_path / "out")), 0, range(4, 40))


def test_a_log_is_cut_into_its_segments(log, tmp_path):
    segments = [{"first": 6, "last": 15, "label": "reach"}, {"first": 22, "last": 37, "label": "lift"}]
    reviews = reviews_file(tmp_path, {"episode": 0, "segments": segments})
    exported = Exported(export_dataset(log, tmp_path / "out", reviews=reviews, by_segment=True))
    expect_steps(exported, 0, range(6, 16))
    expect_steps(exported, 1, range(22, 38))
    assert [each["tasks"] for each in exported.episodes] == [["reach"], ["lift"]]


def test_rollouts_in_memory_are_checked_and_exported(tmp_path):
    rollouts = [
        {"action": np.sin(np.arange(12) / 4 + at), "image": np.stack([stamp(at, step) for step in range(12)])}
        for at in range(2)
    ]
    exported = Exported(export_dataset(open_dataset(rollouts), tmp_path / "out", fps=10))
    assert exported.stamps(1, "observation.images.image") == [(1, step) for step in range(12)]
    rollouts[1]["action"][7] = np.nan
    worst = check_dataset(open_dataset(rollouts))[0]
    assert (worst.check, worst.episode, worst.step) == ("non-finite", 1, 7)
