"""What every route of a dataset does first: find what its token names, and check who may change what."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import anyio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ...curation import columns
from ...curation.reviews.files.reading import LARGEST_FILE
from ...loaders.sources import OnePerKey
from ..state import DatasetScan, OpenEpisode, Workspace
from .serving import NO_STORE, answer_in_thread, unknown_token

SMALL_BODY = 200_000
UPLOADS = {"import": LARGEST_FILE, "preview-import": LARGEST_FILE, "add-columns": columns.LARGEST_FILE}
OWN_PAGE = "x-episode-browser"  # another site's page cannot set a header on a request to this server
THREADS = 4

_THREADS = OnePerKey(lambda: anyio.CapacityLimiter(THREADS))


@dataclass(frozen=True)
class Call:
    """One request, with what its token names."""

    workspace: Workspace
    scan: DatasetScan
    path: Mapping[str, Any]
    query: Mapping[str, str]
    headers: Mapping[str, str]
    body: bytes
    episode: OpenEpisode | None

    @property
    def opened(self) -> OpenEpisode:
        """Only the routes of an episode may use it."""
        assert self.episode is not None
        return self.episode

    def json(self) -> dict[str, Any]:
        return as_object(self.body)


def as_object(body: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(body))
    except (RecursionError, TypeError, ValueError):
        raise HTTPException(400, "The request is not a JSON object.") from None


async def body_of(request: Request, most: int) -> bytes:
    body = bytearray()
    if request.method == "POST" and OWN_PAGE not in request.headers:
        raise HTTPException(403, "Only this app's own pages may change anything.")
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise HTTPException(413, "The request is too large.")
    return bytes(body)


Handler = Callable[[Call], Mapping[str, object] | Response | None]


def routes_for(workspace: Workspace, reading: Mapping[str, Handler], posted: Mapping[str, Handler]) -> list[BaseRoute]:
    routes: list[BaseRoute] = []
    for method, handlers in ("GET", reading), ("POST", posted):
        for path, handler in handlers.items():
            largest = UPLOADS.get(path.rpartition("/")[2], SMALL_BODY) if workspace.settings.may_review else SMALL_BODY
            endpoint = _endpoint_for(workspace, handler, largest, for_episode=path.startswith("episodes"))
            routes.append(Route(f"/{path}", endpoint, methods=[method]))
    return routes


def _endpoint_for(
    workspace: Workspace, handler: Handler, largest_body: int, *, for_episode: bool
) -> Callable[[Request], Awaitable[Response]]:
    def respond(request: Request, body: bytes) -> Response:
        if (call := _call_for(workspace, request, body, for_episode=for_episode)) is None:
            return unknown_token()
        answer = handler(call)
        return (
            answer if isinstance(answer, Response) else Response(json.dumps(answer), 200, NO_STORE, "application/json")
        )

    async def endpoint(request: Request) -> Response:
        body = await body_of(request, largest_body)
        # A gallery that waits for a server must not hold up the rest of its page, or other datasets.
        threads = _THREADS[request.path_params["token"], handler]
        return await answer_in_thread(partial(respond, request, body), threads)

    return endpoint


def _call_for(workspace: Workspace, request: Request, body: bytes, *, for_episode: bool) -> Call | None:
    """Returns None unless the token still names what its page shows."""
    token, datasets = request.path_params["token"], workspace.datasets
    address, episode_id = datasets.origin_of(token) or (None, None)
    if address is None or for_episode != (episode_id is not None):
        return None
    dataset, opened, named = datasets.at(address), None, None
    if episode_id is not None:
        if not dataset.has_episode(episode_id):
            return None
        opened = datasets.open_episode(address, dataset, episode_id)
        if (named := datasets.as_named(opened, token)) is None:
            return None
    scans = workspace.scans
    scan = scans.showing(address, dataset, opened) if opened else scans.of(address, dataset)
    return Call(workspace, scan, request.path_params, request.query_params, request.headers, body, named)
