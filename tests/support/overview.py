"""Asks the routes of a dataset as the pages would."""

from uuid import uuid4

import numpy as np
import pytest
from starlette.testclient import TestClient

from episode_browser.links import Address
from episode_browser.server.routes import api_app
from episode_browser.server.routes.reviews.serialisers import shown
from episode_browser.server.state import Workspace
from episode_browser.settings import Settings

from .recordings import write_arms
from .remote import restart

WORKSPACE = Workspace(Settings())
CLIENT = TestClient(api_app(WORKSPACE), headers={"X-Episode-Browser": "1"})


class Page:
    """What a Dataset page and its players would ask."""

    def __init__(self, source, author="ann", **more):
        self.author = author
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
        self.dataset_scan.job.ended.wait()
        return self.get("progress")

    def scan(self, do="rows"):
        CLIENT.post(f"{self.url}/scan", json={"do": do})
        return self.wait()

    def ids(self, **parameters):
        return [row["id"] for row in self.get("episodes", **parameters)["rows"]]

    def settled(self, **parameters):
        """Returns the listing once its search of steps has ended."""
        while (listing := self.get("episodes", **parameters))["isSearching"]:
            pass
        return listing

    def player(self, episode):
        return f"/episodes/{WORKSPACE.datasets.open_episode(self.address, self.dataset_scan.dataset, episode).token}"

    def status(self, episode, **parameters):
        return CLIENT.get(f"{self.player(episode)}/findings", params=parameters).json()

    def shown(self, episode):
        """What a player that opens now is told of its recording."""
        scan = self.dataset_scan
        return shown(scan.review_store.catalogue, WORKSPACE.datasets.open_episode(self.address, scan.dataset, episode))

    def post(self, route, parameters=None, **body):
        body = {"request": uuid4().hex, "author": self.author} | body
        answer = CLIENT.post(f"{self.url}/{route}", params=parameters, json=body)
        answer.request_id = body["request"]
        return answer

    def edit(self, episode, shown=None, **edit):
        return self.post("review", episodes=[episode], shown=shown or self.shown(episode), edit=edit)

    def review(self, episode, **edit):
        """Returns what `undo` takes."""
        answer = self.edit(episode, **edit)
        assert answer.status_code == 200, answer.text
        return answer.request_id

    def note(self, episode, text, step=None):
        return self.review(episode, note={"id": uuid4().hex, "text": text, "step": step})

    def undo(self, request):
        return self.post("undo", undo=request).json()

    def edit_all(self, edit, **parameters):
        return self.post("review", parameters, selection=self.get("episodes", **parameters)["selection"], edit=edit)

    def review_all(self, verdict, **parameters):
        return self.edit_all({"verdict": verdict}, **parameters)

    def preview(self, content):
        return CLIENT.post(f"{self.url}/preview-import", params={"name": "mine"}, content=content)

    def take_in(self, content):
        if (preview := self.preview(content)).status_code != 200:
            return preview
        parameters = {"name": "mine", "stamp": preview.json()["stamp"], "request": uuid4().hex, "author": self.author}
        answer = CLIENT.post(f"{self.url}/import", params=parameters, content=content)
        answer.request_id = parameters["request"]
        return answer

    def exported(self, *keys):
        """By episode, these keys of the reviews that apply."""
        rows = [row for row in self.get("reviews.json")["reviews"] if row["applies"]]
        return {row["episode"]: row.get(keys[0]) if len(keys) == 1 else tuple(map(row.get, keys)) for row in rows}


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
