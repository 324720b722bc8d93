"""Keeps a dataset's words from being read as markup."""

import re

PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds addresses, emoji names and arrows after it has undone the escapes. An empty span splits them.
WITHIN_A_PATTERN = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE)
EMPTY_SPAN = ":gray[]"


def as_text(text: object) -> str:
    """Returns Markdown that shows `text` as it is, since names and messages come from datasets and links."""
    line = " ".join(str(text).encode(errors="replace").decode().splitlines())
    # A line that starts with spaces would be a block of code.
    return EMPTY_SPAN.join(PUNCTUATION.sub(r"\\\g<0>", piece) for piece in WITHIN_A_PATTERN.split(line.lstrip()))
