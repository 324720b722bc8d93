"""The player's requests. They name an episode by the token that its page was given, never by a path."""

import io
import json
import os
import re
import struct
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import asdict
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

import anyio.to_thread
import numpy as np
import streamlit as st
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Route

from .. import library
from ..for_json import is_wide
from ..loaders import FREE_MEMORY, Activity, Array, Camera, DatasetError, Episode, RemoteError, malformed_as_error
from . import assets
from .blocks import step_details, step_fields
from .export import signals_csv
from .pictures import display_picture, frame_file, switched

Item = TypeVar("Item")

MAX_BATCH = 64
TURN_S = 0.025  # handing a frame to a thread and back costs half as much as decoding it
SCANNED_STEPS = 256
PICTURE, FAILURE, PASSING_FAILURE = 0, 1, 2
RECORD_HEADER = struct.Struct("<IBI")  # step, one of those kinds, payload length
NO_STORE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
# More than the cores, because a frame deep in a large row group can hold its thread for seconds.
_DECODING = anyio.CapacityLimiter(4 + (os.cpu_count() or 2))
THREADS_PER_REMOTE_EPISODE = 8
_FETCHING: WeakValueDictionary[str, anyio.CapacityLimiter] = WeakValueDictionary()


def base_path() -> str:
    base = str(st.get_option("server.baseUrlPath")).strip("/")
    return f"/{base}" if base else ""


def api_path() -> str:
    """Streamlit does not put its base path before custom routes."""
    return f"{base_path()}/api"


def player_routes() -> list[BaseRoute]:
    return [
        Route(assets.PLOTLY_PATH, assets.plotly_script),
        Route("/web-{version}/{name:path}", assets.module),
        Route("/episodes/{token}/frames/{camera:int}", _for_episode(frames)),
        Route("/episodes/{token}/frames/{camera:int}/{step:int}.png", _for_episode(full_frame)),
        Route("/episodes/{token}/signals", _for_episode(signal_values)),
        Route("/episodes/{token}/signals.csv", _for_episode(csv_file)),
        Route("/episodes/{token}/details", _for_episode(details)),
        Route("/episodes/{token}/marks", _for_episode(scanned_marks)),
    ]


def _for_episode(handler: Callable[[Request, Episode], Response]) -> Callable[[Request], Awaitable[Response]]:
    def respond(request: Request) -> Response:
        try:
            episode = library.episode_for(request.path_params["token"])
            if episode is None:
                return PlainTextResponse("The dataset has changed, or the server has restarted.", 404, NO_STORE)
            return handler(request, episode)
        except DatasetError as error:
            return PlainTextResponse(str(error).encode(errors="replace"), 422, NO_STORE)
        except MemoryError:
            return PlainTextResponse(f"The episode does not fit the server's memory. {FREE_MEMORY}", 422, NO_STORE)

    async def endpoint(request: Request) -> Response:
        return await run_briskly(partial(respond, request), _own_threads(request))

    return endpoint


async def run_briskly(work: Callable[[], Item], limiter: anyio.CapacityLimiter) -> Item:
    """In a thread. A rate limit is reported rather than sat out, since the page asks again and shows the reason."""
    return await anyio.to_thread.run_sync(Activity(is_patient=False).run, work, limiter=limiter)


def _own_threads(request: Request) -> anyio.CapacityLimiter:
    """Waiting for one episode's server must not use up the threads of those who watch another."""
    return _FETCHING.setdefault(request.path_params["token"], anyio.CapacityLimiter(THREADS_PER_REMOTE_EPISODE))


def frames(request: Request, episode: Episode) -> Response:
    """The frames of `?steps=`, sent as they become ready, each with its step. `?height=` shrinks them."""
    camera = _camera(request, episode)
    steps = _numbers(request, "steps", below=len(episode), most=MAX_BATCH)
    height = _numbers(request, "height", below=10**9, most=1)[0] if "height" in request.query_params else None

    async def records() -> AsyncIterator[bytes]:
        is_remote = episode.files and episode.files.is_remote
        limiter = _own_threads(request) if is_remote else _DECODING
        waiting, seconds = deque(steps), 0.0  # someone may be waiting for the first frame, so it goes alone
        while waiting:  # in turns, which viewers share, and after which an abandoned batch stops
            library.note_watching()
            yield await run_briskly(partial(_records, camera, waiting, height, seconds), limiter)
            seconds = 0.0 if is_remote else TURN_S

    # An image type keeps Streamlit from compressing what is compressed already.
    return StreamingResponse(records(), media_type="image/jpeg", headers=NO_STORE | {"X-Accel-Buffering": "no"})


