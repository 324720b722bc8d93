"""Pictures are resized without distortion, flipped and recoloured, however they are stored."""

import av
import numpy as np
import pytest

from episode_browser import export_dataset, open_dataset
from loaders.readers import ArrayCamera

from ..support import lerobot as make
from ..support.exports import Exported
from ..support.stamps import write_video
from ..support.uneven import Given, moving

RED, GREEN, BLUE, GREY, BLACK = (200, 40, 40), (40, 180, 40), (40, 40, 200), (128, 128, 128), (0, 0, 0)
CAMERA = make.FRONT


def blocks(rows, side):
    return np.array(rows, np.uint8).repeat(side, axis=0).repeat(side, axis=1)


PICTURE = blocks([[RED, GREEN, GREY, BLUE], [GREY, BLUE, RED, GREEN]], 32)
CASES = {
    "padded above and below": (
        {"size": [64, 64]},
        [[BLACK] * 4, [RED, GREEN, GREY, BLUE], [GREY, BLUE, RED, GREEN], [BLACK] * 4],
    ),
    "padded at the sides": (
        {"size": [32, 96]},
        [[BLACK, RED, GREEN, GREY, BLUE, BLACK], [BLACK, GREY, BLUE, RED, GREEN, BLACK]],
    ),
    "cropped": ({"size": [32, 32], "fit": "crop"}, [[GREEN, GREY], [BLUE, RED]]),
    "cropped to odd sides": ({"size": [33, 33], "fit": "crop"}, [[GREEN, GREY], [BLUE, RED]]),
    "cropped and turned": ({"size": [32, 32], "fit": "crop", "flip": {CAMERA: "both"}}, [[RED, BLUE], [GREY, GREEN]]),
    "upside down": ({"flip": {CAMERA: "vertical"}}, [[GREY, BLUE, RED, GREEN], [RED, GREEN, GREY, BLUE]]),
    "mirrored": ({"flip": {CAMERA: "horizontal"}}, [[BLUE, GREY, GREEN, RED], [GREEN, RED, BLUE, GREY]]),
    "recoloured": ({"swap_red_blue": [CAMERA]}, [[BLUE, GREEN, GREY, RED], [GREY, RED, BLUE, GREEN]]),
}


def assert_shows(frame, rows):
    """Compares the middle of each block."""
    side = frame.shape[0] // len(rows)
    np.testing.assert_allclose(frame[side // 2 :: side, side // 2 :: side].astype(int), rows, atol=8)


def filmed(folder, episodes=1):
    make.write_v2(folder / "set", [6] * episodes, [CAMERA], size=(128, 64))
    for episode in range(episodes):
        write_video(make.v2_video(folder / "set", episode), [PICTURE] * 6, options={"crf": "10"})
    return folder / "set"


def with_arrays(*pictures):
    cameras = [{CAMERA: ArrayCamera(np.stack([picture] * 12))} for picture in pictures]
    return Given([{"signals": moving(at), "cameras": own} for at, own in enumerate(cameras)])


@pytest.mark.parametrize("stored_as", ["video", "arrays"])
@pytest.mark.parametrize("case", CASES)
def test_where_each_colour_ends_up(tmp_path, case, stored_as):
    recipe, rows = CASES[case]
    source = open_dataset(filmed(tmp_path)) if stored_as == "video" else with_arrays(PICTURE)
    exported = Exported(export_dataset(source, tmp_path / "out", recipe=recipe))
    frame = exported.frames(0, CAMERA)[3]
    assert list(frame.shape) == exported.info["features"][CAMERA]["shape"] == [*recipe.get("size", (64, 128)), 3]
    assert_shows(frame, rows)
    np.testing.assert_allclose(np.ravel(exported.stats[CAMERA]["mean"]), np.mean(rows, axis=(0, 1)) / 255, atol=0.03)


@pytest.mark.parametrize(("matrix", "is_full_range"), [("ITU709", False), ("ITU601", True)])
def test_video_that_is_tagged_with_other_colours_keeps_its_look(tmp_path, matrix, is_full_range):
    path, levels = make.v2_video(root := filmed(tmp_path), 0), "JPEG" if is_full_range else "MPEG"
    tags = {
        "colorspace": "bt709" if matrix == "ITU709" else "smpte170m",
        "color_range": "pc" if is_full_range else "tv",
    }
    with av.open(path, "w") as video:
        stream = video.add_stream("libx264", 30, {"crf": "10", **tags}, width=128, height=64)
        for step in range(6):
            frame = av.VideoFrame.from_ndarray(PICTURE, "rgb24")
            frame = frame.reformat(format="yuv420p", dst_colorspace=matrix, dst_color_range=levels, threads=1)
            frame.pts = step
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
    recipe, rows = CASES["padded above and below"]
    assert_shows(
        Exported(export_dataset(open_dataset(root), tmp_path / "out", recipe=recipe)).frames(0, CAMERA)[2], rows
    )


def test_only_the_named_episodes_are_mended_and_the_rest_are_copied(tmp_path):
    recipe, rows = CASES["upside down"]
    source = open_dataset(filmed(tmp_path, 3))
    exported = Exported(export_dataset(source, tmp_path / "out", recipe={"for_episodes": [{"episodes": 1} | recipe]}))
    assert [each["reencoded"] for each in exported.origin["episodes"]] == [[], [CAMERA], []]
    for episode, wanted in enumerate([rows[::-1], rows, rows[::-1]]):
        assert_shows(exported.frames(episode, CAMERA)[0], wanted)


def test_a_size_lets_episodes_of_different_sizes_into_one_export(tmp_path):
    source = with_arrays(PICTURE[::2, ::2], PICTURE, blocks([[RED]], 50))
    exported = Exported(export_dataset(source, tmp_path / "out", recipe={"size": [32, 64]}))
    np.testing.assert_array_equal(exported.frames(0, CAMERA)[0], PICTURE[::2, ::2])
    assert_shows(exported.frames(1, CAMERA)[0], PICTURE[::32, ::32])
    assert_shows(exported.frames(2, CAMERA)[0], [[BLACK, RED, RED, BLACK]] * 2)
