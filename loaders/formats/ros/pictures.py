"""The pixels of ROS's and Foxglove's picture messages."""

import base64
import struct
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from ... import limits
from ...errors import DatasetError
from ...readers.frames import decode_image
from ...readers.logs import Message
from ...readers.steps import Array

RAW = {
    **dict.fromkeys(("rgb8", "bgr8", "8uc3"), ("u1", 3)),
    **dict.fromkeys(("rgba8", "bgra8", "8uc4"), ("u1", 4)),
    **dict.fromkeys(("mono8", "8uc1"), ("u1", 1)),
    **dict.fromkeys(("mono16", "16uc1"), ("u2", 1)),
    "32fc1": ("f4", 1),
    "64fc1": ("f8", 1),
}
"""Each encoding's type and channels."""
BLUE_FIRST = ("bgr8", "bgra8", "8uc3", "8uc4")  # the last two are OpenCV's, and so is their order
BY_FFMPEG = {
    **dict.fromkeys(("yuv422", "uyvy"), ("uyvy422", 2)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), ("yuyv422", 2)),
    **{f"bayer_{order}8": (f"bayer_{order}8", 1) for order in ("rggb", "bggr", "gbrg", "grbg")},
}
DEPTH_UNITS = {"16uc1": "mm", "32fc1": "m"}  # as ROS's REP 118 has them
DEPTH_HEADER = struct.Struct("<4xff")


def payload(message: Message) -> bytes:
    data: Any = message["data"]
    return base64.b64decode(data) if isinstance(data, str) else bytes(data)  # JSON cannot hold bytes


def encoding_of(message: Message) -> str:
    return str(message.get("encoding") or message.get("format") or "").partition(";")[0].strip().lower()


def stored_file(message: Message) -> bytes | None:
    """The image file that it holds, if that has the true values."""
    if "width" in message or "compresseddepth" in str(message.get("format")).lower():
        return None
    return payload(message)


def pixels_of(message: Message, file: str, what: str) -> Array:
    if "width" in message:
        return _raw(message, file, what)
    if (stored := stored_file(message)) is not None:
        return decode_image(stored, file, what)
    data = payload(message)
    if "rvl" in message["format"]:
        raise DatasetError(file, f"{what} is compressed with RVL, which is not read", "Record depth as PNG.")
    stored_depth = decode_image(data if data.startswith(b"\x89PNG") else data[DEPTH_HEADER.size :], file, what)
    if encoding_of(message) != "32fc1":
        return stored_depth
    factor, offset = DEPTH_HEADER.unpack_from(data)  # metres are stored as their inverse
    with np.errstate(all="ignore"):
        return np.where(stored_depth > 0, factor / (stored_depth - offset), np.nan).astype(np.float32)


def _raw(message: Message, file: str, what: str) -> Array:
    height, width, encoding = int(message["height"]), int(message["width"]), encoding_of(message)
    limits.PIXELS.check(height * width, file, what)
    if encoding not in RAW | BY_FFMPEG:
        raise DatasetError(file, f"{what} has the encoding {encoding[:40]!r}, which is not read", "Convert it to rgb8.")
    kind, channels = RAW.get(encoding) or ("u1", BY_FFMPEG[encoding][1])
    dtype, data = np.dtype((">" if message.get("is_bigendian") else "<") + kind), payload(message)
    used = width * channels * dtype.itemsize
    stride = int(message.get("step") or used)
    if not 0 < used <= stride or not 0 < height * stride <= len(data):
        raise DatasetError(file, f"{what} has {len(data):,} bytes, too few for {width} × {height} pixels of {encoding}")
    rows = np.frombuffer(data, np.uint8, height * stride).reshape(height, stride)[:, :used]
    pixels = rows.copy().view(dtype).astype(dtype.newbyteorder("="), copy=False).reshape(height, width, channels)
    if encoding in BY_FFMPEG:
        frame = av.VideoFrame(width, height, BY_FFMPEG[encoding][0])
        frame.planes[0].update(np.pad(rows, ((0, 0), (0, frame.planes[0].line_size - used))).tobytes())
        return rgb_of(frame)
    if channels == 1:
        return pixels[..., 0]
    return np.ascontiguousarray(pixels[..., 2::-1] if encoding in BLUE_FIRST else pixels[..., :3])


def rgb_of(frame: av.VideoFrame) -> Array:
    return VideoReformatter().reformat(frame, format="rgb24", threads=1).to_ndarray()
