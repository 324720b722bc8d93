"""Open video files, kept between frames so that playing never seeks."""

import atexit
import errno
import re
import threading
from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import islice, takewhile
from typing import Any, BinaryIO, cast

import av
from av.video.reformatter import VideoReformatter

from ... import limits
from ...errors import DatasetError, error_summary
from ...limits import MB
from ...sources import Source
from ...sources.memory_cache import share_of
from .video_file import VideoFile

BYTES_PER_PIXEL = 24  # a decoder's reference frames and one converted frame
PACKETS_TRIED = 1000
THREADED_PIXELS = 1_000_000  # smaller frames decode faster on one thread, and cameras already run side by side
# Playlists and scripts, which FFmpeg also takes for video, name other files and hosts.
CONTAINERS = "mov,mp4,matroska,webm,avi,mpegts,ivf,nut,ogg,flv"
START_BYTES = 8
USUAL_START = re.compile(rb"....ftyp|\x1a\x45\xdf\xa3", re.DOTALL)  # of mp4 and Matroska
# Opening a file decodes its first frames, and later ones may be larger than its header says.
PIXEL_LIMIT = {"max_pixels": str(limits.PIXELS.most)}

# Before version 19, PyAV refuses a file whose tags are not UTF-8.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


def unsupported(file: str, what: str) -> DatasetError:
    return DatasetError(file, f"{what} is not supported", "Convert it to H.264 or AV1 in an mp4.")


def video_error(file: str, error: Exception) -> DatasetError:
    """Explains FFmpeg's failure to read an open file."""
    if isinstance(error, av.error.PatchWelcomeError) or getattr(error, "errno", None) == errno.ENOSYS:
        return unsupported(file, "this variant of the video's codec")
    return DatasetError(file, f"the video is truncated or damaged ({error_summary(error)})")


