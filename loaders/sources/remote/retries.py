"""Retries requests after transient failures, within limits."""

import logging
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from ...errors import RemoteError
from ..activity import current_activity

Result = TypeVar("Result")

WORTH_SAYING_S = 5


@dataclass
class RetrySettings:
    attempts: int = 4
    first_pause_s: float = 0.4
    impatient_wait_s: float = 10
    """The longest wait for a rate limit, if the activity is not patient."""
    patient_wait_s: float = 330
    """The longest wait for a rate limit otherwise. The Hub's limits last five minutes."""
    connect_s: float = 8
    silence_s: float = 20
    rest_s: float = 5
    """How long a server that did not answer is left alone."""


RETRY_SETTINGS = RetrySettings()

_log = logging.getLogger("episode_browser.remote")


class TransientError(Exception):
    """One attempt failed in a way that the next may not."""

    def __init__(self, reason: str, *, wait_s: float | None = None, is_silence: bool = False) -> None:
        super().__init__(reason)
        self.reason, self.wait_s, self.is_silence = reason, wait_s, is_silence


class NoAnswerError(RemoteError):
    """The server gave no usable answer, so cached metadata may be used instead."""


class Retrier:
    """Retries the requests to one server. All readers share it, so that all respect its outages and rate limits."""

    def __init__(self) -> None:
        self._last_failure = TransientError("")
        self._resting_until = self._limited_until = self._announced_until = 0.0

    def run(self, name: str, attempt: Callable[[], Result], *, once: bool = False) -> Result:
        """`once` is for a question to which the cache has an earlier answer."""
        if not once:
            current_activity().check_may_download(name)
        now = time.monotonic()
        if now < self._resting_until:
            raise _give_up(name, self._last_failure)
        failure, tries = None, 0
        longest_wait = (
            RETRY_SETTINGS.patient_wait_s if current_activity().is_patient else RETRY_SETTINGS.impatient_wait_s
        )
        if now < self._limited_until:  # asking sooner than the server said would prolong the limit
            failure = TransientError(self._last_failure.reason, wait_s=self._limited_until - now)
        while True:
            if failure:
                if once or tries >= RETRY_SETTINGS.attempts or (failure.wait_s or 0) > longest_wait:
                    if failure.is_silence:
                        self._resting_until = time.monotonic() + RETRY_SETTINGS.rest_s
                    raise _give_up(name, failure) from None
                self._pause(failure, RETRY_SETTINGS.first_pause_s * 2 ** (tries - 1) * random.uniform(1, 1.3))
            _log.debug("Requesting %s", name)
            try:
                return attempt()
            except TransientError as error:
                failure = self._last_failure = error
                tries += 1
                if error.wait_s:
                    self._limited_until = time.monotonic() + min(error.wait_s, 2 * RETRY_SETTINGS.patient_wait_s)

    def _pause(self, failure: TransientError, least_s: float) -> None:
        pause, activity = max(failure.wait_s or 0, least_s), current_activity()
        activity.note_wait(failure.reason, pause)
        if pause > WORTH_SAYING_S and time.monotonic() > self._announced_until:
            self._announced_until = time.monotonic() + pause - 1
            _log.warning(activity.delay)  # on standard error, unless logging is set up
        time.sleep(pause)


def _give_up(name: str, failure: TransientError) -> NoAnswerError:
    if failure.wait_s:
        return NoAnswerError(name, failure.reason, f"Reload in {failure.wait_s:,.0f} s, as it asks.")
    remedy = "Check the address and your connection, then reload." if failure.is_silence else "Reload in a while."
    return NoAnswerError(name, failure.reason, remedy)
