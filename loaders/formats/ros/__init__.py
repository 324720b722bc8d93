"""ROS and MCAP logs. A log is an episode, whose steps are the messages of one channel."""

from ...readers.logs import LOG_SUFFIXES
from .files import has_logs, open_logs

__all__ = ["LOG_SUFFIXES", "has_logs", "open_logs"]
