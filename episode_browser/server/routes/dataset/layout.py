"""What the layout editor shows, and what it sends."""

from dataclasses import asdict, replace
from typing import Any

from ....layouts import NO_LAYOUT, remember_layout
from ....links import Address
from ....loaders.errors import UnclearEpisodesError
from ....loaders.model import Dataset, Layout, Role
from ..endpoint import Call
from ..reviews.serialisers import why_not_review

MAX_CHOICES = 300


def layout_spec(dataset: Dataset) -> dict[str, Any]:
    inference = dataset.inference
    return asdict(inference) | {
        "episode_choices": inference.episode_choices[:MAX_CHOICES],
        "given": dataset.layout.as_json,
        "roles": list(Role),
        "isGuessed": bool(inference.episodes or inference.clock or dataset.layout.text),
    }


def change(call: Call) -> dict[str, Any]:
    """Tries the layout, then stores it. A visitor who may not review gets it for their own link only."""
    layout = Layout.of(call.json())
    address = replace(call.scan.address, layout=layout.text)
    try:
        dataset = call.workspace.datasets.at(address)
        identity = dataset.identity
    except UnclearEpisodesError as unclear:  # nothing can be inferred, so the page asks again
        dataset, identity = None, unclear.identity
    if not why_not_review(call):
        remember_layout(identity, layout)
    if dataset is None:
        query = replace(address, layout=layout.text or NO_LAYOUT).query()
        return {"address": query, "keepsSteps": False, "first": None}
    before = call.scan.dataset.inference
    keeps_steps = (dataset.inference.episodes, dataset.inference.clock) == (before.episodes, before.clock)
    return {"address": Address.of(dataset).query(), "keepsSteps": keeps_steps, "first": dataset.episode_ids[0]}
