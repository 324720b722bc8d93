"""The things that a dimension of an action or a state can be, and how a layout spells them."""

import re
from typing import Literal, get_args

Kind = Literal["position", "change per step", "velocity", "force", "gripper", "finger", "unknown"]
ClosedSide = Literal["low", "high"]

KINDS: tuple[Kind, ...] = get_args(Kind)
CLOSING_KINDS: tuple[Kind, ...] = ("gripper", "finger")
"""These have a side on which they are closed. So has a change per step, if it is a gripper's."""


def spell_meaning(kind: Kind, closed: ClosedSide | None) -> str:
    return f"{kind}, closed {closed}" if closed else kind


MEANINGS: dict[str, tuple[Kind, ClosedSide | None]] = {
    spell_meaning(kind, closed): (kind, closed)
    for kind in KINDS
    for closed in ((None, *get_args(ClosedSide)) if kind in (*CLOSING_KINDS, "change per step") else (None,))
}
"""It has every meaning that a layout can give, by its spelling."""


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())


_SPELLINGS = {_letters(text): text for text in MEANINGS} | {"delta": "change per step"}


def standard_spelling(typed: str) -> str | None:
    """Returns the key of MEANINGS that was meant, whatever the case and punctuation, or None if there is none."""
    return _SPELLINGS.get(_letters(typed))
