"""What a channel carries, going by its type and its topic."""

import re

from ...model.naming import COMMAND_WORDS, split_words
from ...readers.logs.index import Channel
from ...readers.logs.log import Log

PICTURE_TYPE = re.compile(r"(sensor_msgs|foxglove\w*)[./](msg/)?(Image|RawImage|CompressedImage|CompressedVideo)")
MOTION_TYPES = ("JointState", "JointStates", "Odometry", "PoseStamped", "Pose", "PoseInFrame", "Twist", "TwistStamped")
TARGET_WORDS = COMMAND_WORDS | {"action", "actions", "target", "goal", "desired"}


def type_name(channel: Channel) -> str:
    """Returns the name of the channel's message type, without its package."""
    return channel.kind.replace(".", "/").rpartition("/")[2]


def is_camera(channel: Channel) -> bool:
    return bool(PICTURE_TYPE.fullmatch(channel.kind))


def camera_topics(log: Log) -> list[str]:
    return [topic for topic, channel in log.channels.items() if is_camera(channel)]


def is_command(channel: Channel) -> bool:
    words = set(split_words(channel.topic))
    return "leader" in words or (bool(words & TARGET_WORDS) and not words & {"state", "status", "feedback"})


def is_state(channel: Channel) -> bool:
    return type_name(channel) in MOTION_TYPES and not is_command(channel)
