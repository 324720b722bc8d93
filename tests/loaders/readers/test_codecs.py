"""A sound file in a codec that is not supported is not called damaged, and a damaged one still is."""

import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from episode_browser import DatasetError, open_dataset
from loaders.readers import EncodedCamera

from ...support.lerobot import cut
from ...support.stamps import write_video
from .test_video import FRAMES, camera_for


def failure(camera):
    with pytest.raises(DatasetError) as raised:
        camera[0]
    return f"{raised.value.cause}. {raised.value.remedy}"


@pytest.mark.parametrize(
    ("name", "codec", "known", "unknown"),
    [
        ("v.mp4", "libx264", b"avc1", b"xyz1"),
        ("v.mkv", "libx264", b"V_MPEG4/ISO/AVC", b"V_MPEG9/ISO/XYZ"),
        ("v.webm", "libvpx-vp9", b"V_VP9", b"V_XY9"),
        ("v.avi", "mpeg4", b"FMP4", b"XYZ1"),
        ("v.ivf", "libvpx-vp9", b"VP90", b"XYZ1"),
    ],
)
def test_a_video_in_an_unknown_codec(tmp_path, name, codec, known, unknown):
    write_video(path := tmp_path / name, FRAMES[:3], codec=codec)
    path.write_bytes(path.read_bytes().replace(known, unknown))
    assert failure(camera_for(path, 3)) == "the video's codec is not supported. Convert it to H.264 or AV1 in an mp4."


@pytest.mark.parametrize(("name", "codec"), [("v.wmv", "wmv2"), ("v.mpg", "mpeg2video"), ("v.h264", "libx264")])
def test_a_video_in_another_container(tmp_path, name, codec):
    write_video(tmp_path / name, FRAMES[:3], codec=codec)
    assert "container format is not supported. Convert it" in failure(camera_for(tmp_path / name, 3))


def test_a_video_that_ends_within_its_headers_is_still_called_truncated(tmp_path):
    write_video(path := tmp_path / "v.mp4", FRAMES[:3])
    for size in range(path.read_bytes().index(b"stts"), 0, -13):
        cut(path, size)
        assert "truncated" in failure(camera_for(path, 3))


def test_an_image_in_another_format():
    Image.fromarray(FRAMES[0]).save(file := io.BytesIO(), "PPM")
    assert "convert it" in failure(EncodedCamera([file.getvalue()], "file", "eye"))


def test_parquet_in_lzo(tmp_path):
    pq.write_table(pa.table({"action": [1.0, 2.0, 3.0]}), path := tmp_path / "a.parquet", compression="snappy")
    path.write_bytes(path.read_bytes().replace(b"\x06action\x15\x02", b"\x06action\x15\x06"))  # the codec's number
    assert "Write it again with Snappy" in said_of(path)


def said_of(path):
    try:
        return " ".join(open_dataset(path)[0].warnings)
    except DatasetError as error:
        return str(error)
