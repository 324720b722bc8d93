"""VIMA's conventions on top of RLDS: prompts with pictures in them, named masks, and pick-and-place poses."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from ...errors import DatasetError
from ...model.episode import Episode
from ...model.panels import Arrows, Block, Line, Panel, Picture, Swatch, Table
from ...readers.frames.masks import OBJECT_COLOURS, MaskCamera
from ...readers.steps import Array, LazySteps

PROMPT, ASSETS = "multimodal_instruction", "multimodal_instruction_assets"
OBJECTS = "observation/segmentation_obj_info"
MASKED_VIEWS = {
    "observation/segmentation": "observation/image",
    "observation/frontal_segmentation": "observation/frontal_image",
}
TOP_VIEW = "observation/image"
POSES = {"pick": "action/pose0", "place": "action/pose1"}
ROBOT_COLOUR = (150, 156, 166)
CROP_MARGIN = 6


def add_vima_views(episode: Episode) -> None:
    """Each part is added where its fields exist, so other datasets pass through unchanged."""
    panels: list[Panel] = []

    def add(title: str, place: Literal["above", "beside"], block_at: Callable[[Episode, int], Block]) -> None:
        fields = replace(episode)  # the episode itself would tie a cycle, which keeps its record in memory
        steps = LazySteps(len(episode), lambda step: [block_at(fields, step)])
        panels.append(Panel(title, place, steps, repeats_cameras=False))

    if PROMPT in episode.texts and {f"{ASSETS}/key_name", f"{ASSETS}/image"} <= set(episode.extras):
        add("Prompt", "above", _prompt)
    if all(f"{pose}_{part}" in episode.signals for pose in POSES.values() for part in ("position", "rotation")):
        _bound_positions(episode)
        _add_arrows(episode)
        add("Pick and place", "beside", _poses)
    masks = [name for name in MASKED_VIEWS if isinstance(episode.cameras.get(name), MaskCamera)]
    if masks and all(f"{OBJECTS}/{part}" in episode.extras for part in ("segm_id", "obj_name", "texture_name")):
        colours = _colour_masks(episode, masks)
        add("Objects", "beside", partial(_legend, colours=colours))
    episode.panels = panels


def _prompt(episode: Episode, step: int) -> Line:
    def asset(field: str, index: int) -> Any:
        items = episode.extras[f"{ASSETS}/{field}"][step] if f"{ASSETS}/{field}" in episode.extras else []
        return items[index] if index < len(items) else None

    names = list(episode.extras[f"{ASSETS}/key_name"][step])
    parts: list[str | Picture] = []
    for piece in re.split(r"(\{[^{}]*\})", episode.texts[PROMPT][step]):
        index = names.index(piece[1:-1]) if piece.startswith("{") and piece[1:-1] in names else None
        if index is None or (pixels := asset("image", index)) is None:
            parts.append(piece)
            continue
        if asset("asset_type", index) == "object":
            pixels = _cropped(pixels, asset("segmentation", index))
        parts.append(Picture(pixels, names[index]))
    return Line(parts)


def _cropped(pixels: Array, mask: Array | None) -> Array:
    """An object fills a few per cent of its picture; whatever id fills the most is the background."""
    if mask is None or mask.shape != pixels.shape[:2]:
        return pixels
    ids, counts = np.unique(mask, return_counts=True)
    rows, columns = np.nonzero(mask != ids[counts.argmax()])
    if not len(rows):
        return pixels
    top, left = max(rows.min() - CROP_MARGIN, 0), max(columns.min() - CROP_MARGIN, 0)
    return pixels[top : rows.max() + CROP_MARGIN + 1, left : columns.max() + CROP_MARGIN + 1]


def _bounds(episode: Episode) -> tuple[Array, Array] | None:
    low, high = (np.ravel(episode.metadata.get(f"episode_metadata/action_bounds/{end}", [])) for end in ("low", "high"))
    return (low, high) if len(low) == len(high) > 0 else None


def _bound_positions(episode: Episode) -> None:
    signals, bounds = dict(episode.signals), _bounds(episode)
    for name in (f"{pose}_position" for pose in POSES.values()):
        width = signals[name].width
        fitting = bounds if bounds and len(bounds[0]) == width else None
        signals[name] = replace(signals[name], names=list("xyz"[:width]) if width <= 3 else None, bounds=fitting)
    episode.signals = signals


def _add_arrows(episode: Episode) -> None:
    """The top view shows the workspace, to within 2%: x runs down it, and y to the right."""
    bounds, camera = _bounds(episode), episode.cameras.get(TOP_VIEW)
    positions = [episode.signals[f"{pose}_position"].rows for pose in POSES.values()]
    if camera is None or bounds is None or min(len(bounds[0]), *(rows.shape[1] for rows in positions)) < 2:
        return
    low, size = bounds[0][:2], (bounds[1] - bounds[0])[:2]
    try:
        info = camera.info()
    except DatasetError:
        return
    # Bounds of another shape than the picture's are not what it shows.
    if (size > 0).all() and np.isclose(size[1] / size[0], info.width / info.height, rtol=0.05):
        ends = np.hstack([((rows[:, :2] - low) / size)[:, ::-1] for rows in positions])
        ends[~((ends >= 0) & (ends <= 1)).all(axis=1)] = np.nan
        episode.arrows = {TOP_VIEW: Arrows("From pick to place", ends)}


def _poses(episode: Episode, step: int) -> Table:
    def numbers(values: Array) -> str:
        return ", ".join(f"{value:.3f}".rstrip("0").rstrip(".") for value in values.tolist())

    rows = []
    for verb, pose in POSES.items():
        position = episode.signals[f"{pose}_position"]
        here, limits = position.rows[step], position.bounds
        outside = limits is not None and ((here < limits[0]) | (here > limits[1])).any()
        rotation = episode.signals[f"{pose}_rotation"].rows[step]
        rows.append([verb, f"{numbers(here)} (out of bounds)" if outside else numbers(here), numbers(rotation)])
    if bounds := _bounds(episode):
        rows += [["lower bound", numbers(bounds[0]), ""], ["upper bound", numbers(bounds[1]), ""]]
    return Table(["", "position", "rotation"], rows)


def _robot_ids(episode: Episode) -> list[int]:
    return list(np.ravel(episode.metadata.get("episode_metadata/robot_components_seg_ids", [])).astype(int).tolist())


def _colour_masks(episode: Episode, masks: list[str]) -> dict[int, tuple[int, int, int]]:
    try:
        ids = sorted({int(mask_id) for step in episode.extras[f"{OBJECTS}/segm_id"] for mask_id in step})
    except DatasetError:
        ids = []
    colours = {mask_id: OBJECT_COLOURS[index % len(OBJECT_COLOURS)] for index, mask_id in enumerate(ids)}
    colours |= dict.fromkeys(_robot_ids(episode), ROBOT_COLOUR)
    cameras = dict(episode.cameras)
    for name in masks:
        cameras[name] = mask = MaskCamera(cameras[name], colours)
        if (view := MASKED_VIEWS[name]) in cameras:
            mask.offer_over(view, cameras[view])
    episode.cameras = cameras
    return colours


def _legend(episode: Episode, step: int, colours: dict[int, tuple[int, int, int]]) -> Table:
    columns = (episode.extras[f"{OBJECTS}/{part}"][step] for part in ("segm_id", "obj_name", "texture_name"))
    rows: list[list[str | Swatch]] = [
        [Swatch(colours[int(mask_id)]), str(mask_id), str(name), str(texture)]
        for mask_id, name, texture in zip(*columns, strict=False)
    ]
    if robot := _robot_ids(episode):
        rows.append([Swatch(ROBOT_COLOUR), ", ".join(map(str, robot)), "robot parts", ""])
    return Table(["", "id", "object", "texture"], rows)
