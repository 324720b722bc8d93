"""What a CompressedImage's format says of its pixels, as image_transport's plugins write and read it."""

import base64
import gzip
import io
import json
import struct
from itertools import groupby

import numpy as np
import pytest
from PIL import Image

from episode_browser import DatasetError, open_dataset
from episode_browser.curation.reviews.pictures import picture_hash
from episode_browser.player.pictures import frame_file

from ...support import logs
from ...support.lerobot import png
from ...support.stamps import read_stamp

RED = np.full((32, 48, 3), [200, 40, 30], np.uint8)
EXCHANGED = RED[..., ::-1]
DEPTH = np.random.default_rng(0).integers(0, 2**16, (31, 47), np.uint16) * (np.arange(47) % 9 < 6)


def episode_of(path, *messages):
    return open_dataset(logs.write_log(path, messages=[(0, f"/eye{at}", *each) for at, each in enumerate(messages)]))[0]


def camera_of(path, message):
    return episode_of(path / "log", message).cameras["/eye0"]


def mosaic(order):
    return np.tile(RED[0, 0, ["rgb".index(letter) for letter in order]].reshape(2, 2), (16, 24))


def packed(pixels, encoding):
    head = struct.pack("<IIBII", *pixels.shape[:2], 0, pixels[0].nbytes, len(encoding))
    return logs.compressed(head + encoding.encode() + gzip.compress(pixels.tobytes()), "zstd")


def rvl(depth):
    """A number at a time, as the paper has it."""
    runs = [list(run) for _, run in groupby(depth.ravel().tolist(), bool)]
    runs = ([[]] if runs[0][0] else []) + runs + [[]]
    numbers, previous, nibbles = [], 0, ""
    for zeros, readings in zip(runs[::2], runs[1::2], strict=False):
        numbers += [len(zeros), len(readings)]
        for reading in readings:
            numbers.append(2 * (reading - previous) if reading >= previous else 2 * (previous - reading) - 1)
            previous = reading
    for number in numbers:
        digits = f"{number:o}"[::-1]
        nibbles += "".join(f"{int(digit) + 8:x}" for digit in digits[:-1]) + digits[-1]
    words = [int(nibbles[at : at + 8].ljust(8, "0"), 16) for at in range(0, len(nibbles), 8)]
    return struct.pack(f"<II{len(words)}I", depth.shape[1], depth.shape[0], *words)


@pytest.mark.parametrize(
    ("text", "in_file", "kind"),
    [
        ("jpeg", RED, "JPEG"),
        ("rgb8", RED, "JPEG"),
        ("rgb8; jpeg compressed bgr8", RED, "JPEG"),
        ("bgr8; jpeg compressed ", RED, "JPEG"),
        ("8UC3; png compressed ", RED, "PNG"),
        ("bgr8; tiff compressed ", RED, "TIFF"),
        ("yuv422; jpeg compressed bgr8", RED, "JPEG"),
        ("bayer_rggb8; jpeg compressed bgr8", RED, "JPEG"),
        ("rgb8; jpeg compressed rgb8", EXCHANGED, "JPEG"),
        ("bgr8; png compressed rgb8", EXCHANGED, "PNG"),
        ("rgb8; jpeg compressed", EXCHANGED, "JPEG"),
        ("rgb8; tiff compressed ", EXCHANGED, "TIFF"),
        ("rgba8; tiff compressed ", np.dstack([EXCHANGED, RED[..., 0]]), "TIFF"),
        *((f"bayer_{order}8; png compressed ", mosaic(order), "PNG") for order in ("rggb", "bggr", "gbrg", "grbg")),
        ("bayer_grbg8; jpeg compressed ", mosaic("grbg"), "JPEG"),
        ("bayer_gbrg16; png compressed ", mosaic("gbrg").astype(np.uint16) << 8, "PNG"),
        ("bayer_rggb8; png compressed ", mosaic("rggb")[:31, :47], "PNG"),
    ],
)
def test_red_is_red(tmp_path, text, in_file, kind):
    camera = camera_of(tmp_path, logs.compressed(png(in_file, kind), text))
    files = filter(None, [frame_file(camera, 0), camera.stored(0)])
    for shown in camera[0], *(np.array(Image.open(io.BytesIO(data))) for data in files):
        assert shown.shape == (*in_file.shape[:2], 3)
        assert np.abs(shown - RED[0, 0].astype(int)).mean() < 6


@pytest.mark.parametrize(
    "message",
    [
        logs.raw(EXCHANGED.astype(np.uint16) << 8, "bgr16"),
        logs.raw((mosaic("bggr").astype(np.uint16) << 8).astype(">u2"), "bayer_bggr16", 6),
        packed(EXCHANGED, "bgr8"),
    ],
)
def test_raw_pixels_may_be_deep_or_packed(tmp_path, message):
    assert np.array_equal(camera_of(tmp_path, message)[0], RED)


@pytest.mark.parametrize(
    ("message", "wanted", "unit"),
    [
        (logs.compressed(bytes(12) + rvl(DEPTH), "16UC1; compressedDepth rvl"), DEPTH, "mm"),
        (
            logs.compressed(struct.pack("<iff", 0, 100, -9) + rvl(DEPTH), "32FC1; compressedDepth rvl"),
            np.where(DEPTH, 100 / (DEPTH + 9.0), np.nan),
            "m",
        ),
        (logs.compressed(png(DEPTH.astype("f4"), "TIFF"), "32FC1; tiff compressed "), DEPTH, "m"),
        (packed(DEPTH, "16UC1"), DEPTH, "mm"),
    ],
)
def test_depth_keeps_its_values(tmp_path, message, wanted, unit):
    camera = camera_of(tmp_path, message)
    camera.info()
    assert (np.allclose(camera[0], wanted, equal_nan=True), camera.unit) == (True, unit)


@pytest.mark.parametrize("kept", [14, 24, 900])
def test_depth_that_is_cut_off_is_an_error(tmp_path, kept):
    camera = camera_of(tmp_path, logs.compressed((bytes(12) + rvl(DEPTH))[:kept], "16UC1; compressedDepth rvl"))
    with pytest.raises(DatasetError, match="cut off or damaged"):
        camera[0]


def test_video_may_come_as_compressed_images(tmp_path):
    packets = [base64.b64decode(json.loads(message[-1])["data"]) for message in logs.h264_messages(12)]
    messages = [(at / 20, "/eye", *logs.compressed(packet, "h264")) for at, packet in enumerate(packets)]
    camera = open_dataset(logs.write_log(tmp_path / "a", messages=messages))[0].cameras["/eye"]
    assert ([read_stamp(camera[step])[1] for step in (11, 3)], camera.stored(3)) == ([11, 3], None)
    with pytest.raises(DatasetError, match="vp9 video, which is not read"):
        camera_of(tmp_path, logs.compressed(b"frame", "vp9")).info()


def test_true_colours_do_not_change_the_fingerprint_that_reviews_have_stored(tmp_path):
    depth = logs.compressed(bytes(12) + rvl(DEPTH), "16UC1; compressedDepth rvl")
    corrected = episode_of(tmp_path / "a", logs.compressed(png(RED), "rgb8; png compressed rgb8"), depth)
    assert picture_hash(corrected) == picture_hash(episode_of(tmp_path / "b", logs.compressed(png(RED))))
