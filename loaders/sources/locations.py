"""Turns a location, as people type or paste it, into a source."""

import difflib
import os
import re
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ..errors import DatasetError
from .base import Source
from .folder import Folder

QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}


def locate(typed: str | os.PathLike[str]) -> tuple[Source, str | None]:
    """The folder that `typed` means, and the name of the file in it if `typed` is a file."""
    text = os.fspath(typed)
    if not text.strip():
        raise DatasetError("(empty)", "no location was given", "Give the path of a dataset's folder.")
    readings = _readings(text)
    for path in readings:
        if os.path.isdir(path):
            return Folder(path), None
        if os.path.lexists(path):
            folder, name = os.path.split(os.path.abspath(path))
            return Folder(folder), name
    if re.match(r"[a-zA-Z][\w+.-]+://", readings[1]):
        remedy = "Download the dataset and open its folder."
        raise DatasetError(readings[1], "only folders on this machine can be opened", remedy)
    raise _missing(os.path.abspath(readings[1]))


def _readings(text: str) -> list[str]:
    """The literal text comes first, since quotes, `$` and spaces are all legal in a folder's name."""
    bare = text.strip()
    if len(bare) > 1 and QUOTES.get(bare[0]) == bare[-1]:
        bare = bare[1:-1]
    if bare.lower().startswith("file:"):
        bare = _path_of_file_url(bare)
    bare = os.path.expanduser(bare.replace("\0", ""))
    dragged_from_terminal = re.sub(r"\\(.)", r"\1", bare)
    return [text, bare, bare.rstrip("/"), dragged_from_terminal, re.sub(r"^\$(HOME\b|\{HOME\})", _home, bare)]


def _home(_: re.Match[str]) -> str:
    return os.path.expanduser("~")


def _path_of_file_url(url: str) -> str:
    try:
        parts = urlsplit(url.replace("#", "%23").replace("?", "%3F"))
    except ValueError:
        return url
    if parts.netloc == "~":
        return "~" + url2pathname(parts.path)
    return url2pathname(parts.path) if parts.netloc in ("", "localhost") else url


def _missing(path: str) -> DatasetError:
    folder, name = os.path.split(path)
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder, name = os.path.split(folder)
    similar = difflib.get_close_matches(name, [entry.name for entry in Folder(folder).entries()], n=1, cutoff=0.7)
    if similar:
        remedy = f"Did you mean {os.path.join(folder, similar[0])}?"
    else:
        remedy = f"Check the path: {folder} exists, but holds no {name!r}."
    return DatasetError(path, "there is no such folder or file", remedy)
