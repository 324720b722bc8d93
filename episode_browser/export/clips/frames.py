"""Puts a frame of a clip together: the task, the cameras, the notes and the plots."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image, ImageDraw

from ...loaders.errors import DatasetError, counted
from ...loaders.readers import Array
from ...summary import dataset_name
from ..charts.layout import RULER_HEIGHT, Chart, Forecast, Plot, lay_out, x_of
from ..charts.rendering import paint, paint_over
from ..charts.style import ACCENT, MUTED, PAGE, PALETTE, TEXT, Box, fitted, font, write
from ..scene.options import Options, in_step
from ..scene.scene import Scene
from .cameras import Tile, bare_tiles, captioned_tiles, stacks_of, tile_picture
from .plots import MOST_PLOTS, plots_of
from .predictions import ClipPredictions, chunks_at

MARGIN, HEADER_HEIGHT, NOTE_HEIGHT, COUNTER_WIDTH = 20, 64, 30, 170
ROOM, ROOM_OF_A_GIF, ROOM_OF_A_STORYBOARD = (1560, 760), (860, 520), (1760, 1400)
LEAST_WIDTH, PLOTS_WIDTH, TWO_COLUMNS = 680, 560, 900
PLOT_HEIGHT, TALLEST_PLOT = 88, 200
MOMENTS = 12
LONGEST_SIDE = 8192


class FrameRenderer:
    def __init__(self, scene: Scene, options: Options) -> None:
        self._scene, self._is_bare, self._is_storyboard = scene, options.is_bare, options.is_storyboard
        self.notes: list[str] = []
        self._areas: list[Box] = []
        self._chunked: list[tuple[Chart, Forecast]] = []
        self._note_box: Box | None = None
        spread = np.linspace(scene.ticks[0], scene.ticks[-1], min(MOMENTS, len(scene.ticks))).round()
        moments: list[int | None] = spread.astype(int).tolist() if options.is_storyboard else [None]
        self._moments, stacks = moments, stacks_of(scene)
        if options.is_bare:
            if not stacks:
                raise DatasetError("The link", "it shows no camera", "Show one, or keep the plots in the picture.")
            self._tiles = bare_tiles(stacks, moments, options.scale)
            self._base = _page(_extent(self._tiles), "#000000", is_even=options.kind == "mp4")
            return
        room = ROOM_OF_A_STORYBOARD if options.is_storyboard else ROOM_OF_A_GIF if options.kind == "gif" else ROOM
        together = len(stacks) if options.is_storyboard else math.gcd(len(stacks), len(scene.members))
        tiles = captioned_tiles(stacks, moments, room, options.scale, together) if stacks else []
        self._tiles = [
            replace(each, box=each.box._replace(left=each.box.left + MARGIN, top=each.box.top + HEADER_HEIGHT))
            for each in tiles
        ]
        self._lay_out()

    @property
    def size(self) -> tuple[int, int]:
        return self._base.size

    def _lay_out(self) -> None:
        scene = self._scene
        right, bottom = _extent(self._tiles) if self._tiles else (MARGIN + TWO_COLUMNS, HEADER_HEIGHT)
        is_narrow, fitting = right - MARGIN < LEAST_WIDTH, (bottom - HEADER_HEIGHT) // PLOT_HEIGHT
        fitting = max(fitting, 3) if is_narrow else MOST_PLOTS if right > TWO_COLUMNS else 3
        plots, left_out = plots_of(scene, fitting, predictions := ClipPredictions(scene))
        is_beside = bool(plots) and is_narrow
        width = right + MARGIN + PLOTS_WIDTH if is_beside else max(right, LEAST_WIDTH + MARGIN)
        if is_beside:
            each = min(max((bottom - HEADER_HEIGHT - RULER_HEIGHT) // len(plots), PLOT_HEIGHT), TALLEST_PLOT)
            boxes = [Box(right + MARGIN, HEADER_HEIGHT + at * each, PLOTS_WIDTH, each) for at in range(len(plots))]
        else:
            boxes = _in_columns(len(plots), bottom + 8, width - MARGIN)
        bottom = max([bottom, *(box.bottom + RULER_HEIGHT for box in boxes)])
        if any(map(self._annotations, scene.ticks)) and not self._is_storyboard:
            self._note_box, bottom = Box(MARGIN, bottom, width - MARGIN, NOTE_HEIGHT), bottom + NOTE_HEIGHT
        self._base = _page((width + MARGIN, bottom + MARGIN * 3 // 4), PAGE, is_even=True)
        for plot, box in zip(plots, boxes, strict=True):
            is_lowest = not any(other.left == box.left and other.top > box.top for other in boxes)
            chart = lay_out(plot, box, scene.ticks, has_ruler=is_lowest)
            paint(chart, self._base)
            self._areas.append(chart.area)
            self._chunked += [(chart, each) for each in plot.forecasts if each.has_chunks]
        self.notes += predictions.notes
        if predictions and not any(plot.forecasts for plot in plots):
            self.notes.append("The predictions are left out, since no plot shows their action.")
        if left_out:
            self.notes.append(
                f"There is no room for {counted(left_out, 'more plot')}. Choose the signals in the player."
            )
        self._write_subtitle(plots, left_out, predictions.doubts)

    def _write_subtitle(self, plots: list[Plot], left_out: int, doubts: dict[str, str]) -> None:
        scene, draw = self._scene, ImageDraw.Draw(self._base)
        names = dict.fromkeys(
            (f"{each.letter.upper()}: " if each.letter else "") + dataset_name(each.dataset) for each in scene.members
        )
        about = [*names, " and ".join(member.name for member in scene.members)]
        if scene.is_comparison:
            about.append(f"aligned by {scene.view.text('align') or 'step'}")
        if scene.view.speed != 1:
            about.append(f"{scene.view.speed:g}× speed")
        if any(curve.is_dashed for plot in plots for curve in plot.curves):
            about.append("dashed: action")
        if policies := dict.fromkeys(each.label for plot in plots for each in plot.forecasts):
            named = (f"{name} ({doubts[name]})" if name in doubts else name for name in policies)
            about.append(f"predicted by {', '.join(named)}")
        if plots:
            about += scene.view.shaping
        if left_out:
            about.append(f"{len(plots)} of {len(plots) + left_out:,} plots")
        write(draw, MARGIN, 56, " · ".join(about), font(14), MUTED, self.size[0] - 2 * MARGIN - 70)

    def frames(self, ticks: Iterable[int]) -> Iterator[Array]:
        """Yields RGBX pixels in the same array each time, since a new one costs as much as drawing on it."""
        ticks, pixels = list(ticks), np.empty((self.size[1], self.size[0], 4), np.uint8)
        frame = Image.frombuffer("RGBX", self.size, pixels, "raw", "RGBX", 0, 1)
        frame.readonly = 0
        readers = [partial(tile_picture, self._scene, tile) for tile in self._tiles]
        # A storyboard's tiles are many, and each is read only once.
        rows = ([read(tick) for read in readers] for tick in ticks) if len(ticks) == 1 else in_step(readers, ticks)
        page, texts = self._base.convert("RGBX"), None
        for tick, pictures in zip(ticks, rows, strict=True):
            now = None if self._is_bare else (self._title(tick), self._annotations(tick))
            if now and now != texts:
                page, texts = self._titled(*now).convert("RGBX"), now
            frame.paste(page)
            for tile, picture in zip(self._tiles, pictures, strict=True):
                frame.paste(picture, (tile.box.left, tile.box.top))
            if not self._is_bare:
                self._draw_chunks(frame, tick)
                self._draw_position(ImageDraw.Draw(frame), tick)
            yield pixels

    def picture(self, tick: int) -> Image.Image:
        (pixels,) = self.frames([tick])
        return Image.fromarray(pixels[..., :3])

    def _title(self, tick: int) -> str:
        scene = self._scene
        tasks = dict.fromkeys(
            text for each in scene.members if re.search(r"\w", text := each.task_at(scene.step(each, tick)))
        )
        return " / ".join(tasks) or scene.members[0].dataset.subset or dataset_name(scene.members[0].dataset)

    def _annotations(self, tick: int) -> tuple[str, ...]:
        """Returns each episode's current segment and latest note."""
        scene, parts = self._scene, []
        for member in scene.members:
            step, first, review = scene.step(member, tick), scene.steps(member)[0], member.review
            notes = [note for note in review.notes if note.step is None or first <= note.step <= step]
            latest = max((note.step or 0 for note in notes), default=0)
            segments = [*(review.segments or member.episode.segments), *member.episode.interventions]
            own = [each.label for each in segments if each.first <= step <= each.last]
            own += [f"“{note.text}”" for note in notes if (note.step or 0) == latest]
            parts += [f"{member.name}: {text}" if scene.is_comparison else text for text in own]
        return tuple(parts)

    def _titled(self, title: str, annotations: tuple[str, ...]) -> Image.Image:
        page, room = self._base.copy(), self.size[0] - 2 * MARGIN - COUNTER_WIDTH
        draw = ImageDraw.Draw(page)
        face = next(
            (each for size in (22, 19) if (each := font(size, 600)).getlength(title[:400]) <= room), font(16, 600)
        )
        write(draw, MARGIN, 34, title, face, TEXT, room)
        if self._note_box and annotations:
            left, top, width, height = self._note_box
            draw.rectangle((left, top + 8, left + 2, top + height), ACCENT)
            write(draw, left + 12, top + height - 6, " · ".join(annotations), font(17), TEXT, width - 12)
        for tile in self._tiles:
            if not self._is_storyboard and not self._scene.is_comparison:
                (left, top, width, _), small = tile.box, font(14)
                draw.text((left, top - 6), fitted(tile.shots[0].name, small, width, keep_end=True), MUTED, small, "ls")
        return page

    def _marked(self, tick: int) -> list[int]:
        """Returns the ticks that a frame shows, of which a storyboard has several."""
        return [tick if each is None else each for each in self._moments]

    def _draw_chunks(self, frame: Image.Image, tick: int) -> None:
        steps, ticks, has_earlier = self._scene.ticks, set(self._marked(tick)), not self._is_storyboard
        for chart, forecast in self._chunked:
            paint_over(list(chunks_at(chart, forecast, steps, ticks, has_earlier=has_earlier)), frame)

    def _draw_position(self, draw: ImageDraw.ImageDraw, tick: int) -> None:
        """Draws what changes with every frame: the counter, the cursors and the captions."""
        scene, right = self._scene, self.size[0] - MARGIN
        counter = (
            f"steps {scene.ticks[0]}–{scene.ticks[-1]}"
            if self._is_storyboard
            else f"step {tick} / {scene.alignment.length - 1}"
        )
        draw.text((right, 34), counter, TEXT, font(19), "rs")
        if (
            not scene.is_comparison
            and not self._is_storyboard
            and (times := scene.members[0].episode.times) is not None
        ):
            draw.text((right, 56), f"{times[tick]:.2f} s", MUTED, font(14), "rs")
        colour, thickness = (MUTED, 1) if self._is_storyboard else (TEXT, 2)
        for area in self._areas:
            for marked in {each for each in self._marked(tick) if each in scene.ticks}:
                x = round(float(x_of(area, scene.ticks, marked)))
                draw.line((x, area.top, x, area.bottom), colour, thickness)
        for tile in self._tiles if self._is_storyboard or scene.is_comparison else ():
            self._caption(draw, tile, tick if tile.tick is None else tile.tick)

    def _caption(self, draw: ImageDraw.ImageDraw, tile: Tile, tick: int) -> None:
        scene, (left, top, width, _), small = self._scene, tile.box, font(14)
        x = float(left)
        for shot in tile.shots:
            wanted, step = scene.wanted_step(shot.member, tick), scene.step(shot.member, tick)
            state = f"step {step}" if wanted == step else "not begun: step 0" if wanted < 0 else f"ended at step {step}"
            if scene.is_comparison:
                colour = PALETTE[scene.members.index(shot.member)]
                x = write(draw, x, top - 6, shot.member.name, font(14, 600), colour, left + width - x) + 6
            x = write(draw, x, top - 6, state, small, TEXT, left + width - x) + 10
        annotations = (
            " · ".join(self._annotations(tick)) if self._is_storyboard and tile.shots[0] is scene.shots[0] else ""
        )
        name = fitted(annotations or tile.shots[0].name, small, left + width - x - 20, keep_end=not annotations)
        draw.text((left + width, top - 6), name, ACCENT if annotations else MUTED, small, "rs")


def _extent(tiles: list[Tile]) -> tuple[int, int]:
    return max(tile.box.right for tile in tiles), max(tile.box.bottom for tile in tiles)


def _page(size: tuple[int, int], colour: str, *, is_even: bool) -> Image.Image:
    """H.264 with halved colour resolution needs even sides."""
    if max(size) > LONGEST_SIDE:
        cause = f"its picture would be {size[0]:,} × {size[1]:,}, and a side may have {LONGEST_SIDE:,} pixels"
        raise DatasetError("The link", cause, "Show fewer cameras, or choose a smaller size.")
    if is_even:
        size = size[0] + size[0] % 2, size[1] + size[1] % 2
    return Image.new("RGB", size, colour)


def _in_columns(count: int, top: int, width: int) -> list[Box]:
    columns = 2 if count > 2 and width >= TWO_COLUMNS else 1
    rows, each = math.ceil(count / columns), (width - MARGIN * (columns - 1)) // columns
    height = PLOT_HEIGHT + 30 if rows == 1 else PLOT_HEIGHT
    return [Box(MARGIN + at // rows * (each + MARGIN), top + at % rows * height, each, height) for at in range(count)]
