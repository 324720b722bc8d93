"""The cameras of a clip or picture: how they are laid out, and what each shows at a tick."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from PIL import Image, ImageDraw

from ...loaders.errors import DatasetError
from ...loaders.readers import Camera, CameraInfo, PictureKind
from ...player.pictures import any_picture, is_pixel_art
from ..charts.style import Box, fitted, font
from ..scene.scene import Scene, Shot

GAP, CAPTION_HEIGHT = 10, 24
SMALL = 280  # pixels; a lower camera is enlarged by a whole factor
UNKNOWN_SIZE = (320, 240)


@dataclass(frozen=True, eq=False)
class Tile:
    shots: list[Shot]
    """If there are several, they are blended."""
    box: Box
    tick: int | None
    """A tile of a storyboard always shows this tick."""


def stacks_of(scene: Scene) -> list[list[Shot]]:
    is_over = scene.is_comparison and scene.view.one_of("arrange", ["side", "over"], "side") == "over"
    return [list(own) for _, own in groupby(scene.shots, lambda shot: shot.view if is_over else shot)]


def size_of(stack: list[Shot]) -> tuple[int, int]:
    return next(
        ((shot.info.width, shot.info.height) for shot in stack if isinstance(shot.info, CameraInfo)), UNKNOWN_SIZE
    )


def bare_tiles(stacks: list[list[Shot]], ticks: list[int | None], scale: float) -> list[Tile]:
    """Lays the cameras edge to edge at their own size. A storyboard's moments fill rows."""
    sizes = [(max(round(width * scale), 1), max(round(height * scale), 1)) for width, height in map(size_of, stacks)]
    width, height = sum(size[0] for size in sizes), max(size[1] for size in sizes)
    per_row, tiles = max(round(math.sqrt(len(ticks) * height / width * 1.5)), 1), []
    for number, tick in enumerate(ticks):
        left, top = number % per_row * width, number // per_row * height
        for stack, size in zip(stacks, sizes, strict=True):
            tiles.append(Tile(stack, Box(left, top, *size), tick))
            left += size[0]
    return tiles


def captioned_tiles(
    stacks: list[list[Shot]], ticks: list[int | None], room: tuple[int, int], scale: float, together: int
) -> list[Tile]:
    """Lays the cameras in rows of one height, as large as fits. Each `together` tiles stay in one row."""
    cells = [(stack, tick) for tick in ticks for stack in stacks]
    aspects = [width / height for width, height in (size_of(stack) for stack, _ in cells)]
    natural = max(size_of(stack)[1] for stack in stacks)

    def height_with(per_row: int) -> float:
        widest = max(sum(aspects[start : start + per_row]) for start in range(0, len(cells), per_row))
        rows = math.ceil(len(cells) / per_row)
        height = min(natural * math.ceil(SMALL / natural), (room[0] - GAP * (per_row - 1)) / widest, room[1] / rows)
        return height // natural * natural if height > natural else height

    # A further row must be worth it.
    choices = [*range(together, len(cells), together), len(cells)]
    per_row = max(choices, key=lambda count: height_with(count) * 0.85 ** math.ceil(len(cells) / count))
    height, tiles, left = max(int(height_with(per_row) * scale), 16), [], 0
    for number, ((stack, tick), aspect) in enumerate(zip(cells, aspects, strict=True)):
        row, column = divmod(number, per_row)
        if column == 0:
            left = 0
        top, width = row * (height + CAPTION_HEIGHT + GAP // 2) + CAPTION_HEIGHT, max(round(height * aspect), 1)
        tiles.append(Tile(stack, Box(left, top, width, height), tick))
        left += width + GAP
    return tiles


def tile_picture(scene: Scene, tile: Tile, tick: int) -> Image.Image:
    size, layers = (tile.box.width, tile.box.height), []
    for shot in tile.shots:
        step = scene.step(shot.member, tick if tile.tick is None else tile.tick)
        picture = shot.read(step, partial(_resized, size=size))
        layers.append(_missing(size, step) if isinstance(picture, DatasetError) else picture)
    if len(layers) == 1:
        return layers[0] if layers[0].mode == "RGBX" else layers[0].convert("RGBX")
    others = layers[1].convert("RGB")
    for count, layer in enumerate(layers[2:], 2):
        others = Image.blend(others, layer.convert("RGB"), 1 / count)
    return Image.blend(layers[0].convert("RGB"), others, scene.mix)


def _resized(camera: Camera, step: int, size: tuple[int, int]) -> Image.Image:
    picture = any_picture(camera, step, size[1])
    if picture.size == size:
        return picture
    is_sharp = is_pixel_art(camera) or camera.kind is not PictureKind.COLOUR
    return picture.resize(size, Image.Resampling.NEAREST if is_sharp else Image.Resampling.BICUBIC)


def _missing(size: tuple[int, int], step: int) -> Image.Image:
    picture, face = Image.new("RGB", size, "#4d5560"), font(min(max(size[0] // 14, 9), 20))
    text = "\n".join(fitted(line, face, size[0]) for line in ("No frame", f"for step {step}"))
    ImageDraw.Draw(picture).multiline_text((size[0] / 2, size[1] / 2), text, "#ffffff", face, "mm", align="center")
    return picture
