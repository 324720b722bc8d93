"""A camera whose frames are a stretch of a video file."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property

import av
import numpy as np
from av.video.reformatter import ColorRange
from PIL import Image

from ...errors import DatasetError
from ...limits import MB
from ...sources import Source
from ..steps import Array, checked_step
from .camera import Camera, CameraInfo, PictureKind, fitted
from .decoder import DECODERS, Decoder, video_error
from .for_browsers import LabelledPacket, labelled, setup_of
from .packets import StoredVideo, find_stored
from .timeline import NO_FRAME, Clip, Timeline, all_frame_times, build_timeline

CHEAPER_THAN_SEEK = 4  # frames; decoding through so few beats flushing the codec
STRETCH = 60  # steps; a longer one takes fewer requests, but its first frame comes later
FETCHED_AHEAD = 8 * MB
BT601 = (2, 5, 6)  # FFmpeg's numbers for an unspecified colour space, and for the two names of BT.601
GREY_FORMATS = ("gray", "gray10le", "gray12le", "gray16le", "gray16be", "grayf32le")


class VideoCamera(Camera):
    def __init__(self, source: Source, clip: Clip) -> None:
        super().__init__(clip.steps)
        self._source, self._clip = source, clip
        self._timeline: Timeline | None = None
        self._quarter_turns = 0
        self._sound_stretches: set[int] = set()
        source.stat(clip.path)  # pins the version that goes with the episode's rows

    def prefetch(self) -> None:
        self._expect(self._known_timeline.stored_at, at_once=FETCHED_AHEAD)

    @property
    def _known_timeline(self) -> Timeline:
        self.info()
        assert self._timeline is not None
        return self._timeline

    def has_frames(self) -> Array:
        return np.asarray(self._known_timeline.numbers >= 0)

    def at_steps(self, rows: Array) -> Camera:
        camera = VideoCamera(self._source, replace(self._clip, steps=len(rows), chosen=rows))
        camera.kind = self.kind
        return camera

    @property
    def first_step(self) -> int:
        return 0 if self._clip.chosen is None else int((self._clip.chosen >= 0).argmax())

    def frame_times(self) -> Array:
        """Returns for each step the seconds from the episode's stated start, or NaN if it has no frame."""
        timeline = self._known_timeline
        return np.where(self.has_frames(), timeline.pts * timeline.tick - self._clip.start, np.nan)

    def keyframe_near(self, step: int) -> int:
        steps = self._keyframe_steps
        return int(steps[np.abs(steps - step).argmin()]) if len(steps) else step

    @cached_property
    def _keyframe_steps(self) -> Array:
        return self._known_timeline.keyframe_steps()

    @property
    def video_bytes(self) -> int:
        return len(self._known_timeline.stored_at)

    @property
    def telling_bytes(self) -> int:
        return self._known_timeline.telling_bytes

    def stored_video(self, steps: range) -> StoredVideo | None:
        timeline = self._known_timeline
        numbers, pts = timeline.numbers[steps.start : steps.stop], timeline.pts[steps.start : steps.stop]
        if self._quarter_turns or numbers[0] < 0 or (np.diff(numbers) != 1).any():
            return None
        with self._decoder() as decoder:
            return find_stored(decoder, self._source, self._clip.path, pts, timeline.stored_at)

    @cached_property
    def _stretch_starts(self) -> Array:
        """Returns the last keyframe at or before every STRETCH steps, and then the end."""
        keyframes = np.union1d([0], self._keyframe_steps)
        before = np.searchsorted(keyframes, np.arange(0, len(self) + STRETCH, STRETCH), "right") - 1
        return np.union1d(keyframes[before], [len(self)])

    def packets_around(self, step: int) -> list[LabelledPacket] | None:
        if not self.info().for_browsers:
            return None
        after = int(np.searchsorted(self._stretch_starts, step, "right"))
        steps = range(*self._stretch_starts[after - 1 : after + 1].tolist())
        stored = self.stored_video(steps)
        if stored is None or (stored.encoding.codec == "h264" and not self._is_sound(steps)):
            return None
        return labelled(stored, steps.start)

    def _is_sound(self, steps: range) -> bool:
        """A browser's H.264 decoder hides damage with parts of other frames, so ours tries each stretch once."""
        if steps.start not in self._sound_stretches:
            try:
                for step in steps:
                    with self._frame(step):
                        pass
            except DatasetError:  # the pictures that are sent instead say why
                return False
            self._sound_stretches.add(steps.start)
        return True

    def _expect(self, span: range, at_once: int = 0) -> None:
        self._source.expect(self._clip.path, [span], at_once)

    def picture(self, step: int, height: int | None = None) -> Image.Image:
        picture = self._unturned_picture(step, height)
        return picture.rotate(90 * self._quarter_turns, expand=True) if self._quarter_turns else picture

    def yuv_planes(self, step: int, size: tuple[int, int]) -> list[Array] | None:
        with self._frame(checked_step(step, len(self))) as (frame, decoder):
            is_plain = frame.colorspace in BT601 and frame.color_range != ColorRange.JPEG and not self._quarter_turns
            is_as_declared = (frame.width, frame.height) == (self.info().width, self.info().height)
            if frame.format.name != "yuv420p" or not is_plain or not is_as_declared:
                return None
            planes = decoder.reformatter.reformat(frame, *size, threads=1).planes
            # They are copied, since the decoder keeps its last frame.
            return [
                np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)[: plane.height, : plane.width].copy()  # type: ignore[call-overload]
                for plane in planes
            ]

    def fingerprint_picture(self, step: int) -> Image.Image:
        return self._unturned_picture(step, None)

    def _unturned_picture(self, step: int, upright_height: int | None) -> Image.Image:
        with self._frame(checked_step(step, len(self))) as (frame, decoder):
            size = self._turned(*fitted(self._turned(frame.width, frame.height), upright_height))
            # Four bytes a pixel is Pillow's own layout, which saves a copy.
            plane = decoder.reformatter.reformat(frame, *size, format="rgb0", threads=1).planes[0]
            return Image.frombuffer("RGBX", size, plane, "raw", "RGBX", plane.line_size, 1)  # type: ignore[arg-type]

    def _turned(self, width: int, height: int) -> tuple[int, int]:
        return (height, width) if self._quarter_turns % 2 else (width, height)

    def _pixels(self, step: int) -> Array:
        pixels = self._unturned_pixels(step)
        return np.ascontiguousarray(np.rot90(pixels, self._quarter_turns)) if self._quarter_turns else pixels

    def _unturned_pixels(self, step: int) -> Array:
        with self._frame(step) as (frame, decoder):
            if self.kind is PictureKind.DEPTH and frame.format.name in GREY_FORMATS:
                return frame.to_ndarray().copy()
            pixels = decoder.reformatter.reformat(frame, format="rgb24", threads=1).to_ndarray()
            return pixels.copy() if frame.format.name == "rgb24" else pixels  # the decoder keeps its last frame

    def _inspect(self) -> CameraInfo:
        doubts = self._clip.doubts()
        with self._decoder() as decoder:
            codec = decoder.stream.codec_context
            self._quarter_turns = decoder.quarter_turns
            self._timeline = build_timeline(decoder, self._clip, self._expect)
            if self.kind is PictureKind.DEPTH and codec.pix_fmt not in GREY_FORMATS:
                self._as_colour()
            encoding = f"{codec.codec.canonical_name} video, {codec.pix_fmt}"
            # A browser is sent bare packets, which lack the rotation tag.
            is_plain = self.kind is PictureKind.COLOUR and not self._timeline.warnings and not self._quarter_turns
            setup = setup_of(codec) if is_plain else None
            return CameraInfo(
                *self._turned(codec.width, codec.height), encoding, doubts + self._timeline.warnings, setup
            )

    def _decoder(self, wanted: range = range(0)) -> AbstractContextManager[Decoder]:
        return _borrowed(self._source, self._clip.path, wanted)

    @contextmanager
    def _frame(self, step: int) -> Iterator[tuple[av.VideoFrame, Decoder]]:
        timeline = self._known_timeline
        name, pts = self._source.name(self._clip.path), int(timeline.pts[step])
        if pts == NO_FRAME:
            cause = f"the video has no frame for step {step}"
            raise DatasetError(name, cause, "Check the recording, or copy it again.")
        keyframes = timeline.keyframes[: np.searchsorted(timeline.keyframes, pts, "right")]
        nearby = int(timeline.pts[max(step - CHEAPER_THAN_SEEK, 0)])
        on_the_way = range(min(int(keyframes[-1]) - 1 if len(keyframes) else int(timeline.pts[0]), nearby), pts + 1)
        self._expect(timeline.stored_at)
        with self._decoder(on_the_way) as decoder:
            position = decoder.position
            frame = decoder.advance(pts) if position is not None and position in on_the_way else None
            frame = frame or _seek_frame(decoder, pts)
            if frame is None:
                cause = f"the frame of step {step} cannot be decoded: the video is truncated or damaged"
                raise DatasetError(name, cause)
            yield frame, decoder


@contextmanager
def _borrowed(source: Source, path: str, wanted: range = range(0)) -> Iterator[Decoder]:
    try:
        with DECODERS.borrow(source, path, wanted) as decoder:
            yield decoder
    except (av.FFmpegError, OSError) as error:
        raise video_error(source.name(path), error) from error


def frame_times_of(source: Source, path: str) -> Array:
    """Returns the seconds from a video's first frame to each of its frames."""
    with _borrowed(source, path) as decoder:
        return all_frame_times(decoder)


def _seek_frame(decoder: Decoder, pts: int) -> av.VideoFrame | None:
    """Frames just before a keyframe may depend on the one before it, so a seek that lands late backs off."""
    assert decoder.stream.time_base
    for seconds_early in (0, 0.2, 2, 20):
        decoder.seek(pts - round(seconds_early / decoder.stream.time_base))
        frame = decoder.advance(pts)
        if frame is not None or (decoder.position is None and seconds_early):
            return frame
    return None
