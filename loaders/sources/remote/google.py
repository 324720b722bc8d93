"""A public Google Cloud Storage bucket, over plain HTTPS."""

import os
from urllib.parse import quote, urlencode

import httpx2

from ...errors import RemoteError, malformed_as_error
from ..policy import Policy
from .http import json_of, start_of_body, status_of
from .store import MOST_LISTED, Listing, RefusedError
from .web import WebStore

PUBLIC_ONLY = "This server reads public buckets only, unless it is started with --use-cloud-credentials."


def endpoint() -> str:
    """STORAGE_EMULATOR_HOST is the variable that Google's own clients and gcsfs read."""
    host = os.environ.get("STORAGE_EMULATOR_HOST") or "https://storage.googleapis.com"
    return (host if "://" in host else f"http://{host}").rstrip("/")


def requester_pays(bucket: str) -> RemoteError:
    remedy = "Copy it with `gcloud storage cp -r --billing-project PROJECT`, and open the copy."
    return RemoteError(bucket, "this is a requester-pays bucket, which charges its readers", remedy)


def _is_requester_pays(response: httpx2.Response) -> bool:
    return response.status_code == 400 and "requester pays" in start_of_body(response).lower()


class PublicBucket(WebStore):
    def __init__(self, bucket: str, policy: Policy) -> None:
        super().__init__(f"gs://{bucket}", policy, [f"{endpoint()}/{bucket}"])
        self._objects = f"{endpoint()}/storage/v1/b/{quote(bucket)}/o"

    def _may_reach(self, url: str) -> bool:
        return self._http.is_home(url) or super()._may_reach(url)

    def is_listable(self, path: str) -> bool:
        """Returns False if the bucket is private, or public only file by file."""
        url = f"{self._objects}?{urlencode({'prefix': path, 'maxResults': 1, 'fields': 'kind'})}"
        with self._http.request(self.base, "GET", url) as response:
            if _is_requester_pays(response):
                raise requester_pays(self.base)
            if response.status_code in (400, 404):
                raise RemoteError(self.base, "there is no such bucket", "Check its name.")
            return response.is_success

    def list(self, path: str) -> Listing:
        prefix = f"{path}/".lstrip("/")
        query = {"prefix": prefix, "delimiter": "/", "fields": "items(name),prefixes,nextPageToken"}
        listing: Listing = {}
        for _ in range(MOST_LISTED // 1000):
            with self._http.request(self.name(path), "GET", f"{self._objects}?{urlencode(query)}") as response:
                if not response.is_success:
                    raise self._refusal(path, response)
                page = json_of(response)
            with malformed_as_error(self.name(path), "the bucket's listing", RemoteError, "Reload in a while."):
                listing |= {item["name"].removeprefix(prefix): False for item in page.get("items", ())}
                listing |= {name.removeprefix(prefix).rstrip("/"): True for name in page.get("prefixes", ())}
            if not page.get("nextPageToken"):
                return {name: kind for name, kind in listing.items() if name}
            query["pageToken"] = page["nextPageToken"]
        raise self.too_many_files(path)

    def _refusal(self, path: str, response: httpx2.Response) -> RemoteError:
        if _is_requester_pays(response):
            return requester_pays(self.base)
        if response.status_code not in (401, 403):
            return super()._refusal(path, response)
        remedy = (
            "Check the path. For a private bucket, install the gcs extra (`pip install gcsfs`) and log in with "
            "`gcloud auth application-default login`."
            if self.policy.cloud_credentials
            else PUBLIC_ONLY
        )
        return RefusedError(self.name(path), f"the bucket refuses anonymous access ({status_of(response)})", remedy)
