"""Caches a store's metadata: briefly as a rule, for good at a commit, and while the store cannot be reached."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple
from typing import Any, NamedTuple

from ..activity import side_by_side
from ..base import FileInfo
from ..memory_cache import ByteCache
from .disk import disk_cache
from .retries import NoAnswerError
from .store import Listing, RefusedError, Store

FRESH_S = 5
WORTH_ONE_REQUEST = 3  # files


class Fact(NamedTuple):
    learnt_at: float
    value: Any
    json_bytes: int


_FACTS: ByteCache[Fact] = ByteCache("listings of remote files", lambda fact: 400 + 6 * fact.json_bytes)


def cache_key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


class Catalogue:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._trusted_from = 0.0

    def distrust(self) -> None:
        """Expires the recent answers, since one file has changed and others may have."""
        self._trusted_from = time.monotonic()

    def fact(self, kind: str, path: str, ask: Callable[[], Any], *, lasting: bool = False, anew: bool = False) -> Any:
        lasting = lasting or self.store.revision is not None
        if (known := self._known(kind, path, lasting=lasting)) and (lasting or not anew):
            return known.value
        stored = None if lasting else self._stored(kind, path)
        try:
            value = self.store.retrier.run(self.store.name(path if kind != "revision" else ""), ask, once=bool(stored))
        except NoAnswerError as error:
            if not stored:
                raise
            self.store.remarks["offline"] = f"Shown from the cache, which may be out of date: {error.cause}."
            return _FACTS.put(self._key(kind, path), stored).value
        self.store.remarks.pop("offline", None)
        return self._learn(kind, path, value, stored)

    def note(self, kind: str, path: str, value: Any) -> None:
        self._learn(kind, path, value, self._stored(kind, path))

    def stat(self, path: str, *, anew: bool = False) -> FileInfo | None:
        if not anew or self.store.revision:
            listed = self._listed(path)
            if listed is None or isinstance(listed, FileInfo):
                return listed
        found = self.fact("file", path, lambda: self._ask_about(path), anew=anew)
        return FileInfo(*found) if isinstance(found, list | tuple) else None

    def refusal(self, path: str) -> dict[str, str] | None:
        """Returns the cause and remedy of a 403 that was taken for a missing file."""
        known = _FACTS.get(self._key("file", path))
        return known.value if known and isinstance(known.value, dict) else None

    def _ask_about(self, path: str) -> object:
        try:
            info = self.store.stat(path)
        except RefusedError as error:
            if not self.store.hides_missing_files:
                raise
            return {"cause": error.cause, "remedy": error.remedy}
        return info and astuple(info)

    def listing(self, path: str) -> Listing:
        if path and self._listed(path, folder=True) is None:
            return {}

        def ask() -> dict[str, Any]:
            found = self.store.list(path).items()
            return {name: astuple(kind) if isinstance(kind, FileInfo) else kind for name, kind in found}

        return {name: _as_listed(kind) for name, kind in self.fact("folder", path, ask).items()}

    def look_up(self, paths: Sequence[str]) -> None:
        """Caches the metadata of these files, in as few round trips as the server allows."""
        if len(unknown := self._unknown(paths)) >= WORTH_ONE_REQUEST:
            store = self.store
            if store.revision:
                for path, info in store.retrier.run(store.base, lambda: store.stat_together(unknown)).items():
                    self.note("file", path, info and astuple(info))
            elif store.can_list:
                counts = Counter(path.rpartition("/")[0] for path in unknown)
                side_by_side(self.listing, [folder for folder, count in counts.items() if count >= WORTH_ONE_REQUEST])
        side_by_side(self.stat, self._unknown(paths))

    def _unknown(self, paths: Sequence[str]) -> list[str]:
        unlisted = (path for path in dict.fromkeys(paths) if self._listed(path) is False)
        return [path for path in unlisted if not self._known("file", path)]

    def _listed(self, path: str, *, folder: bool = False) -> FileInfo | bool | None:
        """Answers from the listings at hand: None if the file is surely absent, False if the server must be asked."""
        parts = path.split("/")
        for depth in range(len(parts) - 1, -1, -1):
            if known := self._known("folder", "/".join(parts[:depth])):
                kind = _as_listed(known.value.get(parts[depth]))
                if folder or depth < len(parts) - 1:
                    return False if kind is True else None
                return None if kind is True else kind
        return False

    def _key(self, kind: str, path: str) -> str:
        return cache_key(self.store.scope, self.store.revision, kind, path)

    def _known(self, kind: str, path: str, *, lasting: bool = False) -> Fact | None:
        known = _FACTS.get(self._key(kind, path))
        if not lasting and self.store.revision is None:
            return known if known and known.learnt_at > max(time.monotonic() - FRESH_S, self._trusted_from) else None
        if known is None and (stored := self._stored(kind, path)):
            return _FACTS.put(self._key(kind, path), stored)
        return known

    def _stored(self, kind: str, path: str) -> Fact | None:
        text = b""
        while piece := disk_cache().at(self._key(kind, path), len(text)):
            text += piece[1]
        try:
            return Fact(time.monotonic(), json.loads(text)["is"], len(text))
        except ValueError:  # never stored, or partly evicted
            return None

    def _learn(self, kind: str, path: str, value: Any, stored: Fact | None) -> Any:
        text = json.dumps({"is": value}).encode()
        value = json.loads(text)["is"]
        if stored is None or stored.value != value:
            disk_cache().put(self._key(kind, path), self.store.base, 0, text, replace=True)
        return _FACTS.put(self._key(kind, path), Fact(time.monotonic(), value, len(text))).value


def _as_listed(kind: Any) -> Any:
    return FileInfo(*kind) if isinstance(kind, list) else kind
