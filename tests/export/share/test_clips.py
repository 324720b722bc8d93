"""Clips and pictures show the link's steps, and nothing else."""

import io
import json

import av
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from episode_browser import open_dataset
from episode_browser.cli.main import commands
from episode_browser.curation.dataset import ReviewedDataset
from episode_browser.export.scene.episodes import Member
from episode_browser.export.scene.options import Limits, Options
from episode_browser.export.scene.scene import Scene
from episode_browser.export.scene.view import View
from episode_browser.export.share import SharedFile
from episode_browser.jobs import CancelledError, Job

from ...support import lerobot as make
from ...support.clips import bare_stamps, clip, frames_of, link_to, run_clip
from ...support.lerobot import FRONT, LENGTHS, WRIST
from ...support.recordings import teleoperated, write_teleoperated
from ...support.stamps import SIZE, read_stamp, stamp, write_video


@pytest.mark.parametrize("kind", ["mp4", "gif"])
def test_a_bare_clip_has_a_frame_for_each_step_at_the_links_speed(originals, tmp_path, kind):
    out = clip(link_to(originals / "v3", episode=2, range="5-24", speed=0.5), tmp_path / f"a.{kind}", "--bare")
    assert list(map(bare_stamps, frames_of(out))) == [[(2, step)] * 2 for step in range(5, 25)]
    with av.open(out) as video:
        assert [frame.time for frame in video.decode(video=0)] == pytest.approx(np.arange(20) / 15, abs=0.006)


def test_an_mp4_plays_anywhere_and_keeps_its_colours(tmp_path):
    colours = np.uint8([[200, 30, 30], [30, 200, 30], [30, 30, 200]])
    np.savez(tmp_path / "odd.npz", image=np.broadcast_to(colours[:, None, None], (3, 45, 67, 3)), action=np.arange(3.0))
    out = clip(link_to(tmp_path / "odd.npz"), tmp_path / "a.MP4", "--bare")
    with av.open(out) as video:
        codec = video.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 68, 46)
    assert out.read_bytes().index(b"moov") < out.read_bytes().index(b"mdat")
    for frames in frames_of(out), frames_of(clip(link_to(tmp_path / "odd.npz"), tmp_path / "a.gif", "--bare")):
        np.testing.assert_allclose([frame[20, 30] for frame in frames], colours, atol=5)


def test_a_gif_keeps_frames_that_are_alike(tmp_path):
    np.savez(tmp_path / "still.npz", image=np.stack([stamp(1, 1)] * 9), action=np.arange(9.0))
    assert Image.open(clip(link_to(tmp_path / "still.npz"), tmp_path / "a.gif", "--bare")).n_frames == 9


@pytest.mark.parametrize("kind", ["mp4", "gif"])
def test_a_full_clip_has_its_cameras_and_a_cursor_that_moves_evenly(originals, tmp_path, kind):
    link = link_to(originals / "v3", episode=2, range="10-20", cameras=WRIST, signals="next.reward")
    frames = frames_of(clip(link, tmp_path / f"a.{kind}"))
    # The camera is enlarged five times, below the heading and its caption.
    assert [read_stamp(frame[88:408, 20:500]) for frame in frames] == [(2, step) for step in range(10, 21)]
    cursors = [(frame[95:250, 560:].max(axis=2) < 110).sum(axis=0).argmax() for frame in frames]
    assert np.diff(cursors) == pytest.approx([50.7] * 10, abs=2)


def test_a_note_shows_from_its_step_on(v2, tmp_path):
    def pictures():
        links = (link_to(v2, episode=2, step=step, cameras=FRONT, signals="") for step in (9, 10))
        return [np.asarray(Image.open(clip(link, tmp_path / "a.png"))) for link in links]

    plain = pictures()
    (file := tmp_path / "r.json").write_text(
        json.dumps({"reviews": [{"episode": 2, "notes": [{"step": 10, "text": "slips"}]}], "format_version": 2})
    )
    assert CliRunner().invoke(commands, ["reviews", str(v2), "--import", str(file)]).exit_code == 0
    assert [bool((each[len(plain[0]) - 10 :] < 128).any()) for each in pictures()] == [False, True]


def test_a_picture_is_one_step_and_with_a_range_a_storyboard(originals, tmp_path):
    def stamps(*options, **view):
        link = link_to(originals / "v2", episode=2, cameras=FRONT, step=7, **view)
        return bare_stamps(np.asarray(Image.open(clip(link, tmp_path / "a.png", "--bare", *options))))

    assert stamps() == stamps("--one-step", range="4-26") == [(2, 7)]
    assert stamps(range="4-26") == [(2, step) for step in range(4, 27, 2)]
    assert stamps(flip=FRONT) == [(7, 2)]


