"""Reads remote addresses as people paste them. Nothing here asks a server."""

import os
import re
from dataclasses import dataclass, replace
from urllib.parse import SplitResult, parse_qs, quote, unquote, urlsplit

from ..errors import DatasetError

NAME = r"[A-Za-z0-9_](?:(?!\.\.)[A-Za-z0-9_.-]){0,95}"
REPOSITORY = rf"{NAME}/{NAME}"
REVISION = r"refs/(?:convert/[\w.-]+|pr/[0-9]+)|[^/]+"
HUB_HOSTS = ("huggingface.co", "www.huggingface.co", "hf.co")
VISUALIZER_HOST = re.compile(r"[\w-]*visualiz[\w-]*\.hf\.space")
GOOGLE_PAGES = {
    "storage.googleapis.com": "",
    "storage.cloud.google.com": "",
    "console.cloud.google.com": "storage/browser/",
}
WITH_SCHEME = re.compile(r"([a-zA-Z][\w+.-]+)://(.*)", re.DOTALL)
HUB_FORM = "Write it as org/name or hf://datasets/org/name@revision/folder."


@dataclass(frozen=True)
class RemoteAddress:
    scheme: str
    place: str
    """The repository, bucket or host."""
    path: str = ""
    revision: str | None = None
    subset: str | None = None
    split: str | None = None
    episode: int | None = None
    seconds: float | None = None

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.place}/{quote(self.path)}".rstrip("/")


def hub_name(text: str) -> RemoteAddress | None:
    """Parses `org/name` or `org/name@revision`, which could also be a relative path."""
    match = re.fullmatch(rf"({REPOSITORY})(?:@({REVISION}))?/?", text)
    return match and RemoteAddress("hf", match[1], revision=match[2] and unquote(match[2]))


def parse_remote(text: str) -> RemoteAddress | None:
    """Returns None if the text is not a URL."""
    if text.startswith(tuple(f"{host}/" for host in HUB_HOSTS)):
        text = f"https://{text}"
    if not (match := WITH_SCHEME.match(text)):
        return None
    scheme, rest = match[1].lower(), match[2]
    shown = re.sub(r"//[^/]*@|[?#].*", lambda found: "//" if found[0].startswith("//") else "", text, flags=re.DOTALL)
    if not text.isprintable():
        raise DatasetError(ascii(shown), "the address holds control characters", "Paste it again.")
    if scheme == "hf":
        address = _hub_uri(shown, rest)
    elif scheme in ("gs", "gcs", "s3", "s3a"):
        address = _bucket(shown, "s3" if scheme.startswith("s3") else "gs", rest)
    elif scheme in ("http", "https"):
        address = _web(shown, text)
    else:
        remedy = "Use a folder, a Hub dataset, or an https://, gs:// or s3:// address."
        raise DatasetError(shown, f"{scheme}:// locations cannot be opened", remedy)
    parts = [part for part in address.path.split("/") if part not in ("", ".")]
    if ".." in parts or not address.path.isprintable() or "\\" in address.path:
        raise DatasetError(shown, "the path holds `..`, a backslash or a control character", "Write it plainly.")
    return replace(address, path="/".join(parts))


def _hub_uri(shown: str, rest: str) -> RemoteAddress:
    _refuse_hub_bucket(shown, rest)
    match = re.fullmatch(rf"(?:datasets/)?({REPOSITORY})(?:@({REVISION}))?(?:/(.*))?", rest)
    if match is None or rest.startswith(("spaces/", "models/")) or match[1].startswith("datasets/"):
        raise DatasetError(shown, "this does not name a dataset on the Hub", HUB_FORM)
    return RemoteAddress("hf", match[1], match[3] or "", match[2] and unquote(match[2]))


def _refuse_hub_bucket(shown: str, path: str) -> None:
    if path.lstrip("/").startswith("buckets/"):
        cause = "this is a Storage Bucket on the Hub, not a dataset repository, and those cannot be read yet"
        raise DatasetError(shown, cause, "Copy it with `hf buckets sync hf://buckets/ORG/NAME FOLDER`, and open that.")


