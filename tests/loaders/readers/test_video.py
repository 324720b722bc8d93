"""Frame-exact decoding, whatever wrote the video."""

import random
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import numpy as np
import pytest

from episode_browser import DatasetError
from loaders.readers import Clip, VideoCamera
from loaders.sources import Folder

from ...support.checks import said
from ...support.lerobot import cut
from ...support.stamps import read_stamp, stamp, write_video

FRAMES = [stamp(0, step) for step in range(90)]
VIDEOS = {
    "h264-long-gop.mp4": {"options": {"g": "250"}},
    "h264-open-gop.mp4": {"options": {"x264-params": "open-gop=1:bframes=3:b-adapt=0:scenecut=0"}},
    "hevc.mp4": {"codec": "libx265", "options": {"x265-params": "log-level=none:keyint=12"}},
    "av1.mp4": {"codec": "libsvtav1", "options": {"g": "2"}},
    "vp9.webm": {"codec": "libvpx-vp9"},
    "mpeg4.mp4": {"codec": "mpeg4", "options": {"bf": "2", "b": "2000000"}},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "h264.mkv": {},
    "index-at-end.mp4": {"faststart": False},
    "late-start.mp4": {"pts": range(45, 135)},
    "ntsc.mp4": {"rate": Fraction(30000, 1001)},
}


def camera_for(path, steps=90, fps=30, **place):
    return VideoCamera(Folder(path.parent), Clip(path.name, steps, fps, **place))


def steps_shown(camera, steps):
    """None where the camera refuses."""
    shown = []
    for step in steps:
        try:
            shown.append(read_stamp(camera[step])[1])
        except DatasetError:
            shown.append(None)
    return shown


@pytest.mark.parametrize("name", VIDEOS)
def test_any_order_of_reads_is_exact(tmp_path, name):
    write_video(tmp_path / name, FRAMES, **VIDEOS[name])
    order = [*range(90), *reversed(range(90)), *random.Random(0).choices(range(90), k=40)]
    assert steps_shown(camera_for(tmp_path / name), order) == order
    part = camera_for(tmp_path / name, 25, start=37 / 30 - 1e-5, end=62 / 30 + 1e-5)
    assert steps_shown(part, [24, 0, 11]) == [61, 37, 48]
    assert [read_stamp(part.picture(3)), part.info().warnings] == [(0, 40), ()]


@pytest.mark.parametrize("written", [{"rate": 25}, {"pts": [step + step // 7 * 2 for step in range(90)]}])
def test_row_i_is_frame_i_at_any_rate(tmp_path, written):
    write_video(tmp_path / "v.mp4", FRAMES, **written)
    assert steps_shown(camera_for(tmp_path / "v.mp4"), [89, 3, 50]) == [89, 3, 50]


def test_a_faster_camera_is_matched_by_time(tmp_path):
    write_video(tmp_path / "v.mp4", FRAMES)
    camera = camera_for(tmp_path / "v.mp4", steps=30, fps=10)
    assert steps_shown(camera, [0, 1, 29]) == [0, 3, 87]
    assert said(camera.info().warnings, "by time")


def test_dropped_frames_leave_holes(tmp_path):
    kept = [step for step in range(90) if not 40 <= step < 45]
    write_video(tmp_path / "v.mp4", [FRAMES[step] for step in kept], pts=kept, options={"bf": "0"})
    assert steps_shown(camera_for(tmp_path / "v.mp4"), [39, 40, 44, 45, 89]) == [39, None, None, 45, 89]


@pytest.mark.parametrize(("steps", "last", "warning"), [(95, None, "no picture from step 90"), (80, 79, "left out")])
def test_frame_count_differs(tmp_path, steps, last, warning):
    write_video(tmp_path / "v.mp4", FRAMES)
    camera = camera_for(tmp_path / "v.mp4", steps)
    assert steps_shown(camera, [70, steps - 1]) == [70, last]
    assert said(camera.info().warnings, "90 frames", warning)


def packets(path):
    with av.open(path) as container:
        return [(packet.pos, packet.size) for packet in container.demux(video=0) if packet.size]


def test_a_truncated_video_shows_what_is_left(tmp_path):
    write_video(tmp_path / "v.mp4", FRAMES)
    cut(tmp_path / "v.mp4", packets(tmp_path / "v.mp4")[50][0] + 5)
    camera = camera_for(tmp_path / "v.mp4")
    shown = steps_shown(camera, range(90))
    assert shown[:46] == list(range(46))
    assert all(frame in (step, None) for step, frame in enumerate(shown))
    assert shown[55:] == [None] * 35
    assert said(camera.info().warnings, "truncated")


@pytest.mark.parametrize("name", ["h264.mkv", "index-at-end.mp4", "av1.mp4", "mpeg4.mp4"])
def test_a_damaged_frame_is_not_patched_with_an_older_one(tmp_path, name):
    write_video(tmp_path / name, FRAMES, **VIDEOS[name])
    position, size = packets(tmp_path / name)[40]
    with (tmp_path / name).open("r+b") as file:
        file.seek(position + 4 * name.endswith("mkv"))
        file.write(bytes(size))
    for order in range(90), range(89, -1, -1):
        shown = dict(zip(order, steps_shown(camera_for(tmp_path / name), order), strict=True))
        assert {step: frame for step, frame in shown.items() if frame not in (step, None)} == {}
        assert (shown[10], shown[80]) == (10, 80)


def test_av1_frames_that_build_on_a_blanked_one_are_not_shown(tmp_path):
    grain = np.random.default_rng(0).integers(0, 40, (90, *FRAMES[0].shape), np.uint8)
    write_video(tmp_path / "v.mp4", list(FRAMES ^ grain), codec="libsvtav1", options={"g": "30", "preset": "12"})
    position, size = max(packets(tmp_path / "v.mp4")[40:50], key=lambda packet: packet[1])
    with (tmp_path / "v.mp4").open("r+b") as file:
        file.seek(position)
        file.write(bytes(size))
    shown = steps_shown(camera_for(tmp_path / "v.mp4"), range(90))
    assert (shown[:40], shown[50:60], shown[60:]) == ([*range(40)], [None] * 10, [*range(60, 90)])


def test_a_playlist_is_not_followed(tmp_path):
    write_video(tmp_path / "other.mp4", FRAMES)
    (tmp_path / "v.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(DatasetError, match="cannot be opened"):
        camera_for(tmp_path / "v.mp4")[0]


def test_threads_share_a_camera(tmp_path):
    write_video(tmp_path / "v.mp4", FRAMES)
    camera, order = camera_for(tmp_path / "v.mp4"), random.Random(1).choices(range(90), k=300)
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda step: read_stamp(camera[step])[1], order)) == order
