"""Runs the real app on a loopback port."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

PROJECT = Path(__file__).parents[2]
APP = [sys.executable, "-m", "episode_browser", "--no-browser", "--port"]
EAGER_APP = [sys.executable, "-m", "tests.support.eager_app", "--no-browser", "--port"]


def streamlit_run(script):
    return [sys.executable, "-m", "streamlit", "run", str(script), "--server.headless=true", "--server.port"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(*arguments, command=APP, port=None, env=None, cwd=PROJECT, on_start=None):
    """Yields the server's address. Fails if it has logged a traceback by the end."""
    port = port or free_port()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [*command, str(port), *map(str, arguments)], cwd=cwd, env=os.environ | (env or {}), stdout=log, stderr=log
        )
        try:
            started = wait_for_port(port, process)
            if on_start:
                on_start(process)
            if started:
                yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
            try:
                process.wait(15)
            except subprocess.TimeoutExpired:
                process.kill()
        log.seek(0)
        output = log.read()
        assert started, output
        assert "Traceback" not in output, output


def wait_for_port(port, process):
    deadline = time.monotonic() + 90
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return True
        time.sleep(0.1)
    return False