def _bucket(shown: str, scheme: str, rest: str) -> RemoteAddress:
    bucket, _, path = rest.partition("/")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{1,221}", bucket) or "?" in path:
        raise DatasetError(shown, "this does not name a bucket's folder", f"Write it as {scheme}://bucket/folder.")
    return RemoteAddress(scheme, bucket, path)


def _web(shown: str, text: str) -> RemoteAddress:
    try:
        url = urlsplit(text)
        host, _ = url.hostname or "", url.port
    except ValueError:
        host = ""
    if not host:
        raise DatasetError(shown, "the address is malformed", "Paste it again.")
    endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/")
    if endpoint and text.startswith((f"{endpoint}/datasets/", f"{endpoint}/spaces/")):
        return _hub_page(shown, urlsplit(text.removeprefix(endpoint)))
    if host in HUB_HOSTS:
        return _hub_page(shown, url)
    if VISUALIZER_HOST.fullmatch(host):
        return _visualizer(shown, url, url.path)
    if "@" in url.netloc or (url.query and host != "console.cloud.google.com"):
        cause = "a password or a query, such as a signature, would end up in links"
        raise DatasetError(shown, cause, "Give the folder's plain address, or open its bucket with s3:// or gs://.")
    if host in GOOGLE_PAGES and url.path.startswith(f"/{GOOGLE_PAGES[host]}"):
        rest = url.path.removeprefix(f"/{GOOGLE_PAGES[host]}").removeprefix("_details/").partition(";")[0]
        return _bucket(shown, "gs", unquote(rest))
    return RemoteAddress(url.scheme.lower(), url.netloc.lower(), unquote(url.path))


def _hub_page(shown: str, url: SplitResult) -> RemoteAddress:
    _refuse_hub_bucket(shown, url.path)
    if url.path.startswith("/spaces/") and "visualiz" in url.path.lower():
        return _visualizer(shown, url, "")
    if not (match := re.fullmatch(rf"/datasets/({REPOSITORY})(?:/(.*))?", url.path)):
        raise DatasetError(shown, "this page of the Hub is not a dataset's", HUB_FORM)
    repository, rest = match[1].removesuffix(".git"), match[2] or ""
    if files := re.fullmatch(rf"(?:tree|blob|resolve|raw|blame|commits?)/({REVISION})(?:/(.*))?", rest):
        return RemoteAddress("hf", repository, unquote(files[2] or ""), unquote(files[1]))
    if viewer := re.fullmatch(r"(?:embed/)?viewer/([^/]+)(?:/([^/]+))?/?", rest):
        subset, split = unquote(viewer[1]), viewer[2] and unquote(viewer[2])
        if subset == "default":  # the viewer's names for a dataset that has no such parts
            return RemoteAddress("hf", repository, split=None if split == "train" else split)
        return RemoteAddress("hf", repository, subset=subset, split=split)
    return RemoteAddress("hf", repository)


def _visualizer(shown: str, url: SplitResult, path: str) -> RemoteAddress:
    """The Space's page names the dataset in `?path=`, the app itself in its path or in `?dataset=`."""
    query = {name: values[-1] for name, values in parse_qs(url.query).items()}
    path, _, inner = (path.strip("/") or query.get("path") or query.get("dataset", "")).partition("?")
    query |= {name: values[-1] for name, values in parse_qs(inner).items()}
    if not (match := re.fullmatch(rf"/?({REPOSITORY})(?:/(?:episode_)?([0-9]{{1,18}}))?/?", path)):
        raise DatasetError(shown, "this link to the LeRobot visualizer names no dataset", HUB_FORM)
    episode, time = match[2] or query.get("episode", ""), query.get("t", "")
    return RemoteAddress(
        "hf",
        match[1],
        episode=int(episode) if re.fullmatch(r"[0-9]{1,18}", episode) else None,
        seconds=float(time) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", time) else None,
    )
