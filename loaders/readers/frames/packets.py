"""A stretch of video as it is stored, to be copied without decoding."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile

import av

from ...sources import Source
from ..steps import Array
from .decoder import DECODERS, Decoder, video_error

COPIED_CODECS = ("av1", "h264", "hevc", "mpeg4", "vp9")  # those that an mp4 can hold


@dataclass(frozen=True)
class Encoding:
    """Stretches of video with equal encodings can follow each other in one file."""

    codec: str
    pixel_format: str
    width: int
    height: int
    setup: bytes
    delay: int
    """How many frames a packet may be stored later than it is shown."""


@dataclass(frozen=True, eq=False)
class StoredVideo:
    source: Source
    path: str
    encoding: Encoding
    pts: Array
    """The time stamps of the wanted frames, which are consecutive."""
    start: int
    """The keyframe that those frames need. From here to `end`, both included, the video decodes by itself."""
    end: int
    stored_at: range

    @property
    def is_exact(self) -> bool:
        """Returns whether the wanted frames can be copied without any other."""
        return bool(self.start == self.pts[0] and self.end == self.pts[-1])

    def reaches(self, later: "StoredVideo") -> bool:
        """Returns whether `later` needs frames of this stretch, so that the two are best copied as one."""
        is_same_file = self.source.name(self.path) == later.source.name(later.path) and self.encoding == later.encoding
        return is_same_file and self.start <= later.start <= self.end <= later.end

    @contextmanager
    def packets(self, end: int) -> Iterator[tuple[av.VideoStream, Iterator["av.Packet[av.VideoStream]"]]]:
        """Yields the stream, and its packets from `start` to `end` in stored order."""

        def read(decoder: Decoder) -> Iterator["av.Packet[av.VideoStream]"]:
            try:
                yield from takewhile(lambda packet: (packet.pts or 0) <= end, decoder.packets_from(self.start))
            except av.FFmpegError as error:
                raise video_error(decoder.name, error) from error

        self.source.expect(self.path, [self.stored_at])
        with DECODERS.borrow(self.source, self.path) as decoder:
            yield decoder.stream, read(decoder)


def find_stored(decoder: Decoder, source: Source, path: str, pts: Array, stored_at: range) -> StoredVideo | None:
    """Returns None where a copy of the packets might not decode to the same frames."""
    codec = decoder.stream.codec_context
    name, containers = codec.codec.canonical_name, decoder.container.format.name.split(",")
    if name not in COPIED_CODECS or not {"mp4", "webm"} & set(containers):
        return None
    packets = decoder.packets_from(int(pts[0]))
    first = next(packets, None)
    if first is None or first.pts is None or first.pts > pts[0] or not first.is_keyframe or first.is_discard:
        return None
    found = _closed_groups(first.pts, packets, int(pts[-1])) if codec.has_b_frames else (int(pts[-1]), 0)
    if found is None:
        return None
    end, delay = found
    encoding = Encoding(name, codec.pix_fmt or "", codec.width, codec.height, bytes(codec.extradata or b""), delay)
    return StoredVideo(source, path, encoding, pts, first.pts, end, stored_at)


def _closed_groups(start: int, packets: Iterator["av.Packet[av.VideoStream]"], last: int) -> tuple[int, int] | None:
    """Returns the end of the group that holds `last`, and the delay, for frames that are stored out of order.

    Returns None if a frame is stored after a keyframe but shown before it, since it then needs both groups.
    """
    shown, keyframe = [start], start
    for packet in packets:
        if packet.pts is None or packet.is_discard or packet.pts < keyframe:
            return None
        if keyframe > last:
            break
        keyframe = packet.pts if packet.is_keyframe else keyframe
        if keyframe <= last:
            shown.append(packet.pts)
    rank = {pts: at for at, pts in enumerate(sorted(shown))}
    return max(shown), max(2, *(stored - rank[pts] for stored, pts in enumerate(shown)))
