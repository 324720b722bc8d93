"""Which episodes the Overview pictures."""

import numpy as np

from ...support.overview import Page
from ...support.recordings import write_arms


def test_each_kind_of_problem_is_pictured_before_a_second_of_any(tmp_path, data):
    def spoil(episode, state):
        state[50, 1] = np.nan if episode < 5 else state[50, 1]
        state[70:, 0] -= 2 * np.pi * (episode == 9)

    page = Page(write_arms(tmp_path / "arms", 14, spoil=spoil))
    page.scan()

    def pictures():
        return [(each["id"], each["step"], each["severity"]) for each in page.get("overview")["pictured"]]

    assert pictures()[:4] == [(0, 50, "error"), (9, 70, "warning"), (1, 50, "error"), (2, 50, "error")]
    assert [(episode in range(5), severity) for episode, _, severity in pictures()[4:]] == [(False, None)] * 4
    page.review(9, verdict="drop")
    page.review(12, outcome="failure")
    assert pictures()[:2] == [(0, 50, "error"), (12, None, None)]
    assert page.get("overview")["about"]["success"] == {"yes": 0, "of": 1}
    assert 9 not in [episode for episode, _, _ in pictures()]


def test_episodes_whose_videos_are_missing_take_only_one_place(tmp_path, data):
    root = write_arms(tmp_path / "arms", 12)
    for episode in 2, 4, 6:
        for video in root.glob(f"videos/**/episode_{episode:06d}.mp4"):
            video.unlink()
    (page := Page(root)).scan()
    assert [each["id"] for each in page.get("overview")["pictured"] if each["id"] in (2, 4, 6)] == [2]
