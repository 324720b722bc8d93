"""ROS bags and MCAP logs. Each log is an episode, and the messages of one topic are its steps."""

from ...readers.logs.log import LOG_SUFFIXES
from .files import SUFFIXES, has_logs, log_files, open_logs

__all__ = ["LOG_SUFFIXES", "SUFFIXES", "has_logs", "log_files", "open_logs"]
