"""What every route of a survey does first: find what its token names, and check who may change what."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import anyio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from .. import library
from ..checks import content_digest
from ..loaders import FREE_MEMORY, DatasetError
from ..player import NO_STORE, run_briskly
from ..settings import LAUNCH
from .survey import Survey, survey_of

SMALL_BODY, LARGEST_FILE = 100_000, 256 << 20
OWN_PAGE = "x-episode-browser"  # another site's page cannot set a header on a request to this server
THREADS = 4
_THREADS: WeakValueDictionary[tuple[str, object], anyio.CapacityLimiter] = WeakValueDictionary()

Handler = Callable[[Request, Survey, bytes], object]


def endpoint_for(handler: Handler, *, for_episode: bool, takes_file: bool) -> Callable[[Request], Awaitable[Response]]:
    def respond(request: Request, body: bytes) -> Response:
        try:
            if (survey := _survey_for(request, for_episode=for_episode)) is None:
                return PlainTextResponse("The dataset has changed, or the server has restarted.", 404, NO_STORE)
            answer = handler(request, survey, body)
        except DatasetError as error:
            return PlainTextResponse(str(error).encode(errors="replace"), 422, NO_STORE)
        except MemoryError:
            return PlainTextResponse(f"This does not fit the server's memory. {FREE_MEMORY}", 422, NO_STORE)
        return (
            answer if isinstance(answer, Response) else Response(json.dumps(answer), 200, NO_STORE, "application/json")
        )

    async def endpoint(request: Request) -> Response:
        body = bytearray()
        if request.method == "POST" and OWN_PAGE not in request.headers:
            raise HTTPException(403, "Only this app's own pages may change anything.")
        async for chunk in request.stream():
            body += chunk
            if len(body) > (LARGEST_FILE if takes_file and LAUNCH.may_review else SMALL_BODY):
                raise HTTPException(413, "The request is too large.")
        # A gallery that waits for a server must not hold up the rest of its page, or other datasets.
        threads = _THREADS.setdefault((request.path_params["token"], handler), anyio.CapacityLimiter(THREADS))
        return await run_briskly(partial(respond, request, bytes(body)), threads)

    return endpoint


def _survey_for(request: Request, *, for_episode: bool) -> Survey | None:
    """None unless the token still names what its page shows. An episode is left in `request.state.opened`."""
    token = request.path_params["token"]
    address, episode_id = library.origin_of(token) or (None, None)
    if address is None or for_episode != (episode_id is not None):
        return None
    dataset = library.dataset_at(address)
    if episode_id is not None:
        if not dataset.has_episode(episode_id):
            return None
        request.state.opened = opened = library.open_episode(address, dataset, episode_id)
        # While a dataset is recorded its tokens change, but a review of the same recording still holds.
        shown = library.as_it_was(token) if request.method == "POST" else None
        if opened.token != token and (shown is None or content_digest(shown) != content_digest(opened.episode)):
            return None
    return survey_of(address, dataset)


def json_object(body: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(body))
    except (RecursionError, TypeError, ValueError):
        raise HTTPException(400, "The request is not a JSON object.") from None
