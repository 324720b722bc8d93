"""Turns a location, as people type or paste it, into a source."""

import difflib
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from ..errors import DatasetError, RemoteError, short_list
from .addresses import RemoteAddress, hub_name, parse_remote
from .base import Source
from .folder import Folder
from .policy import NotAllowedError, Policy, is_within
from .rooted import ROOT_SCHEME, RootedFolder

HOME = re.compile(r"^\$(HOME\b|\{HOME\})")
QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}


@dataclass(frozen=True)
class Located:
    folder: Source
    file: str | None = None
    """The name of the file in the folder, if that is what was given."""
    subset: str | None = None
    split: str | None = None
    """`subset` and `split` are those that a pasted page was showing."""


def locate(typed: str | os.PathLike[str], revision: str | None, policy: Policy) -> Located:
    text = os.fspath(typed)
    if not text.strip():
        raise DatasetError("(empty)", "no location was given", "Give a dataset's folder or address.")
    readings = _readings(text)
    bare = readings[1]
    if bare.startswith(ROOT_SCHEME):
        in_root = _in_root(bare, policy)
        _refuse_revision(in_root.folder.location, revision)
        return in_root
    if remote := parse_remote(bare):
        return _remote(remote, revision, policy)
    for path in readings:
        if found := _on_this_machine(path, policy):
            _refuse_revision(found.folder.location, revision)
            return found
    # Named as it was typed, since `~` would come back as the server's home folder.
    missing = NotAllowedError(text.strip(), "a --root") if policy.restricted else _missing(os.path.abspath(bare))
    if isinstance(typed, os.PathLike) or not (remote := hub_name(bare)):
        raise missing
    try:
        return _remote(remote, revision, policy)
    except RemoteError as error:
        if policy.restricted:
            raise
        nearby = missing.remedy if os.path.isdir(bare.partition("/")[0]) else "No folder has that name either."
        raise RemoteError(error.file, error.cause, f"{error.remedy} {nearby}") from error


def linked_moment(typed: str) -> tuple[int | None, float | None]:
    """Returns the episode, and the seconds into it, that a pasted link or an episode file's name points to."""
    bare = _readings(typed)[1]
    with suppress(DatasetError):
        if (remote := parse_remote(bare)) and remote.episode is not None:
            return remote.episode, remote.seconds
    own_file = re.search(r"episode_([0-9]{1,18})\.(parquet|mp4|hdf5|h5|hdf)($|\?)", bare)
    return own_file and int(own_file[1]), None


def _remote(address: RemoteAddress, revision: str | None, policy: Policy) -> Located:
    from .remote.connecting import locate_remote  # the HTTP client is slow to import

    if address.scheme != "hf":
        _refuse_revision(address.url, revision)
    if revision is not None and address.revision not in (None, revision):
        cause = f"the address names the revision {address.revision!r}, but {revision!r} was asked for"
        raise DatasetError(f"hf://datasets/{address.place}", cause, "Leave one of them out.")
    folder, file = locate_remote(replace(address, revision=revision or address.revision), policy)
    return Located(folder, file, address.subset, address.split)


def _refuse_revision(location: str, revision: str | None) -> None:
    if revision is not None:
        raise DatasetError(location, f"a folder has no revision {revision!r}", "Leave the revision out.")


def _on_this_machine(path: str, policy: Policy) -> Located | None:
    if "\0" in path or (policy.restricted and not os.path.isabs(path)):
        return None
    path = os.path.abspath(path)
    for root in sorted(policy.roots, key=lambda root: len(root.path)):
        if is_within(path, os.path.join(root.path, root.only_file or "").rstrip(os.sep) or os.sep):
            inner = os.path.relpath(path, root.path).replace(os.sep, "/")
            return _file_or_folder(RootedFolder(root, "" if inner == "." else inner, policy))
    return None if policy.restricted else _file_or_folder(Folder(path))


def _in_root(location: str, policy: Policy) -> Located:
    name, *inner = location.removeprefix(ROOT_SCHEME).split("/")
    root = {root.name: root for root in policy.roots}.get(name)
    if root is None:
        known = short_list([ROOT_SCHEME + root.name for root in policy.roots])
        remedy = f"Choose from: {known}." if known else "Open the link on the server that made it."
        raise DatasetError(location, f"there is no root named {name!r} here", remedy)
    if found := _file_or_folder(RootedFolder(root, "/".join(part for part in inner if part not in ("", ".")), policy)):
        return found
    raise DatasetError(location, "there is no such folder or file", f"Open {ROOT_SCHEME}{name} to see what there is.")


def _file_or_folder(place: Folder) -> Located | None:
    if os.path.isdir(place.on_disk()):
        return Located(place)
    above = place.parent()
    return Located(above, os.path.basename(place.path)) if above and os.path.lexists(place.path) else None


def _readings(text: str) -> list[str]:
    """The literal text comes first, since quotes, `$` and spaces are all legal in a folder's name."""
    bare = text.strip()
    if len(bare) > 1 and QUOTES.get(bare[0]) == bare[-1]:
        bare = bare[1:-1]
    if bare.lower().startswith("file:"):
        bare = _path_of_file_url(bare)
    bare = os.path.expanduser(bare.replace("\0", ""))
    dragged_from_terminal = re.sub(r"\\(.)", r"\1", bare)
    return [text, bare, bare.rstrip("/"), dragged_from_terminal, HOME.sub(lambda _: os.path.expanduser("~"), bare)]


def _path_of_file_url(url: str) -> str:
    from urllib.request import url2pathname  # slow to import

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