def test_a_frame_that_cannot_be_read_is_shown_as_missing(v2, tmp_path):
    (video,) = v2.glob(f"videos/*/{WRIST}/episode_000002.mp4")
    write_video(video, [stamp(2, step) for step in range(25)])
    result = run_clip(link_to(v2, episode=2, range="22-27"), out := tmp_path / "a.mp4", "--bare")
    assert f"{WRIST}: 3 frames cannot be read" in result.output
    frames = frames_of(out)
    assert [bare_stamps(frame)[0] for frame in frames] == [(2, step) for step in range(22, 28)]
    assert [bare_stamps(frame)[1] for frame in frames[:3]] == [(2, 22), (2, 23), (2, 24)]
    np.testing.assert_allclose([frame[3, SIZE[0] + 5] for frame in frames[3:]], [[77, 85, 96]] * 3, atol=8)


@pytest.mark.parametrize(
    ("view", "steps"),
    [
        ({}, lambda tick: (tick, min(tick, LENGTHS[1] - 1))),
        ({"align": "grasp", "at": "10,4"}, lambda tick: (tick, min(max(tick - 6, 0), LENGTHS[1] - 1))),
        ({"align": "moment", "at": "10,4"}, lambda tick: (tick, min(max(tick - 6, 0), LENGTHS[1] - 1))),
        ({"align": "share"}, lambda tick: (tick, int(tick * (LENGTHS[1] - 1) / (LENGTHS[2] - 1) + 0.5))),
    ],
)
def test_a_comparison(originals, tmp_path, view, steps):
    link = link_to(originals / "v3", "compare", episodes="2,1", cameras=FRONT, **view)
    expected = [list(zip((2, 1), steps(tick), strict=True)) for tick in range(LENGTHS[2])]
    assert list(map(bare_stamps, frames_of(clip(link, tmp_path / "a.mp4", "--bare")))) == expected
    assert len(frames_of(clip(f"{link}&arrange=over", tmp_path / "b.mp4"))) == LENGTHS[2]


def test_a_warped_comparison_skips_the_wait_of_the_later_episode(tmp_path):
    wait = 25
    recordings = [teleoperated(0, steps=90, lag=0), teleoperated(0, steps=90, head=wait, lag=0)]
    link = link_to(write_teleoperated(tmp_path / "set", recordings, [FRONT]), "compare", episodes="0,1", align="warp")
    stamps = list(map(bare_stamps, frames_of(clip(link, tmp_path / "a.mp4", "--bare"))))
    assert stamps[10:80] == [[(0, step), (1, step + wait)] for step in range(10, 80)]


@pytest.mark.parametrize(
    ("view", "name", "message"),
    [
        ({"episode": 99}, "a.mp4", "episode 99"),
        ({"episode": 2, "step": 31}, "a.png", "there is no step 31. Choose one from 0 to 30"),
        ({"episode": 2, "range": "9-31"}, "a.mp4", "does not fit steps 0 to 30"),
        ({"cameras": "observation.images.frnt"}, "a.gif", f"Choose from: {FRONT}."),
        ({"signals": "nothing"}, "a.html", "the episode has no 'nothing'"),
        ({"speed": "0"}, "a.mp4", "'0' is not one of"),
        ({}, "a.avi", "End the name in .mp4"),
        ({}, "no/folder/a.mp4", "cannot be written"),
    ],
)
def test_a_link_that_does_not_fit_writes_nothing(originals, tmp_path, view, name, message):
    result = run_clip(link_to(originals / "v3", **view), tmp_path / name)
    assert (result.exit_code, message in result.output, list(tmp_path.iterdir())) == (2, True, []), result.output


def test_odd_values_and_no_camera(tmp_path):
    root = make.write_v2(tmp_path / "set", [4, 1], cameras=())
    make.put_column(make.v2_rows(root, 0), "force", [1e308, np.nan, -1e308, np.inf])
    for view in {"signals": "force"}, {"episode": 1, "curves": "derivative", "normalise": 1}:
        assert len(frames_of(clip(link_to(root, **view), tmp_path / "a.mp4"))) == (1 if "episode" in view else 4)
    assert "it shows no camera" in run_clip(link_to(root), tmp_path / "a.mp4", "--bare").output


@pytest.mark.parametrize("kind", ["mp4", "gif", "html"])
def test_cancelling_stops_at_once(originals, kind):
    dataset = open_dataset(originals / "v3")
    shared_file = SharedFile(Scene([Member(ReviewedDataset(dataset), dataset[2])], View([])), Options(kind), Limits())
    job = Job("clip")
    job.on_progress = lambda: job.done == 5 and job.cancelled.set()
    with pytest.raises(CancelledError):
        shared_file.write(io.BytesIO(), job)
    assert (job.done, job.total) == (5, LENGTHS[2])
