"""Writes the HTML file: the player, and the frames and values of one view."""

import base64
import html
import io
import json
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, BinaryIO
from urllib.parse import urlencode

import numpy as np
from PIL import Image

from ...jobs import Job
from ...loaders.errors import DatasetError
from ...loaders.limits import MB
from ...loaders.readers import CameraInfo, PictureKind
from ...player.bundle import bundle, style_sheet
from ...player.pictures import display_picture, is_pixel_art
from ...summary import dataset_name
from ..privacy import without_paths
from ..scene.options import in_step
from ..scene.scene import Scene, Shot
from .contents import Excerpt

ENTRY = "hosts/file/main.js"
MAILABLE, MAILABLE_PIXELS = 8.8 * MB, 600 * 640 * 480  # with a margin below 10 MB, since the size is an estimate
QUALITIES = ((1, 80), (1, 65), (1, 50), (1, 35), (1, 22), (0.75, 35), (0.5, 35), (0.25, 35))  # scale and quality
SAMPLES, BYTES_AROUND_A_FRAME = 10, 60
KEPT_PARAMETERS = ("loop", "speed", "rate", "solo", "axis", "plots", "curves", "normalise", "tab")
POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src blob: data:"
HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title}</title><link rel="icon" href="data:,"><style>{styles}</style>
<body class="eb-page"><p id="loading">Loading the player. If this stays, open the file in a web browser.</p>
"""


@dataclass(frozen=True)
class Compression:
    scale: float
    quality: int
    size: int
    """It is the whole file's, estimated from a few frames."""


class HtmlFile:
    def __init__(self, scene: Scene, scale: float) -> None:
        self._scene, self._scale = scene, scale
        self._excerpts = [Excerpt(scene, member) for member in scene.members]

    @cached_property
    def compression(self) -> Compression:
        """Picks the best quality at which ten seconds of two 640x480 cameras can be mailed."""
        fixed, pixels, samples = len(self._head()) + len(self._script()), 0, []
        for excerpt in self._excerpts:
            steps = excerpt.steps
            few = steps[:: max(len(steps) // SAMPLES, 1)]
            fixed += len(json.dumps(excerpt.contents({})))
            fixed += len(json.dumps(excerpt.details(few))) * len(steps) // len(few)
            spread = np.unique(np.linspace(steps[0], steps[-1], SAMPLES).round()).astype(int).tolist()
            for shot in excerpt.shots:
                if isinstance(shot.info, CameraInfo):
                    pixels += shot.info.width * shot.info.height * len(steps)
                    read = (shot.read(step, display_picture) for step in spread)
                    samples += [
                        (shot, each, len(steps) / len(spread)) for each in read if isinstance(each, Image.Image)
                    ]
        budget = MAILABLE * max(pixels / MAILABLE_PIXELS, 1)
        for scale, quality in QUALITIES:
            scale = min(scale, self._scale)
            sizes = (
                (len(_compressed(shot, each, scale, quality)) + BYTES_AROUND_A_FRAME) * count
                for shot, each, count in samples
            )
            if (size := round(sum(sizes))) + min(fixed, budget / 4) <= budget:
                break
        is_shrunk = any(not _is_lossless(shot) for shot, _, _ in samples)
        return Compression(scale if is_shrunk else 1, quality, fixed + size)

    def write(self, file: BinaryIO, job: Job) -> None:
        file.write(self._head())
        job.begin("Frames", sum(len(excerpt.steps) for excerpt in self._excerpts))
        episodes = []
        for rank, excerpt in enumerate(self._excerpts):
            readers = [
                partial(self._frame, f"frame-{rank}-{index}", shot)
                for index, shot in enumerate(excerpt.shots)
                if isinstance(shot.info, CameraInfo)
            ]
            for elements in in_step(readers, excerpt.steps):
                file.write("".join(elements).encode(errors="replace"))
                job.advance()
            episodes.append(excerpt.contents(excerpt.details(excerpt.steps)))
        contents = {"episodes": episodes, "view": self._view(), "comparison": self._comparison()}
        # With no "<" in it, no text of the dataset can end the element.
        text = json.dumps(contents).replace("<", "\\u003c")
        file.write(f'<script type="application/json" id="contents">{text}</script>\n'.encode() + self._script())

    def _head(self) -> bytes:
        members = self._scene.members
        title = f"{dataset_name(members[0].dataset)} · {' and '.join(each.name for each in members)}"
        return HEAD.format(policy=POLICY, title=html.escape(title), styles=style_sheet()).encode(errors="replace")

    def _script(self) -> bytes:
        return f'<script type="module">{bundle(ENTRY)}("{ENTRY}").start();</script>\n'.encode()

    def _frame(self, name: str, shot: Shot, step: int) -> str:
        opening = f'<script type="text/plain" id="{name}-{step}"'
        picture = shot.read(step, display_picture)
        if isinstance(picture, DatasetError):
            failure = without_paths(str(picture), shot.member.dataset)
            return f'{opening} data-failure="{html.escape(failure)}"></script>\n'
        return f"{opening}>{_compressed(shot, picture, self.compression.scale, self.compression.quality)}</script>\n"

    def _view(self) -> str:
        scene = self._scene
        step = min(max(scene.tick, scene.ticks[0]), scene.ticks[-1])
        return urlencode([("step", step), *(pair for pair in scene.view.parameters if pair[0] in KEPT_PARAMETERS)])

    def _comparison(self) -> dict[str, Any] | None:
        scene, aligned = self._scene, self._scene.alignment
        if not scene.is_comparison:
            return None
        setup = {"align": scene.view.text("align") or "step", "arrange": scene.view.text("arrange") or "side"}
        return {
            "setup": setup | {"mix": scene.mix * 100},
            "clock": {
                "length": aligned.length,
                "rate": aligned.rate,
                "zero": aligned.zero,
                "held": [scene.ticks[0], scene.ticks[-1]],
            },
            "members": [
                {
                    "letter": excerpt.member.letter,
                    "steps": steps[scene.ticks].tolist(),
                    "places": places[excerpt.steps].tolist(),
                }
                for excerpt, steps, places in zip(self._excerpts, aligned.steps, aligned.places, strict=True)
            ],
        }


def _is_lossless(shot: Shot) -> bool:
    return is_pixel_art(shot.camera) or shot.camera.kind is PictureKind.MASK


def _compressed(shot: Shot, picture: Image.Image, scale: float, quality: int) -> str:
    """Returns WebP in base64. Video would be smaller, but browsers decode it exactly only on https and localhost."""
    file = io.BytesIO()
    if _is_lossless(shot):
        picture.save(file, "WEBP", lossless=True, method=1, quality=25)
    else:
        size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
        picture.resize(size, Image.Resampling.HAMMING).save(file, "WEBP", quality=quality, method=2)
    return base64.b64encode(file.getvalue()).decode()
