"""The words that names are made of."""

import re

WORD = re.compile(r"[^\W_]+")


def name_words(name: str) -> list[str]:
    return WORD.findall(name.lower())


def as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
