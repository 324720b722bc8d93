"""The language columns: annotations that hold until replaced, and events that belong to one row."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

import pyarrow as pa

from ...readers.steps import Array, LazySteps

FLOAT32_PRECISION = 2**-23


def is_language(kind: pa.DataType) -> bool:
    item = getattr(kind, "value_type", None)
    return item is not None and pa.types.is_struct(item) and {"content", "style"} <= {child.name for child in item}


def language_texts(rows: Sequence[Any], times: Array | None) -> LazySteps[str]:
    """Returns for each step the entries in force, one a line."""

    def text_at(step: int) -> str:
        entries = [entry for entry in rows[step] or () if entry]
        return "\n".join(map(_line, entries if times is None else _in_force(entries, float(times[step]))))

    return LazySteps(len(rows), text_at)


def subtask_labels(rows: Sequence[Any], times: Array, texts: Mapping[str, Sequence[str]]) -> LazySteps[str | None]:
    """Returns for each step the subtask in force by its own row's list, as LeRobot reads it.

    LeRobot has no end marker, so a later entry that only repeats the task in `texts` is taken for one.
    """

    def entries_at(step: int) -> list[dict[str, Any]]:
        entries = (entry for entry in rows[step] or () if entry and entry.get("style") == "subtask")
        return [entry for entry in entries if entry.get("timestamp") is not None]

    def label_at(step: int) -> str | None:
        entries = entries_at(step)
        latest = max(_in_force(entries, float(times[step])), key=lambda entry: entry["timestamp"], default={})
        if not latest.get("content"):
            return None
        is_later = any(entry["timestamp"] < latest["timestamp"] for entry in entries)
        is_end_marker = is_later and "task" in texts and latest["content"] == texts["task"][step]
        return None if is_end_marker else str(latest["content"])

    return LazySteps(len(rows) if len(rows) and entries_at(0) else 0, label_at)


def _in_force(entries: list[dict[str, Any]], now: float) -> list[dict[str, Any]]:
    def channel(entry: dict[str, Any]) -> tuple[object, ...]:
        return entry.get("style"), entry.get("role"), entry.get("camera")

    # An entry's time is stored as float32, and may have been rounded up past its own step.
    now += abs(now) * FLOAT32_PRECISION
    begun = [entry for entry in entries if entry.get("timestamp") is None or entry["timestamp"] <= now]
    timed = sorted((entry for entry in begun if entry.get("timestamp") is not None), key=itemgetter("timestamp"))
    latest = {channel(entry): entry["timestamp"] for entry in timed}
    return [entry for entry in begun if entry.get("timestamp") in (None, latest.get(channel(entry)))]


def _line(entry: dict[str, Any]) -> str:
    heading = " ".join(str(part) for part in (entry.get("style") or entry.get("role"), entry.get("camera")) if part)
    body = " ".join(str(part) for part in (entry.get("content"), *(entry.get("tool_calls") or ())) if part)
    return f"{heading}: {body}" if heading else body
