import os
import signal
import stat
import subprocess

import pytest

from episode_browser.atomic import drafting

from .support.remote import python

WRITER = """
import sys
from pathlib import Path
from episode_browser.atomic import drafting
with drafting(Path(sys.argv[1])) as draft:
    draft.write_text("theirs")
    print(flush=True)
    sys.stdin.read()
"""


def write(target, text):
    with drafting(target) as draft:
        draft.write_text(text)


def test_a_failure_leaves_the_earlier_file_and_nothing_else(tmp_path):
    def fail_halfway():
        with drafting(target) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    write(target := tmp_path / ("é" * 120), "earlier")
    with pytest.raises(KeyboardInterrupt):
        fail_halfway()
    assert (list(tmp_path.iterdir()), target.read_text()) == ([target], "earlier")


def test_a_link_is_followed_and_permissions_are_kept(tmp_path):
    (target := tmp_path / "private").touch(0o600)
    (link := tmp_path / "link").symlink_to(target)
    write(link, "new")
    assert (link.is_symlink(), target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (True, "new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(pipe, "through")
        assert (reader.read(), pipe.is_fifo()) == (b"through", True)


@pytest.mark.parametrize("is_killed", [True, False])
def test_the_draft_of_a_killed_writer_is_cleared_and_that_of_a_living_one_is_not(tmp_path, is_killed):
    with python(WRITER, target := tmp_path / "a[1].txt", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        if is_killed:
            other.kill()
            other.wait()
        write(target, "ours")
    assert list(tmp_path.iterdir()) == [target]
    assert (other.returncode, target.read_text()) == ((-signal.SIGKILL, "ours") if is_killed else (0, "theirs"))
