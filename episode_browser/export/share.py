"""Plans and writes whichever kind of file is asked for."""

from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from PIL import Image

from ..jobs import Job
from ..loaders.errors import DatasetError
from ..loaders.limits import MB
from ..loaders.readers import Array, CameraInfo
from ..summary import counted, size_text
from .clips.frames import MOMENTS, Poster
from .clips.movies import FASTEST_GIF, write_gif, write_mp4
from .html.page import Page
from .scene.options import Limits, Options
from .scene.scene import Scene

LARGEST_PAGE = 400 * MB  # browsers fail on much more
PALETTE_SAMPLES = 6
SMALLER = "Choose a shorter range, fewer cameras or a smaller size."


class Making:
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
                "The link", f"it has {count:,} steps, and {limits.steps:,} are the most", "Choose a range."
            )
        if pixels > limits.pixels:
            cause = f"its frames have {pixels:,} pixels together, and {limits.pixels:,.0f} are the most"
            raise DatasetError("The link", cause, "Choose a shorter range or fewer cameras.")
        self._maker = Page(scene, options.scale) if options.kind == "html" else Poster(scene, options)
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
        scene, maker, kind = self.scene, self._maker, self.options.kind
        steps = f"Steps {scene.ticks[0]}–{scene.ticks[-1]}"
        if isinstance(maker, Page):
            fields = f"{counted(len(scene.shots), 'camera')} and {counted(len(scene.signals), 'signal')}"
            return (
                f"About {size_text(self._size_of(maker))}. {steps}, with {fields}, and their texts, findings and notes."
            )
        pixels = f"{maker.size[0]} × {maker.size[1]}"
        if kind == "png":
            return (
                f"{steps} as a storyboard, {pixels}." if self.options.is_storyboard else f"Step {scene.tick}, {pixels}."
            )
        rate = min(self._rate, FASTEST_GIF) if kind == "gif" else self._rate
        return f"{steps}: {len(scene.ticks) / rate:.1f} s at {rate:.4g} fps, {pixels}."

    def _size_of(self, page: Page) -> int:
        if (size := page.packing.size) > (most := min(self.limits.size, LARGEST_PAGE)):
            raise DatasetError(
                "The HTML file", f"it would have {size_text(size)}, and {size_text(most)} is the most", SMALLER
            )
        return size

    @property
    def notes(self) -> list[str]:
        scene, maker, kind = self.scene, self._maker, self.options.kind
        notes = list(maker.notes) if isinstance(maker, Poster) else []
        notes += [
            f"{each.name} cannot be shown: {each.info.cause}."
            for each in scene.shots
            if isinstance(each.info, DatasetError)
        ]
        notes += [f"Only the cameras of {each.name} can be read. {each.error}" for each in scene.members if each.error]
        if isinstance(maker, Page) and maker.packing.scale < 1:
            notes.append(f"Its pictures have {maker.packing.scale:.0%} of their width.")
        if kind in ("mp4", "gif") and not scene.has_rate:
            notes.append(f"The dataset stores no rate, so {scene.rate:g} fps is assumed.")
        if kind == "gif" and self._rate > FASTEST_GIF:
            notes.append(f"A GIF shows at most {FASTEST_GIF} frames a second, so it is slower than asked.")
        return notes

    def preview(self) -> Image.Image:
        poster = self._maker if isinstance(self._maker, Poster) else Poster(self.scene, Options("png"))
        return poster.picture(self.scene.tick)

    def write(self, file: BinaryIO, job: Job) -> list[str]:
        """Returns a note for each camera that lacked frames. Raises DatasetError or CancelledError."""
        maker, ticks, kind = self._maker, self.scene.ticks, self.options.kind
        if isinstance(maker, Page):
            self._size_of(maker)
            maker.write(file, job)
        elif kind == "png":
            maker.picture(self.scene.tick).save(file, "PNG")
        elif kind == "mp4":
            write_mp4(file, self._frames(maker, file, job), maker.size, len(ticks), self._rate)
        else:
            spread = np.linspace(ticks[0], ticks[-1], PALETTE_SAMPLES).astype(int).tolist()
            write_gif(file, self._frames(maker, file, job), list(map(maker.picture, spread)), self._rate)
        return [
            f"{shot.name}: {counted(len(shot.missing_steps), 'frame')} cannot be read, and will show as missing."
            for shot in self.scene.shots
            if shot.missing_steps
        ]

    def _frames(self, maker: Poster, file: BinaryIO, job: Job) -> Iterator[Array]:
        job.begin("Frames", len(self.scene.ticks))
        for frame in maker.frames(self.scene.ticks):
            if file.tell() > self.limits.size:
                raise DatasetError("The clip", f"it would exceed the limit of {size_text(self.limits.size)}", SMALLER)
            yield frame
            job.advance()
