"""Plans and writes whichever kind of file is asked for."""

from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from PIL import Image

from ..formatting import size_text
from ..jobs import Job
from ..loaders.errors import DatasetError, counted
from ..loaders.limits import MB
from ..loaders.readers import Array, CameraInfo
from .clips.frames import MOMENTS, FrameRenderer
from .clips.movies import FASTEST_GIF, write_gif, write_mp4
from .html.page import HtmlFile
from .scene.options import Limits, Options
from .scene.scene import Scene

LARGEST_PAGE = 400 * MB  # browsers fail on much more
PALETTE_SAMPLES = 6
SMALLER = "Choose a shorter range, fewer cameras or a smaller size."


class SharedFile:
    """Raises DatasetError if the scene is too large, before any frame is read."""

    def __init__(self, scene: Scene, options: Options, limits: Limits) -> None:
        self.scene, self.limits = scene, limits
        self.options = options = replace(options, is_storyboard=options.is_storyboard and options.kind == "png")
        count = len(scene.ticks) if options.kind != "png" else MOMENTS if options.is_storyboard else 1
        pixels = count * sum(
            each.info.width * each.info.height for each in scene.shots if isinstance(each.info, CameraInfo)
        )
        if count > limits.steps:
            raise DatasetError(
                "The link",
                f"it has {count:,} steps, and the limit is {limits.steps:,}",
                "Choose a shorter range in the player.",
            )
        if pixels > limits.pixels:
            cause = f"its frames have {pixels:,} pixels together, and the limit is {limits.pixels:,.0f}"
            raise DatasetError("The link", cause, "Choose a shorter range or fewer cameras.")
        self._writer = HtmlFile(scene, options.scale) if options.kind == "html" else FrameRenderer(scene, options)
        self._rate = scene.rate * scene.view.speed

    @property
    def name(self) -> str:
        scene, options = self.scene, self.options
        is_one_step = options.kind == "png" and not options.is_storyboard
        steps = f"step-{scene.tick}" if is_one_step else f"steps-{scene.ticks[0]}-{scene.ticks[-1]}"
        return f"{scene.file_stem}-{steps}.{options.kind}"

    @property
    def summary(self) -> str:
        """Raises DatasetError for an HTML file that would be too large."""
        scene, writer, kind = self.scene, self._writer, self.options.kind
        steps = f"Steps {scene.ticks[0]}–{scene.ticks[-1]}"
        if isinstance(writer, HtmlFile):
            fields = f"{counted(len(scene.shots), 'camera')} and {counted(len(scene.signals), 'signal')}"
            size = size_text(self._size_of(writer))
            return f"About {size}. {steps}, with {fields}, and their texts, findings and notes."
        pixels = f"{writer.size[0]} × {writer.size[1]}"
        if kind == "png":
            return (
                f"{steps} as a storyboard, {pixels}." if self.options.is_storyboard else f"Step {scene.tick}, {pixels}."
            )
        rate = min(self._rate, FASTEST_GIF) if kind == "gif" else self._rate
        return f"{steps}: {len(scene.ticks) / rate:.1f} s at {rate:.4g} fps, {pixels}."

    def _size_of(self, page: HtmlFile) -> int:
        if (size := page.compression.size) > (most := min(self.limits.size, LARGEST_PAGE)):
            raise DatasetError(
                "The HTML file", f"it would take {size_text(size)}, and the limit is {size_text(most)}", SMALLER
            )
        return size

    @property
    def notes(self) -> list[str]:
        scene, writer, kind = self.scene, self._writer, self.options.kind
        notes = list(writer.notes) if isinstance(writer, FrameRenderer) else []
        notes += [
            f"{each.name} cannot be shown: {each.info.cause}."
            for each in scene.shots
            if isinstance(each.info, DatasetError)
        ]
        notes += [f"Only the cameras of {each.name} can be read. {each.error}" for each in scene.members if each.error]
        if isinstance(writer, HtmlFile) and writer.compression.scale < 1:
            notes.append(f"The pictures are shrunk to {writer.compression.scale:.0%} of their width.")
        if kind in ("mp4", "gif") and not scene.has_rate:
            notes.append(f"The dataset stores no rate, so {scene.rate:g} fps is assumed.")
        if kind == "gif" and self._rate > FASTEST_GIF:
            notes.append(f"A GIF shows at most {FASTEST_GIF} frames a second, so it is slower than asked.")
        return notes

    def preview(self) -> Image.Image:
        renderer = (
            self._writer if isinstance(self._writer, FrameRenderer) else FrameRenderer(self.scene, Options("png"))
        )
        return renderer.picture(self.scene.tick)

    def write(self, file: BinaryIO, job: Job) -> list[str]:
        """Returns a note for each camera that lacked frames. Raises DatasetError or CancelledError."""
        writer, ticks, kind = self._writer, self.scene.ticks, self.options.kind
        if isinstance(writer, HtmlFile):
            self._size_of(writer)
            writer.write(file, job)
        elif kind == "png":
            writer.picture(self.scene.tick).save(file, "PNG")
        elif kind == "mp4":
            write_mp4(file, self._frames(writer, file, job), writer.size, len(ticks), self._rate)
        else:
            spread = np.linspace(ticks[0], ticks[-1], PALETTE_SAMPLES).astype(int).tolist()
            write_gif(file, self._frames(writer, file, job), list(map(writer.picture, spread)), self._rate)
        return [
            f"{shot.name}: {counted(len(shot.missing_steps), 'frame')} cannot be read, and will show as missing."
            for shot in self.scene.shots
            if shot.missing_steps
        ]

    def _frames(self, writer: FrameRenderer, file: BinaryIO, job: Job) -> Iterator[Array]:
        job.begin("Frames", len(self.scene.ticks))
        for frame in writer.frames(self.scene.ticks):
            if file.tell() > self.limits.size:
                raise DatasetError("The clip", f"it would exceed the limit of {size_text(self.limits.size)}", SMALLER)
            yield frame
            job.advance()
