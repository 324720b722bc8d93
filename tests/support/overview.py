"""Asks the routes of a survey as the pages would."""

import numpy as np
import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from episode_browser import library
from episode_browser.links import Address
from episode_browser.overview import overview_routes, survey_of

from .recordings import write_arms
from .remote import restart

CLIENT = TestClient(Starlette(routes=overview_routes()), headers={"X-Episode-Browser": "1"})


class Page:
    """What a Dataset page and its players would ask."""

    def __init__(self, source, **more):
        self.address = Address.of(library.dataset_at(Address(str(source), **more)))
        self.url = f"/datasets/{library.dataset_token(self.address)}"

    @property
    def survey(self):
        return survey_of(self.address, library.dataset_at(self.address))

    def get(self, route, **parameters):
        answer = CLIENT.get(f"{self.url}/{route}", params=parameters)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def wait(self):
        for thread in self.survey.run.threads:
            thread.join()
        return self.get("progress")

    def scan(self, do="rows"):
        CLIENT.post(f"{self.url}/scan", json={"do": do})
        return self.wait()

    def ids(self, **parameters):
        return [row["id"] for row in self.get("episodes", **parameters)["rows"]]

    def player(self, episode):
        return f"/episodes/{library.open_episode(self.address, self.survey.dataset, episode).token}"

    def review(self, episode, **change):
        return CLIENT.post(f"{self.player(episode)}/review", json=change).json()["change"]

    def review_all(self, verdict, **parameters):
        body = {"verdict": verdict, "selection": self.get("episodes", **parameters)["selection"]}
        return CLIENT.post(f"{self.url}/review", params=parameters, json=body)

    def take_in(self, content):
        return CLIENT.post(f"{self.url}/import", params={"name": "mine"}, content=content)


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
