"""The player's requests."""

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

import anyio
import numpy as np
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import BaseRoute, Route

from ...export.signals import signals_csv
from ...loaders.errors import DatasetError, RemoteError, malformed_as_error
from ...loaders.model import Episode
from ...loaders.readers import Camera
from ...loaders.sources import OnePerKey
from ...player.blocks import step_details, step_fields
from ...player.pictures import display_picture, frame_file, switched
from ...player.values import in_eight_bytes
from ..state import Workspace
from .serving import NO_STORE, UNCOMPRESSED, answer_in_thread, run_in_thread, unknown_token

Item = TypeVar("Item")
Handler = Callable[[Request, Episode], Response]

MAX_BATCH = 64
TURN_S = 0.025  # handing a frame to a thread and back costs half as much as decoding it
SCANNED_STEPS = 256
PICTURE, FAILURE, TEMPORARY_FAILURE = 0, 1, 2
RECORD_HEADER = struct.Struct("<IBI")  # step, one of those kinds, payload length
PACKET_HEADER = struct.Struct("<iI?I")  # step, place, whether it is a keyframe, length
# More than the cores, because a frame deep in a large row group can hold its thread for seconds.
_DECODING = anyio.CapacityLimiter(4 + (os.cpu_count() or 2))
THREADS_PER_REMOTE_EPISODE = 8
_FETCHING = OnePerKey(lambda: anyio.CapacityLimiter(THREADS_PER_REMOTE_EPISODE))


def player_routes(workspace: Workspace) -> list[BaseRoute]:
    handlers: dict[str, Handler] = {
        "frames/{camera:int}": partial(frames, workspace),
        "frames/{camera:int}/{step:int}.png": full_frame,
        "signals": signal_values,
        "streams": stream_values,
        "share-read": share_read,
        "signals.csv": csv_file,
        "details": details,
        "marks": scanned_marks,
    }
    return [Route(f"/episodes/{{token}}/{path}", _endpoint(workspace, handler)) for path, handler in handlers.items()]


