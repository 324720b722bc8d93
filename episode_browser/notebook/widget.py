"""The widget. web/hosts/notebook.js is its other half."""

import json
from contextlib import suppress
from typing import Any
from uuid import uuid4

import anywidget
import traitlets

from ..curation.selection import Selection
from ..links import Address
from ..loaders.errors import DatasetError, counted
from ..loaders.model import Dataset
from ..player.bundle import bundle, style_sheet
from ..server.routes.opening import describe
from .kernel import kernel_server

ENTRY = "hosts/notebook.js"


class EpisodePlayer(anywidget.AnyWidget):
    _esm = f'export default {bundle(ENTRY)}("{ENTRY}");\n'
    _css = style_sheet()
    _base = traitlets.Unicode().tag(sync=True)
    _manifest = traitlets.Unicode().tag(sync=True)
    height = traitlets.CInt().tag(sync=True)
    episode = traitlets.CInt(-1).tag(sync=True)
    step = traitlets.CInt().tag(sync=True)

    def __init__(self, dataset: Dataset, episode: int, step: int, height: int, *, has_neighbours: bool) -> None:
        # The workspace holds data in memory only for as long as a widget does.
        self._dataset = kernel_server().workspace.datasets.add(dataset)
        self._has_neighbours, self._length = has_neighbours, 0
        super().__init__(_base=f"kernel:{uuid4().hex}", height=height)
        self.episode = episode
        self.step = step
        self.on_msg(self._answer)

    @traitlets.validate("episode")
    def _check_episode(self, proposal: dict[str, int]) -> int:
        self._dataset.position_of(proposal["value"])
        return proposal["value"]

    @traitlets.validate("step")
    def _check_step(self, proposal: dict[str, int]) -> int:
        if not 0 <= proposal["value"] < max(self._length, 1):
            raise IndexError(f"step {proposal['value']} is outside an episode of {counted(self._length, 'step')}")
        return proposal["value"]

    @traitlets.observe("episode")
    def _begin_episode(self, _: object) -> None:
        with self.hold_sync():
            self.step = 0
            self._open()

    def _open(self) -> None:
        workspace = kernel_server().workspace
        self._dataset = workspace.datasets.at(Address.of(self._dataset))
        described, _ = describe(workspace, self._dataset, self.episode, Selection(), self._base, wait=True)
        neighbours = described["neighbours"] if self._has_neighbours else [self.episode]
        self._length = described["length"]
        self._manifest = json.dumps({**described, "neighbours": neighbours, "isReadOnly": True})

    def _answer(self, _widget: object, request: dict[str, Any], _buffers: object) -> None:
        def reply(status: int, content: bytes) -> None:
            self.send({"id": request["id"], "status": status}, [content])

        if request.get("reopen"):
            with suppress(DatasetError):  # the player goes on saying that the dataset has changed
                self._open()
        else:
            kernel_server().ask(request["method"], request["path"], request.get("body"), reply)

    def __repr__(self) -> str:
        return f"EpisodePlayer(episode={self.episode}, step={self.step})"
