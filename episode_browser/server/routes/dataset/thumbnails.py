"""One small picture of an episode."""

import math
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import Response

from ....loaders.errors import DatasetError, malformed_as_error
from ....loaders.model import Episode
from ....loaders.readers import PictureKind
from ....loaders.sources import ByteCache
from ....player.pictures import frame_file
from ...state import thumbnails
from ...state.thumbnails import Thumbnail
from ..endpoint import Call
from ..serving import NO_STORE

HEIGHTS = (90, 180, 360)
_THUMBNAILS: ByteCache[Thumbnail] = ByteCache("thumbnails", lambda each: 200 + len(each.file))


class Wanted(NamedTuple):
    camera: str | None
    """None stands for the first camera that works."""
    step: int | None
    percent: int
    """If no step is given, the frame is this far through the episode."""
    height: int


def thumbnail(call: Call) -> Response:
    """The header X-Step says which step it shows."""
    scan, episode = call.scan, call.path["id"]
    if call.query.get("edition") != scan.name or not scan.dataset.has_episode(episode):
        raise HTTPException(404)  # the number may be another episode's by now
    wanted = _wanted(call)
    with malformed_as_error(scan.dataset.location, "the frame"):
        step, file = _THUMBNAILS.fetch((scan.name, episode, wanted), lambda: _stored_or_drawn(call, episode, wanted))
    kind = "image/png" if file.startswith(b"\x89PNG") else "image/jpeg"
    return Response(file, 200, NO_STORE | {"Cache-Control": "private, max-age=86400", "X-Step": str(step)}, kind)


def _wanted(call: Call) -> Wanted:
    try:
        step = int(call.query["step"]) if "step" in call.query else None
        percent, height = int(call.query.get("at", 100)), int(call.query.get("height", 180))
    except ValueError:
        raise HTTPException(400, "step, at and height must be whole numbers.") from None
    if not 0 <= percent <= 100 or height not in HEIGHTS or (step or 0) < 0:
        raise HTTPException(400, f"at must be 0 to 100, step at least 0, and height one of {HEIGHTS}.")
    return Wanted(call.query.get("camera") or None, step, percent, height)


def _stored_or_drawn(call: Call, number: int, wanted: Wanted) -> Thumbnail:
    scan = call.scan
    key = thumbnails.key_of(scan.dataset, number, wanted)
    if stored := thumbnails.load(scan.dataset, key):
        return stored
    opened = call.workspace.datasets.open_episode(scan.address, scan.dataset, number)
    if opened.error and not opened.episode.cameras:
        raise opened.error
    drawn = _draw(opened.episode, wanted, scan.dataset.location)
    if opened.as_read:
        thumbnails.save(key, drawn, opened.episode.files)
    return drawn


def _draw(episode: Episode, wanted: Wanted, location: str) -> Thumbnail:
    step = math.floor((len(episode) - 1) * wanted.percent / 100 + 0.5) if wanted.step is None else wanted.step
    failure = DatasetError(location, f"episode {episode.id} has no such frame", "Choose another camera.")
    cameras = [camera for name, camera in episode.cameras.items() if wanted.camera in (None, name)]
    for camera in sorted(cameras, key=lambda each: each.is_placeholder or each.kind is not PictureKind.COLOUR):
        try:
            if 0 <= step < len(camera):
                return Thumbnail(step, frame_file(camera, step, wanted.height))
        except DatasetError as error:
            failure = error
    raise failure
