"""The routes of the Evaluate tab."""

import numpy as np
import pytest
from starlette.testclient import TestClient

from episode_browser.server import launch
from episode_browser.server.routes import api_app
from episode_browser.server.routes.dataset import evaluating
from episode_browser.server.routes.endpoint import OWN_PAGE
from episode_browser.settings import Settings
from loaders.sources import Policy

from ...support.overview import CLIENT, Page
from ...support.predictions import save_predictions
from ...support.rollouts import STEPS, write_columns, write_rollouts

pytestmark = pytest.mark.usefixtures("data")


def rates(page, **asked):
    while (answer := CLIENT.post(f"{page.url}/rates", json=asked).json())["isRunning"]:
        pass
    return answer


def test_every_kind_of_group_has_a_condition_that_lists_its_episodes(tmp_path):
    page = Page(write_rollouts(tmp_path / "run", "ssfsff"))
    columns = {"my policy": ["it's"] * 3 + ["b"] * 3, "rate": [0.1, 1e-7] * 3, "lit": ["true", "false", "true"] * 2}
    page.dataset_scan.add_columns("mine.csv", write_columns(tmp_path / "mine.csv", **columns).read_bytes())
    page.scan()
    for tag in "dark", "far":
        page.review(1, tag=tag)
    assert rates(page)["per"] == "my policy"
    for per in *columns, "task", "tags":
        groups = rates(page, per=per)["rates"]["groups"]
        listed = [page.ids(where=f"{each['condition']} and outcome = 'success'") for each in groups]
        assert (len(groups), list(map(len, listed))) == (2, [each["successes"] for each in groups])
        assert sorted(episode for each in listed for episode in each) == [0, 1, 3]


def test_a_dataset_that_does_not_open_or_comes_twice_hides_no_other(tmp_path):
    page, other = Page(write_rollouts(tmp_path / "a", "sf")), write_rollouts(tmp_path / "b", "sss")
    page.scan()
    answer = rates(page, **{"b.source": f"{tmp_path}/gone", "c.source": str(other), "d.source": f"{other}/"})
    assert [(each["name"], each["outcomes"]) for each in answer["rates"]["groups"]] == [
        ("a", [[1, 1, 0], [0, 0, 0]]),
        ("b", [[0, 0, 0], [3, 0, 0]]),
    ]
    gone, _, twice = (each["problem"] for each in answer["others"])
    assert "no such folder" in gone
    assert "here already" in twice
    assert "no column 'nothing'" in rates(page, per="nothing")["problem"]


def test_a_shared_server_opens_nothing_that_it_was_not_given(tmp_path):
    given, private = write_rollouts(tmp_path / "given", "sf"), write_rollouts(tmp_path / "private", "ss")
    predictions = save_predictions(tmp_path / "act", {0: np.zeros((STEPS, 3))})
    workspace = launch.prepare(str(given), Settings(policy=Policy(restricted=True)), None, [])
    client = TestClient(api_app(workspace), headers={OWN_PAGE: "1"})
    url, asked = f"/datasets/{workspace.datasets.token_for(workspace.settings.start)}", {"b.source": str(private)}
    answer = client.post(f"{url}/rates", json=asked).json()
    assert (len(answer["datasets"]), "not started with" in answer["others"][0]["problem"]) == (1, True)
    refusal = client.post(f"{url}/with-predictions", json={"location": str(predictions)})
    assert (refusal.status_code, "not started with" in refusal.text) == (422, True)
    assert TestClient(api_app(workspace)).post(f"{url}/rates", json=asked).status_code == 403


def test_a_search_of_steps_goes_on_until_every_episode_is_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(evaluating, "SEARCH_S", 0)
    page = Page(write_rollouts(tmp_path / "run", "ssfsff"))
    page.scan()
    (group,) = rates(page, per="-", among='"action[0]" >= 200')["rates"]["groups"]
    assert (group["successes"], group["trials"]) == (1, 4)
