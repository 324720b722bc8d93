"""Thumbnails: the right frame, decoded once."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image

from loaders.readers import VideoCamera

from ...support import lerobot as make
from ...support.overview import CLIENT, Page
from ...support.recordings import write_arms
from ...support.remote import restart
from ...support.stamps import read_stamp

pytestmark = pytest.mark.usefixtures("cold", "data")


def ask(page, episode, **parameters):
    return CLIENT.get(f"{page.url}/thumbnails/{episode}", params={"edition": page.dataset_scan.name} | parameters)


def seen(answer):
    return tuple(read_stamp(np.asarray(Image.open(io.BytesIO(answer.content))))), int(answer.headers["X-Step"])


def test_a_restart_decodes_nothing_but_a_replaced_video_is_noticed(tmp_path, monkeypatch):
    root = write_arms(tmp_path / "arms", 3, [make.FRONT], steps=20)
    assert [seen(ask(Page(root), 1, at=at)) for at in (0, 50, 100)] == [((1, step), step) for step in (0, 10, 20)]
    restart()
    with monkeypatch.context() as patch:
        patch.setattr(VideoCamera, "picture", None)
        assert seen(ask(Page(root), 1, at=50)) == ((1, 10), 10)
    _, second, third = sorted(root.glob("videos/**/*.mp4"))
    shutil.copy(third, second)
    restart()
    assert seen(ask(Page(root), 1, at=50)) == ((2, 10), 10)


@pytest.mark.parametrize(
    ("parameters", "status"),
    [
        ({"at": 101}, 400),
        ({"height": 5000}, 400),
        ({"step": "x"}, 400),
        ({"step": 14}, 422),
        ({"camera": "x"}, 422),
        ({"edition": "old"}, 404),
    ],
)
def test_no_other_frame_stands_in(originals, parameters, status):
    assert ask(Page(originals / "v2"), 1, **parameters).status_code == status