class Decoder:
    """One open file and a position in it. Frames are known by their presentation time stamp (pts)."""

    def __init__(self, source: Source, path: str) -> None:
        self.name, self.size = source.name(path), source.require(path).size
        self._file = VideoFile(source, path)
        self.raise_read_failure = self._file.raise_failure
        try:
            self.container = av.open(
                cast(BinaryIO, self._file),
                "r",
                container_options={"format_whitelist": CONTAINERS},
                options=PIXEL_LIMIT,
                buffer_size=self._file.buffer_size,
                **LENIENT_TAGS,
            )
        except (av.FFmpegError, OSError, ValueError) as error:
            self._file.close()
            self.raise_read_failure()
            # FFmpeg gives this error for a container that it knows but that is not in our list.
            is_refused = getattr(error, "errno", None) == errno.EINVAL and self.size > START_BYTES
            if is_refused and not USUAL_START.match(source.read(path, 0, START_BYTES)):
                raise unsupported(self.name, "the video cannot be opened, as its container format") from error
            cause = f"the video cannot be opened, so it is probably truncated or damaged ({error_summary(error)})"
            raise DatasetError(self.name, cause if self.size else "the file is empty") from error
        videos = self.container.streams.video
        if not videos or videos[0].codec_context is None or not videos[0].time_base:
            has_packets = False
            with suppress(av.FFmpegError, OSError):
                has_packets = bool(videos) and any(packet.size for packet in self.container.demux(videos[0]))
            self.close()
            self.raise_read_failure()
            if has_packets:
                raise unsupported(self.name, "the video's codec")
            raise DatasetError(self.name, "the file holds no video that can be decoded; it may be truncated")
        self.stream = videos[0]
        pixels = self.stream.codec_context.width * self.stream.codec_context.height
        if not 0 < pixels <= limits.PIXELS.most:  # FFmpeg gives no size for a frame that it refuses
            self.close()
            self.raise_read_failure()
            raise DatasetError(self.name, limits.PIXELS.exceeded("the video is truncated, or its frame size")[0])
        self.stream.codec_context.options = dict(PIXEL_LIMIT)
        self.stream.codec_context.thread_count = 0 if pixels > THREADED_PIXELS else 1
        self.nbytes = 2 * MB + pixels * BYTES_PER_PIXEL
        self.reformatter = VideoReformatter()
        self._frames: Iterator[av.VideoFrame] = iter(())
        self._last: av.VideoFrame | None = None

    @property
    def position(self) -> int | None:
        return None if self._last is None else self._last.pts

    @cached_property
    def quarter_turns(self) -> int:
        """Returns the anticlockwise quarter turns of the rotation tag, from 0 to 3, as torchcodec rounds them.

        PyAV shows the tag only on a decoded frame. The file's first was fetched when it was opened.
        """
        if self.stream.index == 0 and self._file.is_first_track_upright:  # decoding costs several times the opening
            return 0
        for packet in islice(self.packets_from(self.stream.start_time or 0), PACKETS_TRIED):
            if packet.is_keyframe:
                self.stream.codec_context.flush_buffers()
                with suppress(av.FFmpegError, ValueError):
                    # A frame that an edit list hides is not given out, but the copy of its packet lacks that mark.
                    copy = cast("av.Packet[av.VideoStream]", av.Packet(bytes(packet)))
                    for frame in self._decode(iter([copy])):
                        return round(frame.rotation / 90) % 4
        return 0

    def packets_from(self, pts: int) -> Iterator["av.Packet[av.VideoStream]"]:
        """Yields packets from the keyframe at or before `pts`, until the file ends or is cut off."""
        self._last = None
        self.container.seek(pts, stream=self.stream, backward=True)
        for packet in self.container.demux(self.stream):
            if not packet.size or packet.is_corrupt:
                return
            yield packet

    def seek(self, pts: int) -> None:
        self._last = None
        # FFmpeg patches a damaged frame with parts of the one before, and later frames build on it.
        decode = self._decode_each if self.stream.codec_context.codec.canonical_name == "av1" else self._decode
        self._frames = takewhile(lambda frame: not frame.is_corrupt, decode(self.packets_from(pts)))

    def advance(self, pts: int) -> av.VideoFrame | None:
        """Decodes forwards to exactly `pts`. Returns None if the stream goes past it or ends."""
        try:
            while self._last is None or self._last.pts is None or self._last.pts < pts:
                self._last = next(self._frames)
        except StopIteration:
            self._last = None
            return None
        except BaseException:
            self._last = None
            raise
        return self._last if self._last.pts == pts else None

    def _decode(self, packets: Iterator["av.Packet[av.VideoStream]"]) -> Iterator[av.VideoFrame]:
        codec = self.stream.codec_context
        keyframe = None
        try:
            for packet in packets:
                keyframe = packet.pts if keyframe is None else keyframe
                # Frames that are stored after a keyframe but shown before it need the keyframe before.
                if packet.pts is None or keyframe is None or packet.pts >= keyframe:
                    yield from codec.decode(packet)
        except av.InvalidDataError:
            # Stop at the damage. Some frames from before it are still held back in the codec.
            pass
        yield from codec.decode(None)

    def _decode_each(self, packets: Iterator["av.Packet[av.VideoStream]"]) -> Iterator[av.VideoFrame]:
        """Every AV1 packet holds one frame. A blanked one is skipped in silence, which spoils those after it."""
        owed: deque[int | None] = deque()

        def noted() -> Iterator["av.Packet[av.VideoStream]"]:
            for packet in packets:
                if not packet.is_discard:
                    owed.append(packet.pts)
                yield packet

        return takewhile(lambda frame: owed and owed.popleft() == frame.pts, self._decode(noted()))

    def close(self) -> None:
        self._frames, self._last = iter(()), None
        self.container.close()
        self._file.close()


class DecoderPool:
    """Idle decoders, bounded by their estimated memory. A borrowed decoder belongs to one thread."""

    def __init__(self) -> None:
        self._idle: list[tuple[Hashable, Decoder]] = []
        self._lock = threading.Lock()

    @contextmanager
    def borrow(self, source: Source, path: str, wanted: range = range(0)) -> Iterator[Decoder]:
        """Lends a decoder for the file's present version; if possible, one whose position lies in `wanted`."""
        key = source.name(path), source.require(path).version
        decoder = self._take(key, wanted) or Decoder(source, path)
        try:
            yield decoder
        finally:
            try:
                decoder.raise_read_failure()
            except DatasetError:
                decoder.close()
                raise
            self._give_back(key, decoder)

    def _take(self, key: Hashable, wanted: range) -> Decoder | None:
        with self._lock:
            same_file = [decoder for other, decoder in self._idle if other == key]
            placed = [d for d in same_file if d.position is not None and d.position in wanted]
            if not same_file:
                return None
            chosen = max(placed, key=lambda decoder: decoder.position or 0, default=same_file[0])
            self._idle.remove((key, chosen))
            return chosen

    def _give_back(self, key: Hashable, decoder: Decoder) -> None:
        with self._lock:
            self._idle.append((key, decoder))
            while len(self._idle) > 1 and sum(idle.nbytes for _, idle in self._idle) > share_of("idle video decoders"):
                self._idle.pop(0)[1].close()

    def clear(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop()[1].close()


DECODERS = DecoderPool()
atexit.register(DECODERS.clear)
