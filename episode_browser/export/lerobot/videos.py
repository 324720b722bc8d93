"""Writes mp4 files whose frame i is shown at exactly i / fps, by copying packets or by encoding."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from ...loaders import Camera, DatasetError, PictureKind, StoredVideo

# A keyframe every other frame, as LeRobot's own writer has it, since training reads frames at random.
H264 = {"preset": "veryfast", "crf": "19", "g": "2", "bf": "0"}
# LeRobot's form of depth: 12-bit codes, kept exactly.
DEPTH_FORMAT = "gray12le"
HEVC_LOSSLESS = {
    "preset": "veryfast",
    "x265-params": "lossless=1:keyint=2:bframes=0:open-gop=0:pools=none:log-level=error",
}
FRAMES_BETWEEN_LOOKS = 32


def frame_rate(fps: float) -> Fraction:
    return Fraction(fps).limit_denominator(100_000)


class VideoWriter:
    """A file takes either copies of one encoding, or frames to encode."""

    def __init__(self, path: Path, fps: float) -> None:
        self.path, self.frames = path, 0
        self.codec, self.pixel_format = "h264", ""
        self._rate = frame_rate(fps)
        self._container = av.open(path, "w", format="mp4")
        self._stream: av.VideoStream | None = None
        self._encodes = False

    def encode(self, camera: Camera, steps: range, look: Callable[[], None]) -> int:
        """Returns the number of the first frame. `look` raises if the export is off."""
        first, reformatter, info = self.frames, VideoReformatter(), camera.info()
        is_depth = camera.kind is PictureKind.DEPTH
        self._stream = self._stream or self._start_encoding(info.width, info.height, is_depth=is_depth)
        for step in steps:
            if self.frames % FRAMES_BETWEEN_LOOKS == 0:
                look()
            pixels = camera.unconverted(step) if is_depth else np.asarray(camera.picture(step).convert("RGB"))
            if pixels.shape[:2] != (info.height, info.width):
                raise ValueError(f"step {step} is {pixels.shape[1]} × {pixels.shape[0]}, unlike the first")
            frame = av.VideoFrame.from_ndarray(pixels, DEPTH_FORMAT if is_depth else "rgb24")
            frame = reformatter.reformat(frame, format=self.pixel_format, threads=1)
            frame.pts, frame.time_base = self.frames, 1 / self._rate
            self._container.mux(self._stream.encode(frame))
            self.frames += 1
        return first

    def _start_encoding(self, width: int, height: int, *, is_depth: bool) -> av.VideoStream:
        if is_depth:
            stream = self._container.add_stream("hevc", self._rate, HEVC_LOSSLESS)
            self.codec, self.pixel_format = "hevc", DEPTH_FORMAT
        else:
            stream = self._container.add_stream("h264", self._rate, H264)
            self.pixel_format = "yuv444p" if width % 2 or height % 2 else "yuv420p"
        codec, self._encodes = stream.codec_context, True
        codec.width, codec.height, codec.pix_fmt, codec.thread_count = width, height, self.pixel_format, 1
        return stream

    def copy(self, run: Sequence[StoredVideo]) -> list[int]:
        """Stretches of which each reaches the next. Returns the number of each one's first wanted frame."""
        first, numbers, tick = run[0], dict[int, int](), 1 / self._rate
        start = self.frames
        for later in run[1:]:
            later.source.expect(later.path, [later.stored_at])
        with first.packets(run[-1].end) as (template, packets):
            if self._stream is None:
                self._stream = self._container.add_stream_from_template(template, opaque=True)
                self._stream.time_base = tick
                self.codec, self.pixel_format = first.encoding.codec, first.encoding.pixel_format
            stream, delay = self._stream, first.encoding.delay
            for place, packet in _as_shown(packets) if delay else enumerate(packets):
                numbers[packet.pts or 0] = packet.pts = start + place
                packet.stream, packet.time_base, packet.dts, packet.duration = stream, tick, self.frames - delay, 1
                self._container.mux_one(packet)
                self.frames += 1
        return [_first_of(stored, numbers) for stored in run]

    def close(self) -> None:
        if self._stream is not None and self._encodes:
            self._container.mux(self._stream.encode())
        self._container.close()

    def abandon(self) -> None:
        with suppress(av.FFmpegError, OSError, ValueError):
            self._container.close()


def _as_shown(packets: Iterable["av.Packet[av.VideoStream]"]) -> Iterator[tuple[int, "av.Packet[av.VideoStream]"]]:
    """Packets that are stored out of order, each with the place at which it is shown."""
    before = 0
    for group in _groups(packets):
        places = {pts: before + at for at, pts in enumerate(sorted(packet.pts or 0 for packet in group))}
        yield from [(places[packet.pts or 0], packet) for packet in group]
        before += len(group)


def _groups(packets: Iterable["av.Packet[av.VideoStream]"]) -> Iterator[list["av.Packet[av.VideoStream]"]]:
    """Each from a keyframe to the next."""
    group: list[av.Packet[av.VideoStream]] = []
    for packet in packets:
        if packet.is_keyframe and group:
            yield group
            group = []
        group.append(packet)
    yield group


def _first_of(stored: StoredVideo, numbers: dict[int, int]) -> int:
    found = [numbers.get(pts, -1) for pts in stored.pts.tolist()]
    if found[0] < 0 or found != list(range(found[0], found[0] + len(found))):
        cause = "its packets are not those that its index lists, so it is truncated or damaged"
        raise DatasetError(stored.source.name(stored.path), cause, "Drop its episodes, or try --reencode.")
    return found[0]
