"""A channel of pictures, as a camera that shows the latest at each step."""

import re
from functools import cached_property

import numpy as np

from ...errors import DatasetError, UnavailableError, malformed_as_error
from ...model.meaning import picture_kind
from ...readers.frames import Camera, CameraInfo, PictureKind
from ...readers.frames.stills import first_readable
from ...readers.logs import Channel, Log, Message, UndecodableError, decoder_for
from ...readers.steps import Array, checked_step
from .pictures import DEPTH_UNITS, encoding_of, payload, pixels_of, stored_file
from .video import MessageVideo

PICTURE_TYPE = re.compile(r"(sensor_msgs|foxglove\w*)[./](msg/)?(Image|RawImage|CompressedImage|CompressedVideo)")


def is_camera(channel: Channel) -> bool:
    return bool(PICTURE_TYPE.fullmatch(channel.kind))


class LogCamera(Camera):
    def __init__(self, log: Log, topic: str, clock: str) -> None:
        super().__init__(log.count(clock))
        self._log, self._topic, self._clock = log, topic, clock

    def _number_at(self, step: int) -> int | None:
        """Of its message."""
        return (
            step
            if self._topic == self._clock
            else self._log.latest(self._topic, self._log.message(self._clock, step).time)
        )

    @cached_property
    def _video(self) -> MessageVideo | None:
        log, topic = self._log, self._topic
        if not log.channels[topic].kind.endswith("Video"):
            return None
        return MessageVideo(
            lambda at: payload(_message(log, topic, at)),
            log.count(topic),
            encoding_of(_message(log, topic, 0)),
            log.name,
            topic,
        )

    @cached_property
    def _first_step(self) -> int:
        first = (self._video and self._video.first_keyframe()) or 0  # a recording often begins between keyframes
        if self._topic == self._clock:
            return first
        before = self._log.latest(self._clock, self._log.message(self._topic, first).time - 1)
        return 0 if before is None else before + 1

    @property
    def first_step(self) -> int:
        try:
            return self._first_step
        except UnavailableError:
            raise
        except DatasetError:  # its frames say so
            return 0

    def has_frames(self) -> Array:
        return np.arange(len(self)) >= self.first_step

    def _sent_at(self, step: int) -> int:
        if (number := self._number_at(step)) is None or (self._video and step < self.first_step):
            raise DatasetError(
                self._topic, f"it has sent no picture by step {step}", f"Its first is at step {self.first_step}."
            )
        return number

    def stored(self, step: int) -> bytes | None:
        with malformed_as_error(self._log.name, f"{self._topic} at step {step}"):
            return (
                None
                if self._video
                else stored_file(_message(self._log, self._topic, self._sent_at(checked_step(step, len(self)))))
            )

    def _pixels(self, step: int) -> Array:
        return self._of_message(self._sent_at(step))

    def _of_message(self, number: int) -> Array:
        what = f"message {number} of {self._topic}"
        with malformed_as_error(self._log.name, what):
            return (
                self._video.pixels(number)
                if self._video
                else pixels_of(_message(self._log, self._topic, number), self._log.name, what)
            )

    def _inspect(self) -> CameraInfo:
        return first_readable(self._log.count(self._topic), self._inspect_message)

    def _inspect_message(self, number: int) -> CameraInfo:
        pixels, encoding = self._of_message(number), encoding_of(_message(self._log, self._topic, number))
        if pixels.ndim == 2 and picture_kind(self._topic, pixels.dtype.name, 1) is PictureKind.DEPTH:
            self.as_depth(DEPTH_UNITS.get(encoding))
        return CameraInfo(pixels.shape[1], pixels.shape[0], f"{encoding} messages".strip())


def _message(log: Log, topic: str, number: int) -> Message:
    try:
        return decoder_for(log.channels[topic])(log.message(topic, number).data)
    except UndecodableError as error:
        raise DatasetError(log.name, f"{topic} cannot be decoded: {error}", "Check the recording.") from error
