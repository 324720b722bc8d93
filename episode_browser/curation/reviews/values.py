"""Checks the values of a review as a page or a file gives them. A fault is a ValueError that says what is wrong."""

import re

from ...loaders.errors import counted
from .review import OUTCOMES, VERDICTS
from .spans import Span

LONGEST = {"note": 10_000, "task": 2000, "label": 200, "author": 100, "tag": 100}


def whole_number(value: object, name: str) -> int:
    # Spreadsheets may add decimals. Three would be ambiguous: 1.000 is also a thousand.
    if not (match := re.fullmatch(r"\s*([0-9]{1,18})([.,]0{1,2})?\s*", str(value))):
        raise ValueError(f"the {name}, {_quoted(value)}, is not a whole number in plain digits")
    return int(match[1])


def text(value: object, name: str) -> str:
    if value is None:
        return ""
    if not isinstance(value, str) or value != value.encode(errors="replace").decode():
        raise ValueError(f"the {name} is not text")
    if len(value) > (longest := LONGEST.get(name, 10_000)):
        raise ValueError(f"the {name} is longer than {longest:,} characters")
    return value.strip().replace("\r\n", "\n")


def verdict(value: object) -> str | None:
    return _either(value, "verdict", VERDICTS)


def outcome(value: object) -> str | None:
    return _either(value, "outcome", OUTCOMES)


def _either(value: object, name: str, words: tuple[str, str]) -> str | None:
    word = text(value, name).lower() or None
    if word not in (None, *words):
        raise ValueError(f"the {name} {_quoted(value)} is neither {' nor '.join(words)}")
    return word


def tag(value: object) -> str:
    """Tags that look alike on a page are one tag, so each run of white space becomes one space."""
    if not (words := text(value, "tag").split()):
        raise ValueError("the tag is empty")
    return " ".join(words)


def span(value: object, name: str) -> Span:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError(f"the {name} is not a first and a last step")
    first, last = whole_number(value[0], f"{name}'s first step"), whole_number(value[1], f"{name}'s last step")
    if first > last:
        raise ValueError(f"the {name} ends at step {last}, before it begins at {first}")
    return first, last


def require_step(step: int | None, length: int, name: str) -> None:
    if step is not None and step >= length:
        raise ValueError(
            f"the {name} reaches step {step}, but the episode has only {counted(length, 'step')}, counted from 0"
        )


def _quoted(value: object) -> str:
    return repr(value) if len(repr(value)) <= 60 else f"{repr(value)[:60]}…"
