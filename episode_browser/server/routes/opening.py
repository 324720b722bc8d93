"""Reads an episode for whatever plays it: a page of the app, an embedded player or a notebook."""

import json
from contextlib import suppress
from functools import partial

import anyio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ...curation.columns import own_columns_of
from ...curation.selection import Selection
from ...curation.table import neighbourhood
from ...links import Address
from ...loaders.errors import DatasetError
from ...loaders.model import Dataset
from ...loaders.sources import Activity, noting_failures
from ...player.curves import own_curves
from ...player.manifest import NEIGHBOURS, manifest
from ...player.payloads import Manifest
from ...summary import dataset_name
from ..state import OpenEpisode, Workspace
from ..state.datasets import linked_episode
from ..state.prefetch import prefetch
from .dataset.layout import layout_spec
from .endpoint import OWN_PAGE
from .reviews.serialisers import shown
from .serving import NO_STORE, answer_in_thread
from .space import tile_offer

ONLY_CACHED = "x-only-cached"
"""A request with this header downloads nothing, and gets an empty answer if its episode needs a download."""

_OPENING = anyio.CapacityLimiter(16)


def dataset_urls(base: str, token: str) -> dict[str, str]:
    return {"dataset": f"{base}/datasets/{token}", "lastReview": f"{base}/last-review", "api": base}


def describe(
    workspace: Workspace,
    dataset: Dataset,
    episode_id: int,
    selection: Selection,
    base: str,
    *,
    wait: bool = False,
) -> tuple[Manifest, OpenEpisode]:
    """`base` is the address of the routes."""
    address = Address.of(dataset)
    scan = workspace.scans.of(address, dataset)
    with noting_failures():  # so that a file which does not arrive is waited for once
        opened = workspace.datasets.open_episode(address, dataset, episode_id, wait=wait)
        meanings = scan.scanner.meanings_for(opened.episode)
        if own_columns_of(scan).current().step_names and opened.has_arrived:
            scan = workspace.scans.showing(address, dataset, opened)  # Its digest proves which rows are its own.
        curves, descriptions = own_curves(dataset, opened.episode, own_columns_of(scan).current())
        plotted = workspace.datasets.with_curves(opened, curves)
        described = manifest(dataset, plotted.episode, meanings, opened.error)
        described["descriptions"] |= descriptions
        described["space"] = tile_offer(workspace, dataset, opened.episode, meanings)
    described["layout"], described["shown"] = layout_spec(dataset, meanings), shown(scan.review_store.catalogue, opened)
    described["isShared"] = workspace.settings.is_shared
    described["filter"], described["name"] = selection.query(), dataset_name(dataset)
    described["urls"] = dataset_urls(base, workspace.datasets.token_for(address))
    described["urls"]["episode"] = f"{base}/episodes/{plotted.token}"
    if selection.query():
        near = neighbourhood(scan, selection, dataset.position_of(episode_id), NEIGHBOURS)
        described["neighbours"] = near["neighbours"]
    return described, opened


def prefetch_next(workspace: Workspace, dataset: Dataset, described: Manifest) -> None:
    if later := described["neighbours"][described["neighbours"].index(described["id"]) + 1 :]:
        prefetch(workspace.datasets, Address.of(dataset), dataset, later[0])


def _linked(workspace: Workspace, request: Request) -> Response:
    start, query = workspace.settings.start, request.query_params
    if (address := Address.from_query(query) or (start and Address.from_query(start.query() | dict(query)))) is None:
        raise DatasetError("The link", "it names no dataset", "Add source=LOCATION to it.")
    workspace.scans.note_watching()
    dataset = workspace.datasets.as_linked(address, query)
    episode_id = linked_episode(dataset, {"source": address.source, **query})
    described, _ = describe(workspace, dataset, episode_id, Selection.from_query(query), request.scope["root_path"])
    return Response(json.dumps(described), 200, NO_STORE, "application/json")


def _linked_if_cached(workspace: Workspace, request: Request) -> Response:
    """Whatever goes wrong is left for the page to explain."""
    activity = Activity(is_patient=False, may_download=False)
    with suppress(DatasetError):
        answer = activity.run(partial(_linked, workspace, request))
        activity.raise_if_missed()
        return answer
    return Response(None, 204, NO_STORE)


def opening_routes(workspace: Workspace) -> list[BaseRoute]:
    async def linked(request: Request) -> Response:
        """Takes the parameters of a link, and opens no more than that link's page would."""
        if OWN_PAGE not in request.headers:
            raise HTTPException(403, "Only this app's own pages may open a dataset.")
        respond = _linked_if_cached if ONLY_CACHED in request.headers else _linked
        return await answer_in_thread(partial(respond, workspace, request), _OPENING)

    return [Route("/open", linked)]
