"""What each kind of server has to offer. Every call is a single attempt, and nothing is cached here."""

from abc import ABC, abstractmethod
from collections.abc import Generator

from ...errors import RemoteError
from ..base import FileInfo
from ..policy import Policy
from .retries import Retrier

MOST_LISTED = 50_000

Listing = dict[str, FileInfo | bool]
"""A listing maps a folder's name to True, and a file's to its FileInfo if that is known, else to False."""


class RefusedError(RemoteError):
    """The server answered 401 or 403."""


class ChangedError(RemoteError):
    def __init__(self, file: str) -> None:
        super().__init__(file, "the file changed on the server while it was being read", "Reload to read it again.")


class RangeIgnoredError(Exception):
    """The server began to send the whole file."""


class Store(ABC):
    """One host, bucket or repository. Paths are from its top."""

    can_list = True
    revision: str | None = None
    """This is set if nothing in the store can ever change."""
    hides_missing_files = False
    """Whether 403 may also mean that there is no such file."""

    def __init__(self, base: str, policy: Policy, *, signed_in: bool = False) -> None:
        self.base, self.policy = base, policy
        self.scope = f"{base} {'signed in' if signed_in else 'anonymous'}"
        """The scope is part of each cache key, and keeps what was fetched with credentials from those without."""
        self.retrier = Retrier()
        self.remarks: dict[str, str] = {}

    def name(self, path: str) -> str:
        return f"{self.base}/{path}" if path else self.base

    def may_read(self, path: str) -> bool:
        return self.policy.allows_address(self.name(path))

    @abstractmethod
    def stat(self, path: str) -> FileInfo | None: ...

    def stat_together(self, paths: list[str]) -> dict[str, FileInfo | None]:
        """Returns those of the files that the server can describe in one request."""
        return {}

    @abstractmethod
    def list(self, path: str) -> Listing: ...

    @abstractmethod
    def read(self, path: str, info: FileInfo, span: range) -> Generator[bytes, None, None]:
        """Yields the bytes of `span` as they arrive. Raises ChangedError rather than yield any of another version."""

    def too_many_files(self, path: str) -> RemoteError:
        cause = f"the folder holds more than {MOST_LISTED:,} entries"
        return RemoteError(self.name(path), cause, "Open one dataset's own folder.")
