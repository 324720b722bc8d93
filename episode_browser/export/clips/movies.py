"""Writes frames as MP4 or GIF."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import takewhile
from typing import BinaryIO

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from PIL import Image, ImageColor

from ...loaders.readers import Array
from ..charts.style import ACCENT, GRID, MUTED, PAGE, PALETTE, TEXT

H264 = {"preset": "veryfast", "crf": "20"}
BT_709 = 1
FASTEST_GIF = 50  # frames a second; browsers slow down any that is faster


class _Sink:
    """Keeps a failure of the file for afterwards. PyAV would print it, and raise another that hides the cause."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._failure: OSError | None = None

    def write(self, data: bytes) -> int:
        try:
            self._file.write(data)
        except OSError as error:
            self._failure = error
        return len(data)

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._file.seek(offset, whence)  # It writes what was buffered.
        except OSError as error:
            self._failure = error
            return offset

    def tell(self) -> int:
        return self.seek(0, os.SEEK_CUR)

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def until_failure(self, frames: Iterable[Array]) -> Iterator[Array]:
        return takewhile(lambda _: self._failure is None, frames)


@contextmanager
def _muxing(file: BinaryIO, kind: str, options: dict[str, str]) -> Iterator[tuple[OutputContainer, _Sink]]:
    sink = _Sink(file)
    try:
        with av.open(sink, "w", kind, options) as container:
            yield container, sink
    finally:
        sink.raise_failure()


def write_mp4(file: BinaryIO, frames: Iterable[Array], size: tuple[int, int], count: int, rate: float) -> None:
    # Room at the start for the index, so that it plays before all of it has arrived.
    with _muxing(file, "mp4", {"moov_size": str(4096 + 24 * count)}) as (container, sink):
        stream = container.add_stream("libx264", Fraction(rate).limit_denominator(1001) or Fraction(1, 1000), H264)
        assert isinstance(stream, av.VideoStream)
        codec, reformatter = stream.codec_context, VideoReformatter()
        (codec.width, codec.height), codec.pix_fmt, codec.thread_type = size, "yuv420p", "FRAME"
        codec.colorspace = codec.color_primaries = codec.color_trc = BT_709
        for number, pixels in enumerate(sink.until_failure(frames)):
            frame = av.VideoFrame.from_numpy_buffer(pixels, "rgba")
            frame = reformatter.reformat(
                frame, format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG, threads=1
            )
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def write_gif(file: BinaryIO, frames: Iterable[Array], samples: Sequence[Image.Image], rate: float) -> None:
    """One palette, from the samples, serves all frames. So what stands still neither flickers nor takes room."""
    own = [ImageColor.getrgb(colour) for colour in (PAGE, GRID, MUTED, TEXT, ACCENT, "#000000", *PALETTE)]
    strip = Image.fromarray(np.concatenate([np.asarray(each)[::2, ::2] for each in samples]))
    found = strip.quantize(255 - len(own), Image.Quantize.MEDIANCUT).getpalette() or []
    colours = [*(part for colour in own for part in colour), *found[: 3 * (255 - len(own))]]
    (palette := Image.new("P", (1, 1))).putpalette(colours)
    table = np.zeros((256, 4), np.uint8)  # alpha first; the last entry is free for "as before"
    table[: len(colours) // 3] = np.insert(np.reshape(colours, (-1, 3)), 0, 255, axis=1)
    with _muxing(file, "gif", {}) as (container, sink):
        stream = container.add_stream("gif", 100)
        assert isinstance(stream, av.VideoStream)
        (stream.width, stream.height), stream.pix_fmt = samples[0].size, "pal8"
        starts = (round(100 * number / min(rate, FASTEST_GIF)) for number in range(10**9))
        start = next(starts)
        for pixels, end in zip(sink.until_failure(frames), starts, strict=False):
            indexes = np.asarray(
                Image.fromarray(pixels).convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE)
            )
            frame = av.VideoFrame.from_ndarray((indexes, table), "pal8")  # type: ignore[arg-type]
            frame.pts = start
            for packet in stream.encode(frame):
                packet.duration = end - start
                container.mux(packet)
            start = end
        container.mux(stream.encode())
