"""Asks the routes of a dataset as the pages would."""

import numpy as np
import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from episode_browser.api.dataset import dataset_routes
from episode_browser.links import Address
from episode_browser.settings import Settings
from episode_browser.workspace import Workspace

from .recordings import write_arms
from .remote import restart

WORKSPACE = Workspace(Settings())
CLIENT = TestClient(Starlette(routes=dataset_routes(WORKSPACE)), headers={"X-Episode-Browser": "1"})


class Page:
    """What a Dataset page and its players would ask."""

    def __init__(self, source, **more):
        self.address = Address.of(WORKSPACE.datasets.at(Address(str(source), **more)))
        self.url = f"/datasets/{WORKSPACE.datasets.token_for(self.address)}"

    @property
    def dataset_scan(self):
        return WORKSPACE.scans.of(self.address, WORKSPACE.datasets.at(self.address))

    def get(self, route, **parameters):
        answer = CLIENT.get(f"{self.url}/{route}", params=parameters)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def wait(self):
        assert self.dataset_scan.run.ended.wait(60)
        return self.get("progress")

    def scan(self, do="rows"):
        CLIENT.post(f"{self.url}/scan", json={"do": do})
        return self.wait()

    def ids(self, **parameters):
        return [row["id"] for row in self.get("episodes", **parameters)["rows"]]

    def player(self, episode):
        return f"/episodes/{WORKSPACE.datasets.open_episode(self.address, self.dataset_scan.dataset, episode).token}"

    def review(self, episode, **change):
        return CLIENT.post(f"{self.player(episode)}/review", json=change).json()["change"]

    def review_all(self, verdict, **parameters):
        body = {"verdict": verdict, "selection": self.get("episodes", **parameters)["selection"]}
        return CLIENT.post(f"{self.url}/review", params=parameters, json=body)

    def take_in(self, content):
        return CLIENT.post(f"{self.url}/import", params={"name": "mine"}, content=content)


def forbid_reviews(monkeypatch):
    """As a shared server that was started without --allow-reviews."""
    monkeypatch.setattr(WORKSPACE.scans, "settings", Settings(may_review=False))
    restart()


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("EPISODE_BROWSER_DATA", str(tmp_path / "data"))
    restart()
    yield tmp_path / "data"
    restart()


def spoil(episode, state):
    state[50, 1] = np.nan if episode == 3 else state[50, 1]
    state[70:, 0] -= 2 * np.pi * (episode == 5)


@pytest.fixture
def arms(tmp_path):
    return write_arms(tmp_path / "arms", 8, (), spoil=spoil)
