"""Drives Firefox through WebDriver BiDi, which it speaks without a driver."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from .server import free_port, wait_for_port

NO_EXCEPTION = "Image corrupt or truncated."  # logged now and then; a frame that fails shows in its stamp
KEYS = {"ArrowLeft": "\ue012", "ArrowRight": "\ue014", "Home": "\ue011", "End": "\ue010", "Space": " "}


class Tab:
    def __init__(self, socket):
        self._socket, self._numbers, self.faults = socket, count(1), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]
        self._send("browsingContext.setViewport", context=self._context, viewport={"width": 1440, "height": 900})

    def _send(self, method, **parameters):
        self._socket.send(json.dumps({"id": (number := next(self._numbers)), "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(90))).get("id") != number:
            if (entry := message.get("params", {})).get("type") == "javascript" and entry["level"] == "error":
                self.faults += [entry["text"]] * (entry["text"] != NO_EXCEPTION)
        assert message["type"] == "success", message
        return message["result"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        target, wrapped = {"context": self._context}, f"JSON.stringify(({expression}) ?? null)"
        answer = self._send("script.evaluate", expression=wrapped, target=target, awaitPromise=False)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def press(self, keys):
        actions = [{"type": kind, "value": KEYS.get(key, key)} for key in keys.split() for kind in ("keyDown", "keyUp")]
        self._send(
            "input.performActions", context=self._context, actions=[{"type": "key", "id": "keys", "actions": actions}]
        )

    def wait_for_timeout(self, milliseconds):
        time.sleep(milliseconds / 1000)


@contextmanager
def firefox_tab(program, profile):
    # Whatever it would ask of another host goes to a port on which nothing listens.
    proxy = {
        f"network.proxy.{kind}{end}": value
        for kind in ("http", "ssl")
        for end, value in (("", "127.0.0.1"), ("_port", free_port()))
    }
    settings = proxy | {
        "network.proxy.type": 1,
        "network.proxy.failover_direct": False,
        "network.proxy.allow_bypass": False,
    }
    (profile / "user.js").write_text(
        "".join(f"user_pref({json.dumps(key)}, {json.dumps(value)});\n" for key, value in settings.items())
    )
    command = [
        program,
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        f"--remote-debugging-port={(port := free_port())}",
    ]
    with subprocess.Popen(
        command, env=os.environ | {"HOME": str(profile)}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            assert wait_for_port(port, process)
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=60) as socket:
                yield Tab(socket)
        finally:
            process.terminate()
