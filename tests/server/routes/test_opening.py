"""A request that may only use the cache downloads nothing, and leaves no trace of what it lacked."""

import pytest
from starlette.testclient import TestClient

from episode_browser.server.routes import api_app
from episode_browser.server.state import Workspace
from episode_browser.settings import Settings
from loaders.sources import Policy

from ...support import hdf5, lerobot
from ...support.hub import TOKEN
from ...support.remote import restart, settle

pytestmark = pytest.mark.usefixtures("data")
WRITERS = {
    "v3": lambda folder: lerobot.write_v3(folder, [5, 6, 7], per_file=dict.fromkeys(lerobot.EPISODES_PER_FILE, 1)),
    "v2": lambda folder: lerobot.write_v2(folder, [5, 6, 7]),
    "aloha": lambda folder: hdf5.write_aloha(folder, [0, 1, 2]),
}


def new_server(**settings):
    restart()
    return TestClient(api_app(Workspace(Settings(**settings))), headers={"X-Episode-Browser": "1"})


def if_cached(client, hub, link):
    settle()
    hub.forget()
    answer = client.get("/open", params=link, headers={"X-Only-Cached": "1"})
    settle()
    assert [request.path for request in hub.everything() if "/revision/" not in request.path] == []
    return answer.json() if answer.status_code == 200 else answer.status_code


@pytest.mark.parametrize("kind", WRITERS)
def test_only_a_cached_episode_opens_and_a_miss_spoils_nothing(hub, tmp_path, kind):
    hub.push("org/set", WRITERS[kind](tmp_path / "set"))
    client, first, last = new_server(), *({"source": "org/set", "episode": number} for number in (0, 2))
    assert if_cached(client, hub, first) == 204
    client.get("/open", params=first)
    assert if_cached(client, hub, last) == 204
    whole = client.get("/open", params=last).json()
    assert (whole["id"], whole["error"], whole["warnings"]["announced"]) == (2, None, [])
    assert [camera.get("error") for camera in whole["cameras"]] == [None] * max(len(whole["cameras"]), 1)
    cached = if_cached(new_server(), hub, last)
    same = "urls", "length", "cameras", "declared", "notes", "warnings"
    assert [cached[key] for key in same] == [whole[key] for key in same]


def test_what_was_cached_with_a_token_stays_closed_to_visitors(hub, v2, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    link = {"source": "org/own", "revision": hub.push("org/own", v2, access="private")}
    assert new_server().get("/open", params=link).status_code == 200
    assert if_cached(new_server(), hub, link)["id"] == 0
    assert if_cached(new_server(policy=Policy(hub_token=False)), hub, link) == 204
