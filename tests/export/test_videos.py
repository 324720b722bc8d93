"""Exported video shows the right frame at every row, and is copied where it can be."""

import os

import numpy as np
import pytest

from episode_browser import DatasetError, check_dataset, export_dataset, open_dataset
from episode_browser.export.lerobot import shard

from ..support import lerobot as make
from ..support.exports import Exported, reviews_file
from ..support.lerobot import FRONT, WRIST
from ..support.stamps import damage, stamp, write_video

LENGTHS = (20, 34, 31, 40, 25)
REVIEWS = [{"episode": 1, "trim": [7, 22]}, {"episode": 2, "verdict": "drop"}, {"episode": 3, "trim": [19, 39]}]
KEPT = {0: range(20), 1: range(7, 23), 3: range(19, 40), 4: range(25)}
ENCODINGS = {
    # With the codec that the export has, and which of its episodes can be copied.
    "h264": ("libx264", {"g": "6", "bf": "0", "sc_threshold": "0"}, "h264", [0, 2, 3]),
    "h264 with B-frames": ("libx264", {"g": "9", "bf": "3", "x264-params": "b-adapt=0:scenecut=0"}, "h264", [2, 3]),
    "open groups": ("libx264", {"g": "8", "bf": "3", "x264-params": "open-gop=1:b-adapt=0:scenecut=0"}, "h264", []),
    "av1": ("libsvtav1", {"g": "2", "preset": "12"}, "av1", [0, 1, 2, 3]),
    "av1, long groups": ("libsvtav1", {"g": "20", "preset": "12"}, "av1", [0, 3]),
    "mpeg4": ("mpeg4", {"g": "5", "qmax": "2"}, "h264", []),
}


def expect_frames(exported, kept=KEPT, cameras=(FRONT, WRIST)):
    for number, (episode, steps) in enumerate(kept.items()):
        for camera in cameras:
            assert exported.stamps(number, camera) == [(episode, step) for step in steps]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_trimmed_episodes_of_a_shared_file(tmp_path, encoding):
    codec, options, written_as, copied = ENCODINGS[encoding]
    root = make.write_v3(tmp_path / "source", LENGTHS)
    for path, episodes in zip(sorted(root.glob(f"videos/{FRONT}/*/*.mp4")), ((0, 1, 2), (3, 4)), strict=True):
        write_video(path, [stamp(at, step) for at in episodes for step in range(LENGTHS[at])], 30, codec, options)
    source = open_dataset(root)
    exported = Exported(export_dataset(source, tmp_path / "out", reviews=reviews_file(tmp_path, *REVIEWS)))
    expect_frames(exported)
    assert [each["episode"] for each in exported.origin["episodes"] if FRONT not in each["reencoded"]] == copied
    for number, (episode, steps) in enumerate(KEPT.items()):
        if number in copied:
            frames = [source[episode].cameras[FRONT][step] for step in steps]
            np.testing.assert_array_equal(exported.frames(number, FRONT), frames)
    assert exported.codecs(FRONT) == {exported.info["features"][FRONT]["info"]["video.codec"]} == {written_as}
    wanted = {(episode, step) for episode, steps in KEPT.items() for step in steps}
    assert set(exported.every_stamp(FRONT)) - wanted <= {(1, 6), (3, 18)}


def test_the_last_frame_of_a_dropped_episode_is_not_taken_for_one_before_a_trim(tmp_path):
    root = make.write_v3(tmp_path / "source", (13, 10), [FRONT])  # groups of 12, so episode 1 begins a frame into one
    reviews = reviews_file(tmp_path, {"episode": 0, "verdict": "drop"})
    exported = Exported(export_dataset(open_dataset(root), tmp_path / "out", reviews=reviews))
    assert exported.every_stamp(FRONT) == [(1, step) for step in range(10)]


def test_merged_sources_get_the_codec_of_most(tmp_path):
    roots = [make.write_v2(tmp_path / name, lengths, [FRONT]) for name, lengths in (("a", [8]), ("b", [8, 8]))]
    for episode in range(2):
        write_video(make.v2_video(roots[1], episode), [stamp(episode, at) for at in range(8)], codec="libsvtav1")
    exported = Exported(export_dataset(list(map(open_dataset, roots)), tmp_path / "out"))
    assert (exported.codecs(FRONT), exported.info["features"][FRONT]["info"]["video.codec"]) == ({"av1"}, "av1")
    assert [each["reencoded"] for each in exported.origin["episodes"]] == [[FRONT], [], []]
    assert exported.stamps(0, FRONT) == [(0, step) for step in range(8)]
    if hasattr(os, "sched_getscheduler"):
        assert {os.sched_getscheduler(int(thread)) for thread in os.listdir("/proc/self/task")} <= {os.SCHED_OTHER}


@pytest.fixture
def long_takes(tmp_path):
    """So many frames that the export's own sample of them misses most."""
    root = make.write_v2(tmp_path / "source", [300] * 3, [FRONT])
    for episode in range(3):
        frames = [stamp(episode, step) for step in range(300)]
        write_video(make.v2_video(root, episode), frames, options={"g": "2", "bf": "0"})
    return root


