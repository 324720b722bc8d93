"""Reads the view in a link. It refuses what the player would correct, since a file has no way to say that it did."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from ...loaders.errors import DatasetError, short_list

SPEEDS = ("0.25", "0.5", "1", "2", "4", "8")  # these four as in web/player/view-link.js
RATES = ("1", "2", "3", "5", "10", "15", "20", "30", "50", "60")
DEFAULT_RATE, FEW_STEPS = 10, 5


class View:
    def __init__(self, parameters: Sequence[tuple[str, str]]) -> None:
        self.parameters = parameters

    def text(self, key: str) -> str:
        return next((value.strip() for name, value in self.parameters if name == key), "")

    def one_of(self, key: str, options: Sequence[str], default: str) -> str:
        if (text := self.text(key)) and text not in options:
            raise DatasetError(
                f"The link's {key}", f"{text[:80]!r} is not one of {short_list(list(options))}", "Correct the link."
            )
        return text or default

    def names(self, key: str, known: Iterable[str]) -> list[str] | None:
        """Returns the names in the order of `known`, or None if the link lacks the parameter."""
        known, texts = list(known), [value for name, value in self.parameters if name == key]
        asked = [name for text in texts for name in ([text] if text in known else text.split(",")) if name]
        if unknown := next((name for name in asked if name not in known), None):
            choices = get_close_matches(unknown[:200], known, 1) or known
            remedy = f"Choose from: {short_list(choices)}." if choices else "Leave it out."
            raise DatasetError(f"The link's {key}", f"the episode has no {unknown[:80]!r}", remedy)
        return [name for name in known if name in asked] if texts else None

    def step(self, length: int, key: str = "step") -> int | None:
        if not (text := self.text(key)):
            return None
        if not re.fullmatch("[0-9]{1,9}", text) or int(text) >= length:
            raise DatasetError(
                f"The link's {key}", f"there is no step {text[:20]}", f"Choose one from 0 to {length - 1}."
            )
        return int(text)

    def steps(self, length: int) -> range:
        if not (text := self.text("range")):
            return range(length)
        ends = re.fullmatch("([0-9]{1,9})-([0-9]{1,9})", text)
        if not ends or not int(ends[1]) <= int(ends[2]) < length:
            cause = f"{text[:40]!r} does not fit steps 0 to {length - 1}"
            raise DatasetError("The link's range", cause, "Write it as first-last.")
        return range(int(ends[1]), int(ends[2]) + 1)

    @property
    def speed(self) -> float:
        return float(self.one_of("speed", SPEEDS, "1"))

    @property
    def shaping(self) -> list[str]:
        """It lists what is done to the values before they are drawn."""
        form = self.one_of("curves", ["values", "derivative", "integral"], "values")
        changes = [] if form == "values" else [form]
        return [*changes, "normalised"] if self.one_of("normalise", "01", "0") == "1" else changes

    def rate(self, stored: float | None, length: int) -> float:
        return stored or float(self.one_of("rate", RATES, "1" if length <= FEW_STEPS else str(DEFAULT_RATE)))
