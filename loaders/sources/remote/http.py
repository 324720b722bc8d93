"""HTTP with redirects followed by hand, so that each hop is checked and credentials stay with their own host."""

import json
import os
import re
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from urllib.parse import urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2
from socksio import SOCKSError

from ...errors import RemoteError, error_summary
from ...limits import MB
from ..policy import ASK, origin_of
from .retries import RETRY_SETTINGS, TransientError

MOST_REDIRECTS = 8
MOST_JSON_BYTES = 32 * MB
DRAINED_BYTES = 16_384  # reading a short answer to its end keeps the connection
TRANSIENT_STATUSES = (408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524)
PROXY_VARIABLES = ("ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_CREATING = threading.Lock()


@cache
def _client() -> httpx2.Client:
    return httpx2.Client(
        headers={"User-Agent": "episode-browser", "Accept-Encoding": "identity"},
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=48, keepalive_expiry=30),
    )


def _client_for(name: str) -> httpx2.Client:
    """The library's own words for a proxy setting may quote its password."""
    try:
        with _CREATING:
            return _client()
    except OSError as error:
        variable = "SSL_CERT_FILE" if os.environ.get("SSL_CERT_FILE") else "SSL_CERT_DIR"
        cause = f"the certificates that {variable} names cannot be read ({error_summary(error)})"
        raise RemoteError(name, cause, f"Point {variable} at certificates in PEM form, or unset it.") from None
    except (ImportError, ValueError, httpx2.InvalidURL):
        variables = " or ".join(variable for variable in os.environ if variable.upper() in PROXY_VARIABLES)
        cause = f"the proxy in {variables or 'the settings of the system'} cannot be used"
        raise RemoteError(name, cause, "Write it as http://host:port or socks5://host:port, or unset it.") from None


class Http:
    def __init__(self, homes: Sequence[str], may_reach: Callable[[str], bool], credentials: Mapping[str, str]) -> None:
        """`credentials` are headers for the origins of `homes` alone. Requests start at the first."""
        self._home, self._may_reach, self._credentials = origin_of(homes[0]), may_reach, credentials
        self._homes = set(map(origin_of, homes))
        if self._home[0::2] == ("http", 80):  # a redirect to https on the same host
            self._homes.add(("https", self._home[1], 443))

    def is_home(self, url: object) -> bool:
        return origin_of(str(url)) in self._homes

    @contextmanager
    def request(
        self,
        name: str,
        method: str,
        url: str,
        headers: Mapping[str, str] | None = None,
        form: Mapping[str, Any] | None = None,
        *,
        stay_home: bool = False,
    ) -> Iterator[httpx2.Response]:
        """Yields the final response, unread. With `stay_home`, a redirect to another host is final."""
        client = _client_for(name)
        timeout = httpx2.Timeout(RETRY_SETTINGS.silence_s, connect=RETRY_SETTINGS.connect_s)
        host = "the server"
        try:
            for _ in range(MOST_REDIRECTS + 1):
                host = self._checked_host(name, url)
                sent = {**(headers or {}), **(self._credentials if self.is_home(url) else {})}
                with client.stream(method, url, headers=sent, data=form, timeout=timeout) as response:
                    following = urljoin(url, response.headers.get("location", "")) if response.is_redirect else None
                    if following is None or (stay_home and not self.is_home(following)):
                        _raise_if_transient(host, response)
                        yield response
                        _drain(response)
                        return
                    _drain(response)
                url = following
        # The library's own words may quote a signed address or a header, so they are not passed on.
        except httpx2.TimeoutException:
            raise TransientError(f"{host} did not answer in time", is_silence=True) from None
        except (httpx2.ConnectError, httpx2.ProxyError) as error:
            if _is_about_a_certificate(error):
                remedy = "If you trust its issuer, name that issuer's certificate in SSL_CERT_FILE."
                cause = f"the certificate of {host} is not trusted ({error_summary(error)})"
                raise RemoteError(name, cause, remedy) from None
            through = " through the proxy" if isinstance(error, httpx2.ProxyError) or _has_proxy(url) else ""
            raise TransientError(f"{host} cannot be reached{through}", is_silence=True) from None
        except SOCKSError:
            raise TransientError(
                f"the proxy on the way to {host} does not answer as SOCKS 5", is_silence=True
            ) from None
        except (httpx2.NetworkError, httpx2.RemoteProtocolError, httpx2.DecodingError):
            raise TransientError(f"the connection to {host} was dropped") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):
            raise RemoteError(name, "the address, or one that it redirects to, is malformed", "Check it.") from None
        raise RemoteError(name, f"{host} redirects in a circle", "Check the address.")

    def _checked_host(self, name: str, url: str) -> str:
        parts = urlsplit(url)
        host = parts.netloc.rpartition("@")[2]
        if parts.scheme not in ("https", "http") or (parts.scheme, self._home[0]) == ("http", "https"):
            cause = f"the server redirects from {self._home[0]} to {parts.scheme}, which is not followed"
            raise RemoteError(name, cause, "Open the other address yourself, if you trust it.")
        if not self._may_reach(url):
            raise RemoteError(name, f"it leads to {host}, for which this shared server has no --allow", ASK)
        return host


def _is_about_a_certificate(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def _has_proxy(url: str) -> bool:
    parts = urlsplit(url)
    return bool({parts.scheme, "all"} & set(getproxies())) and not proxy_bypass(parts.hostname or "")


def _drain(response: httpx2.Response) -> None:
    length = whole(response.headers.get("content-length"))
    if response.request.method == "HEAD" or (length is not None and length <= DRAINED_BYTES):
        with suppress(httpx2.HTTPError, httpx2.StreamError):
            response.read()


def _raise_if_transient(host: str, response: httpx2.Response) -> None:
    if response.status_code in TRANSIENT_STATUSES:
        _drain(response)
        did = "is limiting requests" if response.status_code == 429 else "is failing"
        raise TransientError(f"{host} {did} ({status_of(response)})", wait_s=_asked_wait(response.headers))


def _asked_wait(headers: httpx2.Headers) -> float | None:
    if used_up := re.search(r"\br\s*=\s*0\s*;\s*t\s*=\s*([0-9]{1,9})", headers.get("ratelimit", "")):
        return int(used_up[1]) + 1  # the Hub's way to say it, in seconds that are rounded down
    text = headers.get("retry-after", "")
    if (seconds := whole(text)) is not None:
        return seconds
    with suppress(ValueError):
        return max(parsedate_to_datetime(text).timestamp() - time.time(), 0)
    return None


def whole(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"\s*[0-9]{1,18}\s*", text) else None


def status_of(response: httpx2.Response) -> str:
    return f"{response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}".strip()


def start_of_body(response: httpx2.Response) -> str:
    """Returns the start of an error's body, which explains the error."""
    with suppress(httpx2.HTTPError, httpx2.StreamError):
        return next(response.iter_text(DRAINED_BYTES), "")
    return ""


def json_of(response: httpx2.Response) -> Any:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MOST_JSON_BYTES:
            break
    try:
        return json.loads(body)
    except (RecursionError, ValueError):
        raise TransientError(f"{response.url.host} answered with something other than JSON") from None