def test_damaged_frames_are_all_named_and_a_trim_or_an_option_passes_them(long_takes, tmp_path):
    for episode in 0, 2:
        damage(make.v2_video(long_takes, episode), 291)
    check_dataset(open_dataset(long_takes), frames=True)  # a scan that found damage vouches for nothing
    with pytest.raises(DatasetError) as refusal:
        export_dataset(open_dataset(long_takes), tmp_path / "out")
    for episode in 0, 2:
        where = make.v2_video(long_takes, episode)
        assert f"Episode {episode}: Its {FRONT} is damaged at step 291. {where}" in str(refusal.value)
    assert not list(tmp_path.glob("*out*"))
    reviews = reviews_file(tmp_path, *({"episode": episode, "trim": [0, 280]} for episode in (0, 2)))
    export_dataset(open_dataset(long_takes), tmp_path / "trimmed", reviews=reviews)
    export_dataset(open_dataset(long_takes), tmp_path / "unchecked", skip_decoding=True)


def test_only_frames_that_no_stored_scan_has_seen_are_decoded(long_takes, tmp_path, monkeypatch):
    check_dataset(open_dataset(long_takes), frames=True)
    write_video(make.v2_video(long_takes, 1), [stamp(1, step) for step in range(300)])
    decoded, decode = [], shard.damage_in
    monkeypatch.setattr(shard, "damage_in", lambda episode, *more: decoded.append(episode.id) or decode(episode, *more))
    export_dataset(open_dataset(long_takes), tmp_path / "out")
    assert decoded == [1]


@pytest.mark.parametrize("source", ["v2", "v3"])
def test_v2_files_hold_just_their_episode(request, tmp_path, source):
    reviews = reviews_file(tmp_path, {"episode": 1, "trim": [3, 10]}, {"episode": 2, "verdict": "drop"})
    dataset = open_dataset(request.getfixturevalue(source))
    exported = Exported(export_dataset(dataset, tmp_path / "out", reviews=reviews, format="lerobot-v2.1"))
    kept = {0: range(20), 1: range(3, 11), 3: range(9), 4: range(25)}
    expect_frames(exported, kept)
    assert exported.every_stamp(WRIST) == [(episode, step) for episode, steps in kept.items() for step in steps]
    assert [WRIST in each["reencoded"] for each in exported.origin["episodes"]] == [False, True, False, False]
    assert [line["stats"]["action"]["min"][0] for line in exported.lines("episodes_stats")] == [0, 103, 300, 400]


def test_wall_clock_times_go_on_the_grid_without_encoding(v2, tmp_path):
    for episode, length in enumerate(make.LENGTHS):
        make.put_column(make.v2_rows(v2, episode), "timestamp", 5 + np.arange(length) / 19)
    (path,) = v2.glob(f"videos/*/{FRONT}/episode_000001.mp4")
    write_video(path, [stamp(1, step) for step in range(14)], pts=[2 * step + step % 2 for step in range(14)])
    exported = Exported(export_dataset(open_dataset(v2), tmp_path / "out"))
    expect_frames(exported, dict(enumerate(map(range, make.LENGTHS))))
    assert exported.column("timestamp", 1) == pytest.approx(np.arange(14) / 30)
    assert not any(each["reencoded"] for each in exported.origin["episodes"])


def test_a_fractional_rate_and_encoding_on_request(v3, tmp_path):
    exported = Exported(export_dataset(open_dataset(v3), tmp_path / "out", fps=29.97, reencode=True))
    expect_frames(exported, dict(enumerate(map(range, make.LENGTHS))))
    assert (exported.info["fps"], exported.origin["episodes"][0]["reencoded"]) == (29.97, [FRONT, WRIST])


def test_rows_with_no_frame_stop_it_until_they_are_cut(v2, tmp_path):
    (path,) = v2.glob(f"videos/*/{WRIST}/episode_000002.mp4")
    write_video(path, [stamp(2, step) for step in range(28)])
    with pytest.raises(
        DatasetError,
        match=r"(?s)Episode 2: It has no frame of \S+wrist for 3 rows.*--cut-missing.*--leave-out \S+wrist",
    ):
        export_dataset(open_dataset(v2), tmp_path / "out")
    assert not list(tmp_path.glob("*out*"))
    cut = Exported(export_dataset(open_dataset(v2), tmp_path / "cut", cut_missing=True))
    trimmed = export_dataset(
        open_dataset(v2), tmp_path / "trimmed", reviews=reviews_file(tmp_path, {"episode": 2, "trim": [0, 27]})
    )
    for exported in cut, Exported(trimmed):
        assert exported.stamps(2, FRONT) == exported.stamps(2, WRIST) == [(2, step) for step in range(28)]
    without = Exported(export_dataset(open_dataset(v2), tmp_path / "without", leave_out=WRIST))
    assert (len(without.column("index", 2)), without.origin["left_out"]["fields"]) == (31, {WRIST: "You left it out."})
