"""The requests of the Share dialog."""

import base64
import io
import json
from collections.abc import Callable
from functools import partial
from typing import Any

import anyio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ...export.scene.options import KINDS, Options
from ...export.share import SharedFile
from ..state import Workspace
from ..state.clip_jobs import ClipJob, ClipJobs
from ..state.scenes import open_scene
from .endpoint import SMALL_BODY, as_object, body_of
from .serving import NO_STORE, UNCOMPRESSED, answer_in_thread

PREVIEW_SIZE = (1300, 700)
_THREADS = anyio.CapacityLimiter(8)


class Shares:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._jobs = workspace, ClipJobs(is_shared=workspace.settings.is_shared)

    def _shared_file(self, given: dict[str, Any]) -> Callable[[], SharedFile]:
        if given.get("kind") not in KINDS or given.get("scale", 1) not in (1, 0.5, 0.25):
            raise HTTPException(400, "The kind or the scale is unknown.")
        options = Options(given["kind"], bool(given.get("bare")), given.get("scale", 1), bool(given.get("storyboard")))
        return lambda: SharedFile(open_scene(self._workspace, str(given.get("link"))), options, self._jobs.limits)

    def _job(self, name: str) -> ClipJob:
        if (job := self._jobs.get(name)) is None:
            raise HTTPException(410, "The server has restarted, or has not heard from this page for long. Try again.")
        return job

    def plan(self, given: dict[str, Any]) -> dict[str, Any]:
        with self._jobs.planning():
            shared_file = self._shared_file(given)()
            planned = {"name": shared_file.name, "summary": shared_file.summary, "notes": shared_file.notes}
            (picture := shared_file.preview()).thumbnail(PREVIEW_SIZE)
        picture.save(file := io.BytesIO(), "JPEG", quality=90)
        return planned | {"preview": f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"}

    def start(self, given: dict[str, Any]) -> dict[str, Any]:
        return self.state({}, self._jobs.start(self._shared_file(given)).id)

    def state(self, _: dict[str, Any], name: str) -> dict[str, Any]:
        job = self._job(name)
        state = {"id": job.id, "done": job.done, "total": job.total, "isReady": job.state == "done"}
        return state | {"failure": job.failure, "notes": job.notes}

    def end(self, _: dict[str, Any], name: str) -> dict[str, Any]:
        self._job(name).cancelled.set()
        return {}

    async def file(self, request: Request) -> Response:
        if (content := self._job(request.path_params["name"]).content) is None:
            raise HTTPException(409, "The file is not ready.")
        # As plain bytes, so that no browser shows an HTML file as a page of this server.
        headers = NO_STORE | UNCOMPRESSED | {"Content-Disposition": "attachment"}
        return Response(content, 200, headers, "application/octet-stream")


def share_routes(workspace: Workspace) -> list[BaseRoute]:
    shares = Shares(workspace)

    def posted(path: str, handler: Callable[..., dict[str, Any]]) -> Route:
        def respond(given: dict[str, Any], named: dict[str, Any]) -> Response:
            return Response(json.dumps(handler(given, **named)), 200, NO_STORE, "application/json")

        async def endpoint(request: Request) -> Response:
            given = as_object(await body_of(request, SMALL_BODY))
            return await answer_in_thread(partial(respond, given, request.path_params), _THREADS)

        return Route(path, endpoint, methods=["POST"])

    return [
        posted("/shares/plan", shares.plan),
        posted("/shares", shares.start),
        posted("/shares/{name}/state", shares.state),
        posted("/shares/{name}/end", shares.end),
        Route("/shares/{name}/file", shares.file),
    ]