def _endpoint(workspace: Workspace, handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    def respond(request: Request) -> Response:
        episode = workspace.datasets.episode_for(request.path_params["token"])
        return unknown_token() if episode is None else handler(request, episode)

    async def endpoint(request: Request) -> Response:
        return await answer_in_thread(partial(respond, request), _own_threads(request))

    return endpoint


def _own_threads(request: Request) -> anyio.CapacityLimiter:
    """Waiting for one episode's server must not use up the threads of those who watch another."""
    return _FETCHING[request.path_params["token"]]


def frames(workspace: Workspace, request: Request, episode: Episode) -> Response:
    """Sends the frames of `?steps=` as they become ready, each with its step. `?height=` shrinks them.

    With `?packets=STEP` instead, it sends the stored video around that step, for the browser to decode.
    """
    camera = _camera(request, episode)
    workspace.scans.note_watching()
    if "packets" in request.query_params:
        return _packets(camera, _numbers(request, "packets", below=len(episode), most=1)[0])
    steps = _numbers(request, "steps", below=len(episode), most=MAX_BATCH)
    height = _numbers(request, "height", below=10**9, most=1)[0] if "height" in request.query_params else None

    async def records() -> AsyncIterator[bytes]:
        is_remote = episode.files and episode.files.is_remote
        limiter = _own_threads(request) if is_remote else _DECODING
        waiting, seconds = deque(steps), 0.0  # someone may be waiting for the first frame, so it goes alone
        while waiting:  # in turns, which viewers share, and after which an abandoned batch stops
            workspace.scans.note_watching()
            yield await run_in_thread(partial(_records, camera, waiting, height, seconds), limiter)
            seconds = 0.0 if is_remote else TURN_S

    # An image type keeps Streamlit from compressing what is compressed already.
    return StreamingResponse(records(), media_type="image/jpeg", headers=NO_STORE | {"X-Accel-Buffering": "no"})


def _packets(camera: Camera, step: int) -> Response:
    """The answer is empty if they cannot be sent, so that the browser asks for pictures."""
    parts = (
        part
        for each in camera.packets_around(step) or []
        for part in (PACKET_HEADER.pack(each.step, each.place, each.is_keyframe, len(each.data)), each.data)
    )
    return Response(b"".join(parts), media_type="application/octet-stream", headers=NO_STORE | UNCOMPRESSED)


def _records(camera: Camera, waiting: deque[int], height: int | None, seconds: float) -> bytes:
    """Takes one step from `waiting`, and more until the seconds are over."""
    until = time.monotonic() + seconds
    parts: list[bytes] = []
    while waiting and (not parts or time.monotonic() < until):
        step = waiting.popleft()
        kind, payload = _frame(camera, step, height)
        parts += RECORD_HEADER.pack(step, kind, len(payload)), payload
        if kind == TEMPORARY_FAILURE:  # the rest would each wait for the same server
            waiting.clear()
    return b"".join(parts)


def _frame(camera: Camera, step: int, height: int | None) -> tuple[int, bytes]:
    try:
        with malformed_as_error("This camera", f"the frame of step {step}"):
            return PICTURE, frame_file(camera, step, height)
    except DatasetError as error:
        return TEMPORARY_FAILURE if isinstance(error, RemoteError) else FAILURE, str(error).encode(errors="replace")


def full_frame(request: Request, episode: Episode) -> Response:
    camera, step = _camera(request, episode), request.path_params["step"]
    if step >= len(episode):
        raise HTTPException(404)
    file = io.BytesIO()
    display_picture(camera, step).save(file, "PNG")
    return Response(file.getvalue(), media_type="image/png", headers=NO_STORE)


def signal_values(request: Request, episode: Episode) -> Response:
    """Sends the signals of `?signals=` as little-endian float64, or as 64-bit integers where that loses digits.

    One dimension follows another. With `?times`, each step's time follows.
    """
    signals, arrays = list(episode.shown_signals.values()), []
    if request.query_params.get("signals"):
        wanted = _numbers(request, "signals", below=len(signals), most=len(signals))
        arrays += [signals[index].rows for index in dict.fromkeys(wanted)]
    if "times" in request.query_params and episode.times is not None:
        arrays.append(episode.times)
    headers = NO_STORE | UNCOMPRESSED
    return Response(b"".join(map(in_eight_bytes, arrays)), media_type="application/octet-stream", headers=headers)


def stream_values(request: Request, episode: Episode) -> Response:
    """Sends, for each of `?signals=`, its stream's times and then its dimensions, as float64."""
    names = list(episode.shown_signals)
    streams = [
        episode.streams.get(names[at])
        for at in dict.fromkeys(_numbers(request, "signals", below=len(names), most=len(names)))
    ]
    arrays = (
        each for stream in streams if stream for each in (stream.times, stream.held.reshape(len(stream.times), -1))
    )
    content = b"".join(np.asarray(each.T, "<f8").tobytes() for each in arrays)
    return Response(content, media_type="application/octet-stream", headers=NO_STORE | UNCOMPRESSED)


def share_read(_: Request, episode: Episode) -> Response:
    return Response(json.dumps(episode.share_read() if episode.share_read else 1), headers=NO_STORE)


def csv_file(_: Request, episode: Episode) -> Response:
    return Response(signals_csv(episode), media_type="text/csv", headers=NO_STORE)


def details(request: Request, episode: Episode) -> Response:
    steps = _numbers(request, "steps", below=len(episode), most=MAX_BATCH)
    fields = step_fields(episode)
    wanted = [fields[index] for index in _numbers(request, "fields", below=len(fields), most=len(fields))]
    return Response(step_details(wanted, steps), media_type="application/json", headers=NO_STORE)


def scanned_marks(request: Request, episode: Episode) -> Response:
    """Returns the marks that the pixels show in a stretch from `?start=`, and where the next stretch starts."""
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
