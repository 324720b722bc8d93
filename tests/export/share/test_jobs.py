"""A shared server makes few and small files, and only of what its visitors may open."""

import threading
import time

import pytest
from starlette.testclient import TestClient

from episode_browser.server.routes import api_app
from episode_browser.server.state import Workspace
from episode_browser.server.state import clip_jobs as jobs
from episode_browser.settings import Settings
from loaders.sources import Policy, Root

from ...support import lerobot as make
from ...support.clips import link_to

ASKED = {"link": link_to("root://data/v2", episode=1), "kind": "mp4", "bare": True}


@pytest.fixture
def visitor(v2):
    settings = Settings(policy=Policy(restricted=True, roots=(Root("data", str(v2.parent)),)))
    with TestClient(api_app(Workspace(settings)), headers={"X-Episode-Browser": "1"}) as client:
        yield client


def finished(visitor, job):
    while not (state := visitor.post(f"/shares/{job['id']}/state", json={}).json())["isReady"] and not state["failure"]:
        time.sleep(0.05)
    return state


def test_two_at_once_and_a_place_comes_free(visitor, monkeypatch):
    first, second = (finished(visitor, visitor.post("/shares", json=ASKED).json()) for _ in range(2))
    assert "making 2 files already" in visitor.post("/shares", json=ASKED).text
    assert visitor.get(f"/shares/{first['id']}/file").content[4:8] == b"ftyp"
    visitor.post(f"/shares/{first['id']}/end", json={})
    assert visitor.post("/shares/plan", json=ASKED).json()["name"] == "v2-episode-1-steps-0-13.mp4"
    monkeypatch.setattr(jobs, "ABANDONED_S", 0)
    for thread in threading.enumerate():
        if thread.name == "clip":
            thread.join()
    assert visitor.get(f"/shares/{second['id']}/file").status_code == 410


def test_a_long_episode_and_a_folder_outside_the_roots_are_refused(visitor, tmp_path, originals):
    make.write_v2(tmp_path / "long", [3001], cameras=())
    for link, message in (link_to("root://data/long"), "the limit is 3,000"), (link_to(originals / "v2"), "--root"):
        assert message in visitor.post("/shares/plan", json=ASKED | {"link": link}).text
        assert message in finished(visitor, visitor.post("/shares", json=ASKED | {"link": link}).json())["failure"]
    assert "--root" in visitor.get("/open", params={"source": str(originals / "v2")}).text


def test_another_sites_page_can_neither_open_nor_make_anything(visitor):
    visitor.headers.clear()
    assert visitor.post("/shares", json=ASKED).status_code == 403
    assert visitor.get("/open?source=root://data/v2").status_code == 403
