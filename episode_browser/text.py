"""Keeps a dataset's words from being read as markup."""

import re


def as_text(text: object) -> str:
    """Markdown that shows `text` as it is: names and messages come from datasets and links."""
    printable = str(text).encode(errors="replace").decode()
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(printable.splitlines()))
