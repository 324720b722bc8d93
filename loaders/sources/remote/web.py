"""Files on any web server. Its folders cannot be listed."""

import re
import secrets
import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from urllib.parse import quote, urljoin

import httpx2
from cachetools import TTLCache

from ...errors import RemoteError
from ..base import FileInfo
from ..policy import Policy
from .http import Http, status_of, whole
from .retries import TransientError
from .store import ChangedError, Listing, RangeIgnoredError, RefusedError, Store

EXPIRED = (400, 401, 403, 404, 410, 416)
REDIRECT_KEPT_S = 600
THIS_RUN = secrets.token_hex(8)


class WebStore(Store):
    can_list = False
    hides_missing_files = True
    signs_for = "GET"
    """The method whose redirect gives an address for downloading."""

    def __init__(
        self, base: str, policy: Policy, homes: Sequence[str], credentials: Mapping[str, str] | None = None
    ) -> None:
        """Files are requested from the first of `homes`. All of them are trusted with the `credentials`."""
        super().__init__(base, policy, signed_in=bool(credentials))
        self._home = homes[0]
        self._http = Http(homes, self._may_reach, credentials or {})
        self._redirects: TTLCache[str, str] = TTLCache(2048, REDIRECT_KEPT_S)
        self._redirects_away = False
        self._lock = threading.Lock()

    def _may_reach(self, url: str) -> bool:
        return self.policy.allows_address(url)

    def _url(self, path: str) -> str:
        return f"{self._home}/{quote(path)}"

    def name(self, path: str) -> str:
        # Escaped just enough that the name, pasted again, leads to the same file.
        escaped = re.sub(r"[%?#]", lambda match: quote(match[0]), path)
        return super().name(escaped if self.base.startswith("http") else path)

    def list(self, path: str) -> Listing:
        return {}

    def stat(self, path: str) -> FileInfo | None:
        # Some servers refuse HEAD, or leave the size out of its answer.
        for method, headers in ("HEAD", {}), ("GET", {"Range": "bytes=0-0"}):
            with self._http.request(self.name(path), method, self._url(path), headers) as response:
                if response.status_code in (404, 410) or (response.is_success and _is_page(response, path)):
                    return None
                if (response.is_success or response.status_code == 416) and (size := _size(response)) is not None:
                    return FileInfo(size, self._version(response.headers))
                # Only an address that was signed for GET refuses HEAD and yet gives the file.
                is_refused = response.status_code == 401 or (response.status_code == 403 and not response.url.query)
                if method == "GET" or is_refused:
                    break
        if response.is_success:
            remedy = "Serve the folder with a static file server, such as nginx."
            raise RemoteError(self.name(path), "the server does not say how large the file is", remedy)
        raise self._refusal(path, response)

    def _version(self, headers: httpx2.Headers) -> str:
        if stamp := headers.get("etag", "").removeprefix("W/") or headers.get("last-modified"):
            return str(stamp)
        self.remarks["version"] = (
            "The server sends no ETag or Last-Modified, so nothing is reused after a restart, and a file that is "
            "replaced by one of the same size goes unnoticed."
        )
        return THIS_RUN

    def _is_same(self, info: FileInfo, response: httpx2.Response) -> bool:
        return _size(response) in (info.size, None) and self._version(response.headers) == info.version

    def read(self, path: str, info: FileInfo, span: range) -> Generator[bytes, None, None]:
        with self._get(path, span, is_whole=len(span) == info.size) as response:
            if response.status_code in (404, 410, 416):
                raise ChangedError(self.name(path))
            if response.status_code not in (200, 206):
                raise self._refusal(path, response)
            if _is_page(response, path):
                raise TransientError("the server sent a web page, such as a login, in place of the file")
            if response.headers.get("content-encoding", "identity") != "identity":
                cause = "the server compresses the file, so a part of it cannot be read"
                raise RemoteError(self.name(path), cause, "Serve it as it is stored, or download the dataset.")
            if not self._is_same(info, response):
                raise ChangedError(self.name(path))
            if response.status_code == 200 and len(span) < info.size:
                raise RangeIgnoredError
            start = re.match(r"bytes ([0-9]+)-", response.headers.get("content-range", ""))
            if response.status_code == 206 and (start is None or int(start[1]) != span.start):
                raise TransientError("the server sent another part of the file than was asked for")
            yield from response.iter_raw()

    @contextmanager
    def _get(self, path: str, span: range, *, is_whole: bool) -> Iterator[httpx2.Response]:
        """Goes straight to where the file is redirected, until that address expires.

        An address that was signed for a ranged request may hold for that range alone, so none such is kept.
        """
        name, own, headers = self.name(path), self._url(path), {"Range": f"bytes={span.start}-{span.stop - 1}"}
        with self._lock:
            known = self._redirects.get(path)
        url = known or (self._find_redirect(path) if self._redirects_away and not is_whole else own)
        if url != own:
            with self._http.request(name, "GET", url, headers) as response:
                if response.status_code not in EXPIRED:
                    yield response
                    return
            # One that fails when it is new will never serve, so the file's own address is used for a while.
            self._note_redirect(path, None if known else own)
        with self._http.request(name, "GET", own, headers) as response:
            if not self._http.is_home(response.url):
                self._redirects_away = True
                if response.status_code in (400, 403, 410):
                    raise TransientError(
                        f"{response.url.host} refused the address it was given ({status_of(response)})"
                    )
            yield response

    def _find_redirect(self, path: str) -> str:
        """Returns where a request without a range is sent, if that is another host, else the file's own address."""
        with self._http.request(self.name(path), self.signs_for, self._url(path), stay_home=True) as response:
            url = urljoin(str(response.url), response.headers["location"]) if response.has_redirect_location else None
        self._note_redirect(path, url or self._url(path))
        return url or self._url(path)

    def _note_redirect(self, path: str, url: str | None) -> None:
        with self._lock:
            self._redirects.pop(path, None)
            if url:
                self._redirects[path] = url

    def _refusal(self, path: str, response: httpx2.Response) -> RemoteError:
        if response.status_code == 402:
            cause = f"the server wants payment for this ({status_of(response)})"
            return RemoteError(self.name(path), cause, "Ask whoever hosts the dataset; a quota may be used up.")
        if response.status_code in (401, 403):
            remedy = "Check the address. A folder that needs a login has to be mounted or downloaded."
            return RefusedError(self.name(path), f"the server refuses access ({status_of(response)})", remedy)
        return RemoteError(self.name(path), f"the server answered {status_of(response)}", "Check the address.")


def _size(response: httpx2.Response) -> int | None:
    if response.status_code in (206, 416):
        return whole(response.headers.get("content-range", "").rpartition("/")[2])
    return whole(response.headers.get("content-length"))


def _is_page(response: httpx2.Response, path: str) -> bool:
    """Returns whether a web page came in place of the file: a folder's index, a login, or a site's fallback."""
    is_html = response.headers.get("content-type", "").startswith("text/html")
    return is_html and not path.endswith((".html", ".htm"))
