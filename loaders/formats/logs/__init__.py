"""ROS and MCAP logs. A log is an episode, whose steps are the messages of one channel."""

from ...readers.logs import LOG_SUFFIXES
from .files import PACKED, has_logs, log_files, open_logs

__all__ = ["LOG_SUFFIXES", "PACKED", "has_logs", "log_files", "open_logs"]