def _records(camera: Camera, waiting: deque[int], height: int | None, seconds: float) -> bytes:
    """Takes one step from `waiting`, and more until the seconds are over."""
    until = time.monotonic() + seconds
    parts: list[bytes] = []
    while waiting and (not parts or time.monotonic() < until):
        kind, payload = _frame(camera, step := waiting.popleft(), height)
        parts += RECORD_HEADER.pack(step, kind, len(payload)), payload
        if kind == PASSING_FAILURE:  # the rest would each wait for the same server
            waiting.clear()
    return b"".join(parts)


def _frame(camera: Camera, step: int, height: int | None) -> tuple[int, bytes]:
    try:
        with malformed_as_error("This camera", f"the frame of step {step}"):
            return PICTURE, frame_file(camera, step, height)
    except DatasetError as error:
        return PASSING_FAILURE if isinstance(error, RemoteError) else FAILURE, str(error).encode(errors="replace")


def full_frame(request: Request, episode: Episode) -> Response:
    camera, step = _camera(request, episode), request.path_params["step"]
    if step >= len(episode):
        raise HTTPException(404)
    file = io.BytesIO()
    display_picture(camera, step).save(file, "PNG")
    return Response(file.getvalue(), media_type="image/png", headers=NO_STORE)


def signal_values(request: Request, episode: Episode) -> Response:
    """The signals of `?signals=` as little-endian float64, or 64-bit integers if wide, one dimension after another."""
    signals = list(episode.signals.values())
    wanted = _numbers(request, "signals", below=len(signals), most=len(signals))
    body = b"".join(_in_eight_bytes(signals[index].rows) for index in dict.fromkeys(wanted))
    return Response(body, media_type="application/octet-stream", headers=NO_STORE | {"Content-Encoding": "identity"})


def _in_eight_bytes(rows: Array) -> bytes:
    return np.asarray(rows.T, f"<{rows.dtype.kind}8" if is_wide(rows) else "<f8").tobytes()


def csv_file(_: Request, episode: Episode) -> Response:
    return Response(signals_csv(episode), media_type="text/csv", headers=NO_STORE)


def details(request: Request, episode: Episode) -> Response:
    steps = _numbers(request, "steps", below=len(episode), most=MAX_BATCH)
    fields = step_fields(episode)
    wanted = [fields[index] for index in _numbers(request, "fields", below=len(fields), most=len(fields))]
    return Response(step_details(wanted, steps), media_type="application/json", headers=NO_STORE)


def scanned_marks(request: Request, episode: Episode) -> Response:
    """The marks that the pixels show in a stretch from `?start=`, and where the next stretch starts."""
    (start,) = _numbers(request, "start", below=len(episode), most=1)
    steps = range(start, min(start + SCANNED_STEPS, len(episode)))
    try:
        marks = [asdict(mark) | {"fault": False} for mark in episode.scan.marks_in(steps)] if episode.scan else []
    except RemoteError:  # the browser asks again
        raise
    except DatasetError as error:
        marks = [{"step": start, "label": f"Steps up to {steps[-1]} were not searched. {error}", "fault": True}]
    return Response(json.dumps({"marks": marks, "next": steps.stop}), media_type="application/json", headers=NO_STORE)


def _camera(request: Request, episode: Episode) -> Camera:
    camera = _nth(episode.cameras, request.path_params["camera"])
    if "variant" in request.query_params:
        camera = _nth(camera.variants, _numbers(request, "variant", below=len(camera.variants), most=1)[0])
    flip, swap = ("flip" in request.query_params, "swap" in request.query_params)
    return switched(camera, flip=flip, swap=swap) if flip or swap else camera


def _nth(fields: Mapping[str, Item], index: int) -> Item:
    if index >= len(fields):
        raise HTTPException(404)
    return list(fields.values())[index]


def _numbers(request: Request, name: str, *, below: int, most: int) -> list[int]:
    text = request.query_params.get(name, "")
    numbers = list(map(int, text.split(","))) if re.fullmatch(r"[0-9]{1,9}(,[0-9]{1,9})*", text) else []
    if not 0 < len(numbers) <= most or max(numbers) >= below:
        raise HTTPException(400, f"{name} must list 1 to {most} whole numbers below {below}")
    return numbers
