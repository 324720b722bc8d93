"""Runs slow work beside the page, which shows its progress and can be left at any time."""

import time
from collections.abc import Callable
from concurrent.futures import wait
from typing import TypeVar

import streamlit as st

from ...formatting import size_text
from ...jobs import Job
from ...loaders.sources import Activity
from .markdown import as_text

Result = TypeVar("Result")
UNNOTICED_S = 0.4
REFRESH_S = 0.2


def wait_for(label: str, work: Callable[[], Result]) -> Result:
    activity, started = Activity(), time.monotonic()
    outcome = Job("read", activity).start(work)
    if not wait([outcome], UNNOTICED_S).done:
        place = st.empty()
        while not outcome.done():
            fetched = f"{size_text(activity.received)} of {size_text(activity.asked)}" if activity.asked else ""
            state = activity.delay or " · ".join(filter(None, [fetched, f"{time.monotonic() - started:.0f} s"]))
            place.progress(min(activity.received / (activity.asked or 1), 1.0), as_text(f"{label}… {state}"))
            wait([outcome], REFRESH_S)
        place.empty()
    return outcome.result()
