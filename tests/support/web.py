"""A loopback file server that counts what it sends, and fails when it is told to."""

import re
import select
import socket
import socketserver
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from json import dumps
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    body: bytes
    connection: int
    sent: int = 0

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def query(self):
        return {name: values[-1] for name, values in parse_qs(urlsplit(self.target).query).items()}


@dataclass
class Reply:
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: bytes = b""
    part: tuple | None = None
    """A file and a range of it, sent in place of `body`."""
    cut_after: int | None = None
    """The connection is dropped after so many bytes."""


def json_reply(value, status=200, **headers):
    return Reply(status, {"Content-Type": "application/json"} | headers, dumps(value).encode())


def file_reply(request, path, etag=None, ranges=True):
    if not path.is_file():
        return Reply(404)
    size = path.stat().st_size
    headers = {
        "ETag": f'"{etag or f"{path.stat().st_mtime_ns:x}-{size:x}"}"',
        "Content-Type": "application/octet-stream",
    }
    if not ranges or not (asked := re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("range", ""))):
        return Reply(200, headers, part=(path, range(size)))
    span = range(int(asked[1]), min(int(asked[2] or size) + 1, size))
    if not span:
        return Reply(416, {"Content-Range": f"bytes */{size}"})
    return Reply(206, headers | {"Content-Range": f"bytes {span[0]}-{span[-1]}/{size}"}, part=(path, span))


class Server:
    """Serves `folder`, as a context manager. Subclasses override `answer`."""

    def __init__(self, folder=None, latency=0):
        self.folder, self.latency, self.ranges = folder and Path(folder), latency, True
        self.log, self._faults, self._connections = [], [], []
        self._lock, self._line, self.bytes_per_second = threading.Lock(), threading.Lock(), None
        self._server = _Quiet(("127.0.0.1", 0), type("Handler", (_Handler,), {"owner": self}))
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    stop = __exit__

    def answer(self, request):
        return file_reply(request, self.folder / request.path.lstrip("/"), ranges=self.ranges)

    def fail(self, pattern, fault, times=10**6):
        """For requests whose "METHOD path" matches: `fault` is a Reply, or makes one from the request and the reply."""
        self._faults.append([pattern, fault, times])

    def mend(self):
        self._faults.clear()

    def sent(self, pattern=""):
        return sum(request.sent for request in self.asked(pattern))

    def asked(self, pattern=""):
        return [request for request in self.log if re.search(pattern, f"{request.method} {request.path}")]

    def pace(self, size):
        """All connections share `bytes_per_second`."""
        if self.bytes_per_second:
            with self._line:
                time.sleep(size / self.bytes_per_second)

    def respond(self, request):
        with self._lock:
            self.log.append(request)
            due = next((f for f in self._faults if f[2] and re.search(f[0], f"{request.method} {request.path}")), None)
            if due:
                due[2] -= 1
        time.sleep(self.latency)
        if due is None:
            return self.answer(request)
        return due[1] if isinstance(due[1], Reply) else due[1](request, self.answer(request))


class _Quiet(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.owner._connections.append(self.connection)
        time.sleep(self.owner.latency)  # the handshake

    def handle_any(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, self.path, headers, body, self.client_address[1])
        reply = self.owner.respond(request)
        length = len(reply.part[1]) if reply.part else len(reply.body)
        self.send_response(reply.status)
        for name, value in ({"Content-Length": length} | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "HEAD":
            return
        if reply.cut_after is not None and reply.cut_after < length:
            length, self.close_connection = reply.cut_after, True
        for chunk in _chunks(reply, length):
            request.sent += len(chunk)
            self.owner.pace(len(chunk))
            self.wfile.write(chunk)

    do_GET = do_HEAD = do_POST = handle_any  # noqa: N815

    def log_message(self, *_):
        pass


def _chunks(reply, length):
    if reply.part is None:
        yield reply.body[:length]
        return
    with reply.part[0].open("rb") as file:
        file.seek(reply.part[1].start)
        while chunk := file.read(min(length, 1 << 18)):
            length -= len(chunk)
            yield chunk


class SocksProxy(socketserver.ThreadingTCPServer):
    """A SOCKS 5 proxy that leads only to one loopback port."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _SocksHandler)
        self.port, self.connections = port, 0
        self.url = f"socks5://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


class _SocksHandler(socketserver.BaseRequestHandler):
    def handle(self):
        client = self.request
        client.recv(256)
        client.sendall(b"\5\0")  # no login
        client.recv(256)
        self.server.connections += 1
        with socket.create_connection(("127.0.0.1", self.server.port)) as target, suppress(OSError):
            client.sendall(b"\5\0\0\1" + bytes(6))
            while (ready := select.select([client, target], [], [], 10)[0]) and (data := ready[0].recv(65_536)):
                (target if ready[0] is client else client).sendall(data)
