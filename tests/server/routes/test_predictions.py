"""What the pages are told of predictions, and who may read them."""

import json
import struct

import numpy as np
import pytest
from starlette.testclient import TestClient

from episode_browser.curation import policies
from episode_browser.server import launch
from episode_browser.server.routes import api_app
from episode_browser.server.routes.endpoint import OWN_PAGE
from episode_browser.settings import Settings
from loaders.sources import Policy

from ...support import lerobot as make
from ...support.overview import CLIENT, Page
from ...support.predictions import save_predictions, true_chunks

pytestmark = pytest.mark.usefixtures("data")


def chunks_for(episode, offset=0):
    return true_chunks(make.action_of(episode, make.LENGTHS[episode]), 4, every=2) + offset


def in_player(client, **link):
    manifest = client.get("/open", params=link).json()
    content = client.get(f"{manifest['urls']['episode']}/predictions").content
    (size,) = struct.unpack_from("<I", content)
    return json.loads(content[4 : 4 + size]), np.frombuffer(content[4 + size :], "<f4")


def settled(page):
    page.get("predictions")
    page.dataset_scan.policies.job.ended.wait()
    return page.get("predictions")["policies"]


def test_the_player_gets_each_policys_chunks_or_the_reason_why_not(v2, tmp_path):
    good = save_predictions(tmp_path / "good", {1: chunks_for(1, 0.5)})
    other = save_predictions(tmp_path / "other", {0: chunks_for(0)})
    link = f"a={tmp_path}/gone|b={other}|c={good}"
    (missing, without, found), values = in_player(CLIENT, source=str(v2), episode=1, predictions=link)
    assert "no such folder" in missing["problem"]
    assert without == {"name": "b", "problem": None, "chunks": None}
    assert found["chunks"]["steps"] == list(range(0, make.LENGTHS[1], 2))
    np.testing.assert_array_equal(values, chunks_for(1, 0.5)[::2].ravel())


def test_a_link_without_an_episode_opens_the_first_that_has_predictions(v2, tmp_path):
    folder = save_predictions(tmp_path / "held-out", {3: chunks_for(3), 4: chunks_for(4)})
    assert CLIENT.get("/open", params={"source": str(v2), "predictions": str(folder)}).json()["id"] == 3


def test_a_folder_is_followed_while_a_script_writes_it(v2, tmp_path, monkeypatch):
    monkeypatch.setattr(policies, "RETRY_S", 0)
    page = Page(v2, predictions=f"mine={tmp_path}/later")
    assert "no such folder" in settled(page)[0]["problem"]
    page.dataset_scan.policies.job.ended.wait()
    save_predictions(tmp_path / "later", {0: chunks_for(0, 1)})
    assert settled(page)[0]["figures"]["error_by_horizon"][0] == [1, 1, 1]
    version = page.get("progress")["version"]
    save_predictions(tmp_path / "later", {0: chunks_for(0, 2), 2: chunks_for(2, 3)})
    assert settled(page)[0]["figures"]["episodes"] == 2
    assert page.get("progress")["version"] != version
    assert page.ids(where="error_mine > 0", sort="error_mine desc") == [2, 0]


def test_a_shared_server_reads_only_the_predictions_that_it_was_given(v2, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    given, private = (save_predictions(outside / name, {0: chunks_for(0)}) for name in ("given", "private"))
    workspace = launch.prepare(str(v2), Settings(policy=Policy(restricted=True)), None, [str(given)])
    client, start = TestClient(api_app(workspace), headers={OWN_PAGE: "1"}), workspace.settings.start
    assert start.predictions == "given=root://given"
    assert in_player(client, **start.query(0))[0][0]["chunks"]["horizon"] == 4
    for place, words in (
        (private, "not started with"),
        (outside / "absent", "not started with"),
        ("root://given/../private", "outside"),
    ):
        (refused,), values = in_player(client, source=start.source, episode=0, predictions=f"x={place}")
        assert words in refused["problem"]
        assert not len(values)
