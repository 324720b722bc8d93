"""Who may open what: the places that reading may reach, and whose credentials it may use."""

import os
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from ..errors import DatasetError

DEFAULT_PORTS = {"http": 80, "https": 443}
ASK = "Ask whoever runs it, or run episode-browser on your own machine."


class NotAllowedError(DatasetError):
    """The policy refuses a place. The message does not reveal whether the place exists."""

    def __init__(self, place: str, flag: str) -> None:
        super().__init__(place, f"this server is shared, and it was not started with {flag} for this place", ASK)


@dataclass(frozen=True)
class Root:
    """A folder that links call `root://name`."""

    name: str
    path: str
    link_targets: tuple[str, ...] = ()
    """Other folders into which its symbolic links may lead."""
    only_file: str | None = None
    """If this is set, the folder seems to hold only this file."""


@dataclass(frozen=True)
class Policy:
    restricted: bool = False
    """If set, only `roots`, `allowed` and the Hub may be read."""
    roots: tuple[Root, ...] = ()
    allowed: tuple[str, ...] = ()
    """Each rule is a host, a host and port, or an address with all that is under it."""
    hub_token: bool = True
    cloud_credentials: bool = True

    def allows_path(self, real_path: str) -> bool:
        places = (
            place
            for root in self.roots
            for place in (os.path.join(root.path, root.only_file or ""), *root.link_targets)
        )
        return not self.restricted or any(is_within(real_path, os.path.realpath(place)) for place in places)

    def allows_address(self, address: str) -> bool:
        return not self.restricted or any(_covers(rule, address) for rule in self.allowed)


def is_within(path: str, folder: str) -> bool:
    return os.path.join(os.path.normcase(path), "").startswith(os.path.join(os.path.normcase(folder), ""))


def origin_of(address: str) -> tuple[str, str, int | None]:
    """Returns the scheme, host and port. Raises ValueError if the address is malformed."""
    parts = urlsplit(address)
    return parts.scheme, parts.hostname or "", parts.port or DEFAULT_PORTS.get(parts.scheme)


def _covers(rule: str, address: str) -> bool:
    if "://" not in rule:
        return any(_covers(f"{scheme}://{rule}", address) for scheme in DEFAULT_PORTS)
    try:
        if origin_of(rule) != origin_of(address):
            return False
    except ValueError:
        return False
    folder, path = (unquote(urlsplit(text).path).replace("\\", "/").rstrip("/") + "/" for text in (rule, address))
    return path.startswith(folder) and "/../" not in path
