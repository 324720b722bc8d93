"""What the player's routes send."""

import csv
import io
import struct

import numpy as np
import pytest
from PIL import Image
from starlette.applications import Starlette
from starlette.testclient import TestClient

from episode_browser.links import Address
from episode_browser.server.routes.player import player_routes
from episode_browser.server.state import Workspace
from episode_browser.settings import Settings

from ...support import lerobot as make
from ...support.stamps import read_stamp, stamp

WORKSPACE = Workspace(Settings())
CLIENT = TestClient(Starlette(routes=player_routes(WORKSPACE)))


def url_of(root, episode):
    address = Address(str(root))
    return f"/episodes/{WORKSPACE.datasets.open_episode(address, WORKSPACE.datasets.at(address), episode).token}"


def records(url):
    body, found = CLIENT.get(url).content, {}
    while body:
        step, kind, size = struct.unpack_from("<IBI", body)
        found[step], body = body[9 : 9 + size].decode() if kind else body[9 : 9 + size], body[9 + size :]
    return found


def picture(data):
    return Image.open(io.BytesIO(data))


def test_small_frames_travel_losslessly_and_large_ones_as_jpeg(v3, tmp_path):
    small = records(f"{url_of(v3, 4)}/frames/0?steps=24,3")
    assert {step: read_stamp(picture(data)) for step, data in small.items()} == {24: (4, 24), 3: (4, 3)}
    assert picture(small[3]).format == "PNG"
    large = url_of(make.write_v2(tmp_path / "large", [5], size=(320, 240)), 0)
    assert picture(records(f"{large}/frames/1?steps=2")[2]).format == "JPEG"
    saved = picture(CLIENT.get(f"{large}/frames/1/2.png").content)
    assert (saved.format, saved.size, read_stamp(saved)) == ("PNG", (320, 240), (0, 2))


def test_frames_are_no_taller_than_asked(tmp_path):
    root = make.write_v2(tmp_path / "large", [5], size=(640, 480))
    make.put_column(make.v2_rows(root, 0), "still", [{"bytes": make.png(stamp(0, 2, (640, 480)))}] * 5, make.IMAGE)
    for camera in 0, 2:
        for asked, size in (120, (160, 120)), (900, (640, 480)):
            sent = picture(records(f"{url_of(root, 0)}/frames/{camera}?steps=2&height={asked}")[2])
            assert (sent.size, read_stamp(sent)) == (size, (0, 2))


def test_stored_images_pass_through_and_a_broken_one_fails_alone(v2):
    files = [make.png(stamp(3, step), "JPEG") for step in range(9)]
    files[0], files[2] = b"junk", files[2][:-300]
    make.put_column(make.v2_rows(v2, 3), "image", [{"bytes": file} for file in files], make.IMAGE)
    sent = records(f"{url_of(v2, 3)}/frames/2?steps=0,1,2")
    assert sent[1] == files[1]
    assert "image at step 0 is not an image" in sent[0]
    assert "image at step 2 cannot be decoded" in sent[2]


def test_depth_is_coloured_on_one_scale_for_the_episode(v2):
    frames = [np.full((32, 32), 1000 + 100 * step, np.uint16) for step in range(9)]
    frames[0][0, 0] = 0
    make.put_column(make.v2_rows(v2, 3), "depth", [{"bytes": make.png(frame)} for frame in frames], make.IMAGE)
    near, far = map(picture, records(f"{url_of(v2, 3)}/frames/2?steps=0,8").values())
    viridis_ends = (253, 231, 37), (68, 1, 84)
    assert (near.getpixel((5, 5)), far.getpixel((5, 5))) == viridis_ends
    assert near.getpixel((0, 0)) == (0, 0, 0)


def test_signals_and_csv(v2):
    make.put_column(make.v2_rows(v2, 3), "=cmd", [0.1] * 8 + [float("nan")])
    url = url_of(v2, 3)
    values = np.frombuffer(CLIENT.get(f"{url}/signals?signals=0").content, "<f8")
    np.testing.assert_array_equal(values.reshape(3, 9).T, make.action_of(3, 9))
    rows = list(csv.DictReader(io.StringIO(CLIENT.get(f"{url}/signals.csv").text)))
    assert [(row["step"], row["action[elbow]"], row["next.done"], row["'=cmd"]) for row in rows[7:]] == [
        ("7", "307.25", "false", "0.1"),
        ("8", "308.25", "true", "nan"),
    ]


def test_bytes_are_described_and_not_sent(v2):
    make.put_column(make.v2_rows(v2, 3), "blob", [b"abc"] * 9)
    (details,) = CLIENT.get(f"{url_of(v2, 3)}/details?steps=5&fields=0,1").json()["steps"]
    assert details == {"step": 5, "fields": [[make.TASKS[1]], ["3 bytes, SHA-256 ba7816bf8f01…"]]}


@pytest.mark.parametrize(
    "path", ["frames/0?steps=9", "frames/0?steps=-1", "frames/0", "frames/7?steps=0", "frames/0/9.png"]
)
def test_requests_outside_the_episode_are_refused(v3, path):
    assert CLIENT.get(f"{url_of(v3, 3)}/{path}").status_code in (400, 404)


def test_a_token_outlives_eviction_but_not_an_edit(v2):
    url = url_of(v2, 1)
    WORKSPACE.datasets._episodes.clear()
    assert read_stamp(picture(records(f"{url}/frames/0?steps=5")[5])) == (1, 5)
    make.put_column(make.v2_rows(v2, 1), "next.reward", [1.0] * 14)
    WORKSPACE.datasets._episodes.clear()
    assert CLIENT.get(f"{url}/frames/0?steps=5").status_code == 404
    assert url_of(v2, 1) != url
