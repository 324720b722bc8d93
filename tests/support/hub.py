"""Loopback stand-ins for the Hugging Face Hub and Google Cloud Storage.

The Hub's routes, headers and errors are those that huggingface_hub's source sends and reads, and test_hub.py holds the
stand-in to that client.
"""

import hashlib
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote, urlsplit

from .web import Reply, Server, file_reply, json_reply

TOKEN = "hf_secretOfTheOperator"
IN_GIT = (".json", ".jsonl", ".md", ".txt")


@dataclass
class Repository:
    access: str = "public"
    commits: dict = field(default_factory=dict)
    refs: dict = field(default_factory=dict)


@cache
def _digest(path, version):
    if path.suffix in IN_GIT:
        return hashlib.sha1(b"blob %d\0" % path.stat().st_size + path.read_bytes()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def oid(path):
    return _digest(path, path.stat().st_mtime_ns)


def _error(status, code, message=""):
    return json_reply({"error": message or code}, status, **{"X-Error-Code": code, "X-Error-Message": message or code})


class Storage(Server):
    """Holds the large files, at signed addresses that expire when `signature` changes."""

    signature = "signature-1"

    def answer(self, request):
        if request.query.get("Signature") != self.signature:
            return Reply(403)
        if request.query.get("Range") not in (None, request.headers.get("range")):  # it was signed for one range
            return Reply(403)
        return file_reply(request, Path(request.path), ranges=self.ranges)


class Hub(Server):
    page_size = 1000
    quota = None
    """The requests that are left in this window of the rate limit."""

    def __init__(self, latency=0):
        super().__init__(latency=latency)
        self.storage, self.repositories, self.renamed = Storage(latency=latency), {}, {}

    def __enter__(self):
        self.storage.__enter__()
        return super().__enter__()

    def __exit__(self, *_):
        self.storage.__exit__()
        super().__exit__()

    stop = __exit__

    def push(self, name, folder, ref="main", access="public"):
        repository = self.repositories.setdefault(name, Repository(access))
        commit = hashlib.sha1(f"{name} {len(repository.commits)}".encode()).hexdigest()
        repository.commits[commit], repository.refs[ref] = Path(folder).absolute(), commit
        return commit

    def everything(self):
        return self.log + self.storage.log

    def forget(self):
        self.log.clear()
        self.storage.log.clear()

    def answer(self, request):
        if self.quota is not None and self.quota <= 0:
            limit = {
                "RateLimit": '"resolvers";r=0;t=287',
                "RateLimit-Policy": '"fixed window";"resolvers";q=3000;w=300',
            }
            return json_reply({"error": "Too Many Requests"}, 429, **limit)
        self.quota = self.quota and self.quota - 1
        verbs = "revision|tree|paths-info|resolve"
        route = rf"/(?:api/(resolve-cache/)?)?datasets/([^/]+/[^/]+)(?:/({verbs}))?(?:/([^/]+))?/?(.*)"
        if not (match := re.fullmatch(route, urlsplit(request.target).path)):
            return Reply(404)
        cached, name, verb, revision, path = match.groups()
        if name in self.renamed:
            return Reply(307, {"Location": request.target.replace(name, self.renamed[name], 1)})
        repository = self.repositories.get(name)
        if refusal := self._refusal(request, repository, is_download=verb == "resolve" or bool(cached)):
            return refusal
        revision = unquote(revision or "main")
        commit = repository.refs.get(revision) or next((c for c in repository.commits if c.startswith(revision)), None)
        if commit is None:
            return _error(404, "RevisionNotFound")
        root, path = repository.commits[commit], unquote(path)
        if verb == "tree":
            return self._tree(request, root, path)
        if verb == "paths-info":
            paths = parse_qs(request.body.decode()).get("paths", [])
            return json_reply([_item(root, root / path) for path in paths if (root / path).exists()])
        if verb == "resolve" or cached:
            return self._file(request, root / path, commit, None if cached else f"{name}/{commit}/{quote(path)}")
        siblings = [] if "expand" in request.query else [file for file in root.rglob("*") if file.is_file()]
        return json_reply(
            {"id": name, "sha": commit, "siblings": [{"rfilename": str(file.relative_to(root))} for file in siblings]}
        )

    def _refusal(self, request, repository, is_download):
        token = request.headers.get("authorization")
        if token not in (None, f"Bearer {TOKEN}"):
            return json_reply({}, 401, **{"X-Error-Message": "Invalid credentials in Authorization header"})
        if repository is None or (repository.access == "private" and not token):
            return _error(404 if token else 401, "RepoNotFound")
        if is_download and repository.access == "unpaid":
            return json_reply({}, 402, **{"X-Error-Message": "Private storage limit reached"})
        if is_download and (repository.access == "closed" or (repository.access == "gated" and not token)):
            return _error(403 if token else 401, "GatedRepo")
        return None

    def _tree(self, request, root, path):
        if not (root / path).is_dir():
            return _error(404, "EntryNotFound")
        is_recursive = request.query.get("recursive", "").lower() == "true"
        found, start = sorted((root / path).glob("**/*" if is_recursive else "*")), int(request.query.get("cursor", 0))
        following = (
            f"{self.url}{urlsplit(request.target).path}?recursive={is_recursive}&cursor={start + self.page_size}"
        )
        link = {"Link": f'<{following}>; rel="next"'} if found[start + self.page_size :] else {}
        return json_reply([_item(root, each) for each in found[start : start + self.page_size]], **link)

    def _file(self, request, file, commit, cache_path):
        headers = {"X-Repo-Commit": commit}
        if not file.is_file():
            reply = _error(404, "EntryNotFound")
        elif file.suffix not in IN_GIT:
            signed = f"http://localhost:{urlsplit(self.storage.url).port}{quote(str(file))}?Signature={self.storage.signature}"
            signed += f"&Range={quote(request.headers['range'])}" if "range" in request.headers else ""
            reply = Reply(
                302, {"Location": signed, "X-Linked-Size": file.stat().st_size, "X-Linked-Etag": f'"{oid(file)}"'}
            )
        elif cache_path:
            reply = Reply(307, {"Location": f"/api/resolve-cache/datasets/{cache_path}"})
        else:
            reply = file_reply(request, file, oid(file))
        reply.headers |= headers
        return reply


def _item(root, path):
    item = {"path": path.relative_to(root).as_posix(), "type": "directory", "oid": "0" * 40, "size": 0}
    if path.is_dir():
        return item
    item |= {"type": "file", "size": path.stat().st_size}
    if path.suffix in IN_GIT:
        return item | {"oid": oid(path)}
    return item | {"lfs": {"oid": oid(path), "size": item["size"], "pointerSize": 130}}


class Mirror(Server):
    """Sends every request on to another host, for good."""

    def __init__(self, target):
        super().__init__()
        self.target = target

    def answer(self, request):
        return Reply(308, {"Location": self.target + request.target})


class GoogleStorage(Server):
    """Each folder in `folder` is a bucket. Those named private-* need the token; unlisted-* cannot be listed.

    Those named paid-* charge their readers.
    """

    page_size = 1000

    def answer(self, request):
        api = re.fullmatch(r"(/download)?/storage/v1/b/([^/]+)/o/?(.*)", request.path)
        bucket, path = (api[2], api[3]) if api else (*request.path[1:].split("/", 1), "")[:2]
        if not (self.folder / bucket).is_dir():
            return json_reply({"error": {"code": 404}}, 404)
        if bucket.startswith("paid-"):
            message = "Bucket is a requester pays bucket but no user project provided."
            return json_reply({"error": {"code": 400, "message": message}}, 400)
        is_listing = api and not path
        is_closed = bucket.startswith("private-") or (is_listing and bucket.startswith("unlisted-"))
        if is_closed and request.headers.get("authorization") != f"Bearer {TOKEN}":
            return json_reply({"error": {"code": 401, "message": "Anonymous caller"}}, 401 if api else 403)
        if is_listing:
            return self._list(bucket, request.query)
        file = self.folder / bucket / path
        if api and not api[1] and file.is_file():
            return json_reply(self._object(bucket, file))
        return file_reply(request, file)

    def _object(self, bucket, file):
        name, found = file.relative_to(self.folder / bucket).as_posix(), file.stat()
        return {"bucket": bucket, "name": name, "size": str(found.st_size), "generation": str(found.st_mtime_ns)}

    def _list(self, bucket, query):
        root, (folder, _, start) = self.folder / bucket, query.get("prefix", "").rpartition("/")
        first, size = int(query.get("pageToken", 0)), min(int(query.get("maxResults", 1000)), self.page_size)
        found = sorted((root / folder).glob(f"{start}*"))
        page = found[first : first + size]
        listing = {
            "kind": "storage#objects",
            "items": [self._object(bucket, each) for each in page if each.is_file()],
            "prefixes": [f"{each.relative_to(root).as_posix()}/" for each in page if each.is_dir()],
        }
        return json_reply(listing | ({"nextPageToken": str(first + size)} if found[first + size :] else {}))
