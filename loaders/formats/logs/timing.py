"""When a picture was taken or a state measured, which may be well before the log received it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from statistics import median_low

import numpy as np

from ...errors import suppress_damage
from ...readers.logs.decoding import Message, UndecodableError, decoder_for
from ...readers.logs.index import Channel
from ...readers.logs.log import Log
from ...readers.steps import Array
from .channels import is_camera, is_state
from .flattening import nanoseconds_of

NO_STAMP = -1
FEWEST_SAMPLES, MOST_SAMPLES = 5, 9
NOTICEABLE_NS = 10**7
MOST_DRIFT_NS = 10**8  # a simulator's clock runs at a pace of its own
LONGEST_DELAY_NS = 10**9  # stamps that lie further apart are taken to come from different clocks


def stamp_of(message: Message) -> int:
    """Returns the nanoseconds in ROS's header or in Foxglove's field."""
    header = message.get("header")
    stamp = header.get("stamp") if isinstance(header, dict) else message.get("timestamp")
    nanoseconds = nanoseconds_of(stamp) if isinstance(stamp, dict) else None
    return nanoseconds if nanoseconds and 0 < nanoseconds < 2**63 else NO_STAMP


class Timing:
    """The times by which channels are paired, on the log's clock.

    If the stamps of cameras and states are on one clock and show that some arrive late, those channels go by their
    stamps. Everything else goes by when it was logged. The first and last messages decide, so that a frame never
    needs the whole log.
    """

    def __init__(self, log: Log) -> None:
        self._log = log

    @cached_property
    def _found(self) -> tuple[int, dict[str, int]]:
        """Returns how far the stamps' clock lies behind the log's, and how late each channel on that clock arrives."""
        cameras = self._lags(is_camera, LONGEST_DELAY_NS)
        if not cameras:
            return 0, {}
        states = self._lags(is_state, MOST_DRIFT_NS)
        offset, shared = 0, _within_reach(cameras, 0)
        for least in 0, *states.values():
            on_clock = _within_reach(cameras | states, least)
            if on_clock.keys() & cameras and on_clock.keys() & states:
                offset, shared = min(on_clock.values()), on_clock
                break
        delays = {topic: lag - offset for topic, lag in shared.items()}
        return offset, delays if max(delays.values(), default=0) >= NOTICEABLE_NS else {}

    @property
    def delays(self) -> dict[str, int]:
        """Returns how many nanoseconds late each channel is that is paired by its stamps."""
        return self._found[1]

    def _lags(self, is_wanted: Callable[[Channel], bool], most_drift: int) -> dict[str, int]:
        """Returns how long after its stamp each channel is logged, where the stamps keep pace with the log's clock."""
        lags = {}
        for topic, channel in self._log.channels.items():
            numbers = range(self._log.count(topic))
            if is_wanted(channel) and (first := self._lag(topic, numbers[:MOST_SAMPLES])) is not None:
                last = self._lag(topic, numbers[-MOST_SAMPLES:])
                if last is None or abs(last - first) <= most_drift:
                    lags[topic] = first
        return lags

    def _lag(self, topic: str, numbers: range) -> int | None:
        """Returns the median time from stamp to logging, or None unless the stamps advance."""
        logged: dict[int, int] = {}
        with suppress_damage():  # reading the messages reports it
            logged = {self._stamp(topic, number): self._log.message(topic, number).time for number in numbers}
        logged.pop(NO_STAMP, None)
        return median_low(time - stamp for stamp, time in logged.items()) if len(logged) >= FEWEST_SAMPLES else None

    def _stamp(self, topic: str, number: int) -> int:
        with suppress(RecursionError, UndecodableError):
            return stamp_of(decoder_for(self._log.channels[topic])(self._log.message(topic, number).data))
        return NO_STAMP

    def times(self, topic: str, logged: Array, stamps: Array) -> Array:
        """Returns times for a channel in `delays`. A missing or far-off stamp counts as late as usual."""
        offset, delays = self._found
        usual = logged - delays[topic]
        is_sound = (stamps != NO_STAMP) & (np.abs(stamps + offset - usual) <= LONGEST_DELAY_NS)
        return np.where(is_sound, stamps + offset, usual)

    def time(self, topic: str, number: int) -> int:
        logged = self._log.message(topic, number).time
        if topic not in self.delays:
            return logged
        return int(self.times(topic, np.array(logged), np.array(self._stamp(topic, number))))

    def latest(self, topic: str, time: int) -> int | None:
        """Returns the number of the topic's last message at or before that time."""
        if topic not in self.delays:
            return self._log.latest(topic, time)
        number = self._log.latest(topic, time + self.delays[topic]) or 0
        while number + 1 < self._log.count(topic) and self.time(topic, number + 1) <= time:
            number += 1
        while number >= 0 and self.time(topic, number) > time:
            number -= 1
        return number if number >= 0 else None


def _within_reach(lags: dict[str, int], least: int) -> dict[str, int]:
    """Clocks that are kept in step still differ by a few milliseconds."""
    return {topic: lag for topic, lag in lags.items() if -NOTICEABLE_NS < lag - least <= LONGEST_DELAY_NS}
