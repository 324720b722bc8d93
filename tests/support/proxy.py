"""Runs nginx on a loopback port, with the location block that docs/sharing.md gives."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from .server import PROJECT, free_port, wait_for_port


@contextmanager
def nginx_before(app, folder):
    """Yields the proxy's port."""
    if not (program := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No nginx: install it on PATH.")
    (block,) = re.findall(r"```nginx\n(.*?)```", (PROJECT / "docs/sharing.md").read_text(encoding="utf-8"), re.DOTALL)
    port = free_port()
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    server = f"server {{ listen 127.0.0.1:{port}; {block.replace('http://127.0.0.1:8501', app)} }}"
    config = folder / "nginx.conf"
    config.write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch} {server} }}"
    )
    process = subprocess.Popen([program, "-p", folder, "-c", config, "-e", "stderr"])
    try:
        assert wait_for_port(port, process)
        yield port
    finally:
        process.terminate()
        process.wait()
