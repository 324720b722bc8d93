"""A dataset repository on the Hugging Face Hub, at one commit.

huggingface_hub supplies the endpoint, the token and the offline switch. The requests are made here, because its own
have no time limit and follow redirects to any host.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

import httpx2
from huggingface_hub import constants, get_token

from ...errors import RemoteError, error_summary, malformed_as_error
from ..base import FileInfo
from ..policy import Policy
from .http import json_of, status_of, whole
from .retries import NoAnswerError
from .store import MOST_LISTED, Listing, RefusedError
from .web import WebStore

COMMIT = re.compile(r"[0-9a-f]{40}")
HUB_ORIGINS = ("https://huggingface.co", "https://hf.co")
STORAGE_DOMAINS = (".hf.co", ".huggingface.co")


def credentials(policy: Policy) -> dict[str, str]:
    token = get_token() if policy.hub_token and not constants.HF_HUB_DISABLE_IMPLICIT_TOKEN else None
    if token and not (token.isascii() and token.isprintable()):
        raise RemoteError("HF_TOKEN", "the token holds characters that no token has", "Copy it again.")
    return {"Authorization": f"Bearer {token}"} if token else {}


class HubStore(WebStore):
    can_list = True
    hides_missing_files = False
    signs_for = "HEAD"

    def __init__(self, repository: str, commit: str | None, policy: Policy, login: Mapping[str, str]) -> None:
        """Without a commit, the store can only resolve a revision."""
        # A mirror may send its callers on to the Hub itself.
        super().__init__(f"hf://datasets/{repository}", policy, [constants.ENDPOINT, *HUB_ORIGINS], login)
        self.revision, self.scope = commit, f"{self.scope} {self._home}"
        self._repository, self._has_token = repository, bool(login)
        self._api = f"{self._home}/api/datasets/{repository}"
        self._redirects_away = True

    def may_read(self, path: str) -> bool:
        return True

    def _may_reach(self, url: str) -> bool:
        if constants.is_offline_mode():
            cause = "HF_HUB_OFFLINE is set"
            raise NoAnswerError(self.base, cause, "Unset it to fetch this, which is not in the cache.")
        is_storage = url.startswith("https://") and (urlsplit(url).hostname or "").endswith(STORAGE_DOMAINS)
        return self._http.is_home(url) or is_storage or super()._may_reach(url)

    def _url(self, path: str) -> str:
        return f"{self._home}/datasets/{self._repository}/resolve/{self.revision}/{quote(path)}"

    def resolve(self, revision: str) -> str:
        """Returns the commit of a branch, tag or abbreviated commit."""
        url = f"{self._api}/revision/{quote(revision, safe='')}?expand=sha"  # or the answer names every file
        with self._http.request(self.base, "GET", url) as response:
            if response.headers.get("x-error-code") == "RevisionNotFound":
                remedy = "Leave it out for the main branch; a commit is lost when a repository's history is rewritten."
                raise RemoteError(self.base, f"there is no revision {revision!r}", remedy)
            with self._answer("", response) as found:
                if not COMMIT.fullmatch(found["sha"]):
                    raise ValueError("no commit")
                return str(found["sha"])

    def stat(self, path: str) -> FileInfo | None:
        with self._http.request(self.name(path), "HEAD", self._url(path), stay_home=True) as response:
            headers = response.headers
            if headers.get("x-error-code") == "EntryNotFound":
                return None
            if response.is_error:
                raise self._refusal(path, response)
        if response.is_redirect and "x-linked-size" in headers:  # else it is a mirror that has moved
            self._note_redirect(path, urljoin(str(response.url), headers["location"]))
        size = whole(headers.get("x-linked-size") or (None if response.is_redirect else headers.get("content-length")))
        content = (headers.get("x-linked-etag") or headers.get("etag", "")).removeprefix("W/").strip('"')
        if size is None or not content:  # mirrors leave these out
            return self.stat_together([path])[path]
        return FileInfo(size, content)

    def stat_together(self, paths: list[str]) -> dict[str, FileInfo | None]:
        url = f"{self._api}/paths-info/{self.revision}"
        with (
            self._http.request(self.base, "POST", url, form={"paths": paths}) as response,
            self._answer("", response) as items,
        ):
            found = {item["path"]: _file_info(item) for item in items if item["type"] == "file"}
        return {path: found.get(path) for path in paths}

    def list(self, path: str) -> Listing:
        url: str | None = f"{self._api}/tree/{self.revision}/{quote(path, safe='')}".rstrip("/")
        listing: Listing = {}
        while url:
            before = len(listing)
            with self._http.request(self.name(path), "GET", url) as response:
                if response.headers.get("x-error-code") == "EntryNotFound":
                    return {}
                with self._answer(path, response) as items:
                    for item in items:
                        listing[item["path"].rpartition("/")[2]] = item["type"] != "file" or _file_info(item)
            if len(listing) > MOST_LISTED:
                raise self.too_many_files(path)
            url = response.links.get("next", {}).get("url") if len(listing) > before else None
        return listing

    @contextmanager
    def _answer(self, path: str, response: httpx2.Response) -> Iterator[Any]:
        if not response.is_success:
            raise self._refusal(path, response)
        with malformed_as_error(self.name(path), "the Hub's answer", RemoteError, "Check HF_ENDPOINT."):
            yield json_of(response)

    def _is_same(self, info: FileInfo, response: httpx2.Response) -> bool:
        """A commit cannot change, and the storage hosts have ETags of their own."""
        total = response.headers.get("content-range", "").rpartition("/")[2] or response.headers.get("content-length")
        return whole(total) in (info.size, None)

    def _refusal(self, path: str, response: httpx2.Response) -> RemoteError:
        code, message = response.headers.get("x-error-code"), response.headers.get("x-error-message", "")
        if not self.policy.hub_token:
            log_in = "This server reads public datasets only, unless it is started with --use-hub-token."
        elif self._has_token:
            log_in = "Check that your token may read it (`hf auth whoami`)."
        else:
            log_in = "Log in with `hf auth login`, or set HF_TOKEN."
        if response.status_code == 402:
            cause = f"the Hub wants payment for this ({error_summary(Exception(message or status_of(response)))})"
            return RemoteError(self.base, cause, "A plan or quota has run out: its owner's, or your own account's.")
        if self._has_token and response.status_code in (401, 403) and not self._http.is_home(response.url):
            there = f"{response.url.scheme}://{response.url.netloc.decode()}"
            cause = f"the request was redirected to {there}, which wants a login and is not given your token"
            return RefusedError(self.base, cause, "If you trust it with the token, set HF_ENDPOINT to that address.")
        if code == "GatedRepo":
            remedy = f"Ask for access at {self._home}/datasets/{self._repository}. {log_in}"
            return RefusedError(self.base, "the dataset is gated", remedy)
        if message == "Invalid credentials in Authorization header":
            return RefusedError(self.base, "the Hub rejects your token", "Run `hf auth login`, or correct HF_TOKEN.")
        if message == "Access to this resource is disabled.":
            return RefusedError(self.base, "the Hub has disabled this dataset", "Ask its owner for another copy.")
        if code == "RepoNotFound" or response.status_code in (401, 404):
            cause = "the Hub has no such dataset, or it is private"
            return RemoteError(self.base, cause, f"Check the name. {log_in}")
        if response.status_code == 403:
            return RefusedError(self.name(path), f"the Hub refuses access ({status_of(response)})", log_in)
        return super()._refusal(path, response)


def _file_info(item: dict[str, Any]) -> FileInfo:
    """The version is the content's hash, so an unchanged file stays cached from one commit to the next."""
    return FileInfo(int(item["size"]), str((item.get("lfs") or item)["oid"]))
