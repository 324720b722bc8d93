"""Keeps the traceback of every unexpected failure in a log file, and prints the log if the user asks."""

import logging
from contextlib import closing
from pathlib import Path

from .loaders.errors import DatasetError, error_summary
from .loaders.limits import MB
from .loaders.sources import cache_folder

FORMAT = logging.Formatter("%(asctime)s [%(process)d %(threadName)s] %(message)s")
LARGEST_LOG = 2 * MB

_log = logging.getLogger("episode_browser")


def log_file() -> Path:
    return cache_folder() / "logs" / "episode-browser.log"


def print_log() -> None:
    """Sends everything that is logged from now on to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(FORMAT)
    _log.addHandler(handler)
    _log.setLevel(logging.DEBUG)


def report_failure(work: str, error: Exception) -> str:
    """Logs the error, and returns the message for the user. `work` is the subject of that sentence, as "The scan".

    The message holds no path, since a shared server's visitors and a report's readers see it too.
    """
    _log.info("%s failed", work, exc_info=error)
    if isinstance(error, DatasetError):
        return str(error)
    cause = f"{work} failed unexpectedly ({type(error).__name__}: {error_summary(error)})."
    try:
        _save_traceback(work, error)
    except OSError:
        return f"{cause} Run it again with --verbose, and report the output as a bug."
    return f"{cause} Please report it as a bug, with the file {log_file().name}; `episode-browser cache` shows where."


def _save_traceback(work: str, error: Exception) -> None:
    """Opens the file for each failure, since workers in other processes write to it too, and users may delete it."""
    from logging.handlers import RotatingFileHandler  # It is slow to import, and seldom needed.

    log_file().parent.mkdir(0o700, parents=True, exist_ok=True)  # A traceback may quote a private dataset.
    record = logging.makeLogRecord({"msg": f"{work} failed", "exc_info": (type(error), error, error.__traceback__)})
    handler = RotatingFileHandler(log_file(), "a", LARGEST_LOG, 1, "utf-8", errors="backslashreplace")
    with closing(handler):
        handler.setFormatter(FORMAT)
        handler.handle(record)
