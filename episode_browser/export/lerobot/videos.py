"""Writes mp4 files whose frame i is shown at exactly i / fps, by copying packets or by encoding."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple, TypeAlias

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from ...loaders.errors import DatasetError
from ...loaders.readers import Camera, PictureKind, StoredVideo


class Codec(NamedTuple):
    name: str
    pixel_format: str


TOLERANCE_S = 1e-4  # LeRobot's own, between a row's timestamp and its frame
DEPTH_CODEC = Codec("hevc", "gray12le")  # LeRobot's form of depth: 12-bit codes, kept exactly
CODEC_TITLES = {"h264": "H.264", "av1": "AV1", "hevc": "HEVC"}
# A keyframe every other frame, as LeRobot's own writer has it, since training reads frames at random.
X265 = "keyint=2:bframes=0:open-gop=0:pools=none:log-level=error"
ENCODERS = {
    # With its macroblock tree, x264 gives slightly different pixels from run to run on some processors.
    "h264": ("libx264", {"preset": "veryfast", "crf": "19", "g": "2", "bf": "0", "mbtree": "0"}),
    "av1": ("libsvtav1", {"preset": "10", "crf": "24", "g": "2", "svtav1-params": "lp=1"}),
    "hevc": ("libx265", {"preset": "veryfast", "crf": "19", "x265-params": X265}),
}
LOSSLESS = {"preset": "veryfast", "x265-params": f"lossless=1:{X265}"}
FRAMES_PER_CANCEL_CHECK = 32

Packet: TypeAlias = "av.Packet[av.VideoStream]"


def default_codec(width: int, height: int) -> Codec:
    return Codec("h264", "yuv444p" if width % 2 or height % 2 else "yuv420p")


def can_encode(codec: Codec, width: int, height: int) -> bool:
    """Each encoder has its own limits on sizes and pixel formats, so it is tried."""
    try:
        with av.open(os.devnull, "w", format="null") as container:
            stream = _open_encoder(container, codec, (width, height), Fraction(30))
            stream.encode(av.VideoFrame(width, height, codec.pixel_format))
            stream.encode()
    except (KeyError, ValueError, av.FFmpegError):
        return False
    return True


def _open_encoder(
    container: av.container.OutputContainer, codec: Codec, size: tuple[int, int], rate: Fraction
) -> av.VideoStream:
    os.environ.setdefault("SVT_LOG", "0")  # it would print its settings
    encoder, options = ENCODERS[codec.name]
    stream = container.add_stream(encoder, rate, LOSSLESS if codec == DEPTH_CODEC else options)
    assert isinstance(stream, av.VideoStream)
    context = stream.codec_context
    (context.width, context.height), context.pix_fmt, context.thread_count = size, codec.pixel_format, 1
    context.open()
    if codec.name == "av1":
        _give_up_real_time_priority()
    return stream


def _give_up_real_time_priority() -> None:
    """As root on Linux, SVT-AV1 takes it for its threads and its caller, and would stall the whole machine."""
    for thread in (int(path.name) for path in Path("/proc/self/task").glob("*")):
        with suppress(OSError):
            if os.sched_getscheduler(thread) == os.SCHED_FIFO:
                os.sched_setscheduler(thread, os.SCHED_OTHER, os.sched_param(0))


class VideoWriter:
    """A file takes either copies of one encoding, or frames to encode."""

    def __init__(self, path: Path, fps: float, codec: Codec) -> None:
        self.path, self.frames, self._codec = path, 0, codec
        self._rate = Fraction(fps).limit_denominator(100_000)
        self._container = av.open(path, "w", format="mp4")
        self._stream: av.VideoStream | None = None
        self._encodes = False

    def encode(self, camera: Camera, steps: Iterable[int], check_cancelled: Callable[[], None]) -> int:
        """Returns the number of the first frame."""
        first, reformatter, info = self.frames, VideoReformatter(), camera.info()
        if self._stream is None:
            self._stream = _open_encoder(self._container, self._codec, (info.width, info.height), self._rate)
            self._encodes = True
        for step in steps:
            if self.frames % FRAMES_PER_CANCEL_CHECK == 0:
                check_cancelled()
            frame = reformatter.reformat(self._frame(camera, step), format=self._codec.pixel_format, threads=1)
            frame.pts, frame.time_base = self.frames, 1 / self._rate
            self._container.mux(self._stream.encode(frame))
            self.frames += 1
        return first

    def _frame(self, camera: Camera, step: int) -> av.VideoFrame:
        info, is_depth = camera.info(), camera.kind is PictureKind.DEPTH
        if self._codec.pixel_format == "yuv420p" and (planes := camera.yuv_planes(step, (info.width, info.height))):
            stacked = np.concatenate([plane.ravel() for plane in planes]).reshape(-1, info.width)
            return av.VideoFrame.from_ndarray(stacked, "yuv420p")
        pixels = camera.unconverted(step) if is_depth else np.asarray(camera.picture(step).convert("RGB"))
        if pixels.shape[:2] != (info.height, info.width):
            raise ValueError(f"step {step} is {pixels.shape[1]} × {pixels.shape[0]}, unlike the first")
        return av.VideoFrame.from_ndarray(pixels, DEPTH_CODEC.pixel_format if is_depth else "rgb24")

    def copy(self, run: Sequence[StoredVideo]) -> list[int]:
        """Copies spans of which each reaches the next. Returns the number of each one's first wanted frame."""
        first, numbers, tick = run[0], dict[int, int](), 1 / self._rate
        start = self.frames
        for later in run[1:]:
            later.source.expect(later.path, [later.stored_at])
        with first.packets(run[-1].end) as (template, packets):
            if self._stream is None:
                self._stream = self._container.add_stream_from_template(template, opaque=True)
                self._stream.time_base = tick
            stream, delay = self._stream, first.encoding.delay
            for place, packet in _with_display_order(packets) if delay else enumerate(packets):
                numbers[packet.pts or 0] = packet.pts = start + place
                packet.stream, packet.time_base, packet.dts, packet.duration = stream, tick, self.frames - delay, 1
                self._container.mux_one(packet)
                self.frames += 1
        return [_first_frame(stored, numbers) for stored in run]

    def close(self) -> None:
        if self._stream is not None and self._encodes:
            self._container.mux(self._stream.encode())
        self._container.close()

    def abandon(self) -> None:
        with suppress(av.FFmpegError, OSError, ValueError):
            self._container.close()


def _with_display_order(packets: Iterable[Packet]) -> Iterator[tuple[int, Packet]]:
    """Yields packets that are stored out of order, each with its number in the order of display."""
    before = 0
    for group in _split_at_keyframes(packets):
        places = {pts: before + at for at, pts in enumerate(sorted(packet.pts or 0 for packet in group))}
        yield from [(places[packet.pts or 0], packet) for packet in group]
        before += len(group)


def _split_at_keyframes(packets: Iterable[Packet]) -> Iterator[list[Packet]]:
    group: list[Packet] = []
    for packet in packets:
        if packet.is_keyframe and group:
            yield group
            group = []
        group.append(packet)
    yield group


def _first_frame(stored: StoredVideo, numbers: dict[int, int]) -> int:
    found = [numbers.get(pts, -1) for pts in stored.pts.tolist()]
    if found[0] < 0 or found != list(range(found[0], found[0] + len(found))):
        cause = "its frames do not match its index, so it is truncated or damaged"
        raise DatasetError(stored.source.name(stored.path), cause, "Drop its episodes, or try --reencode.")
    return found[0]
