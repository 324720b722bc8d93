"""S3 buckets and private Google buckets, through fsspec and the credentials that its drivers find."""

import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from ...errors import RemoteError
from ..base import FileInfo
from ..policy import Policy
from .google import PUBLIC_ONLY, endpoint, requester_pays
from .retries import RETRY_SETTINGS, TransientError
from .store import MOST_LISTED, ChangedError, Listing, RefusedError, Store

DRIVERS = {"s3": "s3fs", "gs": "gcsfs"}
LOG_IN = {
    "s3": (
        "Check the path, and your credentials (AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY). "
        "A requester-pays bucket answers the same: to be charged for reading it, set FSSPEC_S3_REQUESTER_PAYS=true."
    ),
    "gs": "Check the path, and log in with `gcloud auth application-default login`.",
}


def has_driver(scheme: str) -> bool:
    return find_spec(DRIVERS[scheme]) is not None


def server_of(scheme: str) -> str:
    """Two servers may each have a bucket of one name."""
    names = ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "FSSPEC_S3_ENDPOINT_URL", "AWS_PROFILE")
    return " ".join(os.environ.get(name, "") for name in names) if scheme == "s3" else endpoint()


Kinds = tuple[type[BaseException], ...]


def _error_classes(scheme: str) -> tuple[Kinds, Kinds, Kinds]:
    """Returns a driver's errors for having no credentials, for being refused, and for getting no answer."""
    from aiohttp import ClientConnectionError

    silences = ClientConnectionError, ConnectionError, TimeoutError
    if scheme == "gs":
        from google.auth.exceptions import GoogleAuthError

        return (), (PermissionError, GoogleAuthError), silences
    from botocore import exceptions as aws

    logins = aws.NoCredentialsError, aws.PartialCredentialsError, aws.CredentialRetrievalError, aws.ProfileNotFound
    tokens = aws.TokenRetrievalError, aws.SSOError, aws.NoAuthTokenError
    return (
        (aws.NoCredentialsError,),
        (PermissionError, *logins, *tokens),
        (*silences, aws.ConnectionError, aws.HTTPClientError),
    )


def _is_forbidden(error: Exception) -> bool:
    """gcsfs gives a 403 no class of its own."""
    return type(error) is OSError and str(error).startswith("Forbidden")


class Bucket(Store):
    hides_missing_files = True

    def __init__(self, scheme: str, bucket: str, policy: Policy) -> None:
        super().__init__(f"{scheme}://{bucket}", policy, signed_in=policy.cloud_credentials)
        if not has_driver(scheme):
            cause = f"reading {scheme}:// needs the {DRIVERS[scheme].removesuffix('fs')} extra"
            raise RemoteError(self.base, cause, f"Install it with `pip install {DRIVERS[scheme]}`.")
        self.scope += f" {server_of(scheme)}"
        self._scheme, self._bucket = scheme, bucket
        self._files: Any = None
        self._anonymous = not policy.cloud_credentials

    def _connect(self) -> Any:
        if self._scheme == "gs":
            from gcsfs.core import GCSFileSystem

            files = GCSFileSystem(use_listings_cache=False, requests_timeout=120, skip_instance_cache=True)
        else:
            from s3fs import S3FileSystem

            limits = {"connect_timeout": RETRY_SETTINGS.connect_s, "read_timeout": RETRY_SETTINGS.silence_s}
            files = S3FileSystem(
                use_listings_cache=False,
                skip_instance_cache=True,
                config_kwargs=limits | {"retries": {"total_max_attempts": 1}},
                **({"anon": True} if self._anonymous else {}),
            )
        files.retries = 1  # the bounds are ours
        return files

    @contextmanager
    def _driver(self, path: str) -> Iterator[Any]:
        """Drivers raise many kinds of error, whose words may quote a key or a signed address."""
        try:
            self._files = self._files or self._connect()
            yield self._files
        except (FileNotFoundError, RemoteError):
            raise
        except Exception as error:  # noqa: BLE001
            no_login, refusals, silences = _error_classes(self._scheme)
            if isinstance(error, no_login) and not self._anonymous:
                self._files, self._anonymous = None, True
                raise TransientError("no credentials were found") from None
            if self._scheme == "gs" and "requester pays" in str(error):  # gcsfs has no class for it
                raise requester_pays(self.base) from None
            if isinstance(error, refusals) or getattr(error, "code", None) in (401, 403) or _is_forbidden(error):
                remedy = LOG_IN[self._scheme] if self.policy.cloud_credentials else PUBLIC_ONLY
                raise RefusedError(self.name(path), "the bucket refuses access", remedy) from None
            reason = f"the bucket cannot be read ({type(error).__name__})"
            raise TransientError(reason, is_silence=isinstance(error, silences)) from None

    def is_listable(self, path: str) -> bool:
        try:
            self.list(path)
        except RefusedError:
            return False
        return True

    def stat(self, path: str) -> FileInfo | None:
        try:
            with self._driver(path) as files:
                found = files.info(f"{self._bucket}/{path}")
        except FileNotFoundError:
            return None
        if found["type"] != "file":
            return None
        return FileInfo(int(found["size"]), str(found.get("ETag") or found.get("generation")))

    def list(self, path: str) -> Listing:
        folder = f"{self._bucket}/{path}".rstrip("/")
        try:
            with self._driver(path) as files:
                items = files.ls(folder, detail=True)
        except FileNotFoundError:
            return {}
        if len(items) > MOST_LISTED:
            raise self.too_many_files(path)
        names = {item["name"].rstrip("/"): item["type"] == "directory" for item in items}
        return {name.rpartition("/")[2]: is_folder for name, is_folder in names.items() if name != folder}

    def read(self, path: str, info: FileInfo, span: range) -> Generator[bytes, None, None]:
        try:
            with self._driver(path) as files:
                data = files.cat_file(f"{self._bucket}/{path}", start=span.start, end=span.stop)
        except FileNotFoundError:
            data = b""
        except TransientError:
            if self.stat(path) == info:
                raise
            data = b""  # the range lies beyond the end of a shorter file
        # fsspec has no conditional read, so the version is checked afterwards.
        if self.stat(path) != info:
            raise ChangedError(self.name(path))
        if len(data) > len(span):
            raise RemoteError(self.name(path), "the server ignores Range requests", "Download the dataset instead.")
        yield data
