"""Chooses the channel whose messages are the steps, and measures its rate."""

import numpy as np

from ...model.clock import measured_rate
from ...model.naming import COMMAND_WORDS, DEPTH_WORDS, MASK_WORDS, split_words
from ...readers.logs.log import Log
from .channels import camera_topics

AS_GOOD = 0.9  # of the most messages
SIDE_VIEWS = {"wrist", "hand", "gripper"}
HOUSEKEEPING = {"tf", "clock", "rosout", "diagnostics", "events", "info", "statistics"}
MESSAGES_TIMED = 300


def main_channel(log: Log) -> str:
    """Returns the main camera, else the joints' states, else the busiest channel that is about the robot."""
    words = {topic: set(split_words(topic)) for topic in log.channels}
    cameras = camera_topics(log)
    moving = [topic for topic in cameras if log.count(topic) > 1]
    if cameras and not moving and max(map(log.count, log.channels)) == 1:
        return max(cameras, key=lambda topic: log.message(topic, 0).time)  # by then, the others have spoken
    joints = [topic for topic, channel in log.channels.items() if "JointState" in channel.kind and log.count(topic) > 1]
    tiers = (
        [topic for topic in moving if not words[topic] & (DEPTH_WORDS | MASK_WORDS)],
        moving,
        [topic for topic in joints if not words[topic] & COMMAND_WORDS],
        [topic for topic in log.channels if not words[topic] & HOUSEKEEPING],
        list(log.channels),
    )
    topics = next(filter(None, tiers))
    most = max(map(log.count, topics))
    return min(
        (topic for topic in topics if log.count(topic) >= AS_GOOD * most),
        key=lambda topic: bool(words[topic] & SIDE_VIEWS),
    )


def rate_of(log: Log, topic: str, *, may_read: bool) -> float | None:
    """Measures a topic's rate from its first messages or, where those take long to reach, from the index."""
    if (count := log.count(topic)) < 2:
        return None
    if not may_read:
        start, end = log.span(topic)
        return measured_rate(np.array([(end - start) / 1e9 / count]))
    times = [log.message(topic, number).time for number in range(min(count, MESSAGES_TIMED))]
    return measured_rate(np.diff(np.array(times) - times[0]) / 1e9)
