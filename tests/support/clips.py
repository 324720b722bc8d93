"""Makes clips with the command, and reads their stamps."""

from urllib.parse import urlencode

import av
from av.video.reformatter import VideoReformatter
from click.testing import CliRunner

from episode_browser.cli.main import commands

from .stamps import SIZE, read_stamp


def link_to(source, page="episode", **parameters):
    return f"http://127.0.0.1:9/{page}?{urlencode({'source': source, **parameters})}"


def run_clip(link, out, *options):
    return CliRunner().invoke(commands, ["clip", link, str(out), *options], catch_exceptions=False)


def clip(link, out, *options):
    result = run_clip(link, out, *options)
    assert result.exit_code == 0, result.output
    return out


def frames_of(path):
    with av.open(path) as video:
        # PyAV's default converter keeps threads, on which a later test that forks would hang.
        return [
            VideoReformatter().reformat(each, format="rgb24", threads=1).to_ndarray() for each in video.decode(video=0)
        ]


def bare_stamps(frame, size=SIZE):
    """Of each tile, row after row."""
    (width, height), (rows, columns) = size, frame.shape[:2]
    corners = [(left, top) for top in range(0, rows, height) for left in range(0, columns, width)]
    return [read_stamp(frame[top : top + height, left : left + width]) for left, top in corners]
