"""Robots' logs: MCAP, and the bags of ROS 1 and ROS 2. Only the chunks that are needed are read."""

from .decoding import Message, UndecodableError, decoder_for, needs_preprocessing
from .index import Channel
from .log import LOG_SUFFIXES, Log

__all__ = ["LOG_SUFFIXES", "Channel", "Log", "Message", "UndecodableError", "decoder_for", "needs_preprocessing"]
