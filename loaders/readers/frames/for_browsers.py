"""Stored video as a browser's WebCodecs takes it."""

from dataclasses import dataclass

import av
import numpy as np

from ...limits import MB
from .packets import StoredVideo

MATRICES = {1: "bt709", 2: "smpte170m", 5: "smpte170m", 6: "smpte170m"}  # FFmpeg takes untagged video, 2, for BT.601
FULL_RANGE = 2
MOST_PACKETS, MOST_BYTES = 1000, 32 * MB


@dataclass(frozen=True)
class VideoSetup:
    codec: str
    description: bytes
    matrix: str
    is_full_range: bool


@dataclass(frozen=True)
class LabelledPacket:
    step: int
    """The step is negative for a frame of another episode, which is only needed to decode this episode's."""
    place: int
    """The packet's position among these packets, in the order in which they are shown."""
    is_keyframe: bool
    data: bytes


def setup_of(codec: av.VideoCodecContext) -> VideoSetup | None:
    """Returns None for a codec that browsers lack, or might decode to other colours than we do."""
    name, setup = codec.codec.canonical_name, bytes(codec.extradata or b"")
    if (
        codec.pix_fmt not in ("yuv420p", "yuvj420p")
        or codec.colorspace not in MATRICES
        or codec.width % 2
        or codec.height % 2
    ):
        return None
    colours = MATRICES[codec.colorspace], codec.color_range == FULL_RANGE or codec.pix_fmt == "yuvj420p"
    if name == "h264" and len(setup) > 6 and setup[0] == 1:
        return VideoSetup(f"avc1.{setup[1:4].hex()}", setup, *colours)
    if name == "av1" and len(setup) > 3 and setup[0] == 0x81:
        return VideoSetup(f"av01.{setup[1] >> 5}.{setup[1] & 31:02}{'MH'[setup[2] >> 7]}.08", b"", *colours)
    return VideoSetup("vp09.00.10.08", b"", *colours) if name == "vp9" else None


def labelled(stored: StoredVideo, first_step: int) -> list[LabelledPacket] | None:
    """Returns the packets in stored order, if each step has exactly one and they are few enough to send at once."""
    found, size = [], 0
    with stored.packets(stored.end) as (_, packets):
        for packet in packets:
            found.append((packet.pts, packet.is_keyframe, bytes(packet)))
            size += packet.size
            if size > MOST_BYTES or len(found) > MOST_PACKETS or packet.pts is None:
                return None
    steps = {pts: step for step, pts in enumerate(stored.pts.tolist(), first_step)}
    places = {pts: place for place, pts in enumerate(np.unique([pts or 0 for pts, _, _ in found]).tolist())}
    if len(places) < len(found) or not steps.keys() <= places.keys():
        return None
    return [LabelledPacket(steps.get(pts, -1), places[pts], is_keyframe, data) for pts, is_keyframe, data in found]
