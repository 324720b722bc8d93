"""Finds the store and the folder that a remote address means."""

import threading
from collections.abc import Callable, Hashable

from cachetools import LRUCache

from ..addresses import RemoteAddress
from ..base import Source
from ..policy import NotAllowedError, Policy
from . import buckets, google
from .store import Store
from .tree import Connection, RemoteTree
from .web import WebStore

_CONNECTIONS: LRUCache[Hashable, Connection] = LRUCache(64)
_LOCK = threading.Lock()


def locate_remote(address: RemoteAddress, policy: Policy) -> tuple[Source, str | None]:
    if address.scheme != "hf" and not policy.allows_address(address.url):
        raise NotAllowedError(address.url, "an --allow")
    connection = _hub(address, policy) if address.scheme == "hf" else _other(address, policy)
    folder, _, name = address.path.rpartition("/")
    above = RemoteTree(connection, folder, address.path)
    # The files that can be opened all have a suffix, so most folders cost no request here.
    if "." in name and not name.replace(".", "").isdigit() and above.exists(name):
        return above, name
    return RemoteTree(connection, address.path), None


def _connect(key: tuple[Hashable, ...], make: Callable[[], Store]) -> Connection:
    with _LOCK:
        if key not in _CONNECTIONS:
            _CONNECTIONS[key] = Connection(make())
        return _CONNECTIONS[key]


def _hub(address: RemoteAddress, policy: Policy) -> Connection:
    from . import hub  # huggingface_hub is slow to import

    login, revision = hub.credentials(policy), address.revision or "main"
    key = hub.constants.ENDPOINT, address.place, policy, tuple(login.values())  # type: ignore[attr-defined]
    resolver = _connect(key, lambda: hub.HubStore(address.place, None, policy, login))
    store = resolver.store
    assert isinstance(store, hub.HubStore)
    is_commit = bool(hub.COMMIT.fullmatch(revision))
    commit = resolver.catalogue.fact("revision", revision, lambda: store.resolve(revision), lasting=is_commit)
    if not is_commit:  # so that a link to the commit opens offline too
        resolver.catalogue.note("revision", commit, commit)
    connection = _connect((*key, commit), lambda: hub.HubStore(address.place, commit, policy, login))
    connection.store.remarks.pop("offline", None)
    if not is_commit:
        connection.store.remarks |= store.remarks
    return connection


def _other(address: RemoteAddress, policy: Policy) -> Connection:
    scheme, place = address.scheme, address.place
    key = scheme, place, policy
    if scheme in ("http", "https"):
        origin = f"{scheme}://{place}"
        return _connect(key, lambda: WebStore(origin, policy, [origin]))
    if scheme == "gs":
        public = _connect((*key, google.endpoint()), lambda: google.PublicBucket(place, policy))
        if _is_listable(public, address.path) or not (policy.cloud_credentials and buckets.has_driver("gs")):
            return public
    private = _connect((*key, "driver", buckets.server_of(scheme)), lambda: buckets.Bucket(scheme, place, policy))
    _is_listable(private, address.path)
    return private


def _is_listable(connection: Connection, path: str) -> bool:
    store = connection.store
    assert isinstance(store, google.PublicBucket | buckets.Bucket)
    store.can_list = bool(connection.catalogue.fact("listable", path, lambda: store.is_listable(path)))
    return store.can_list
