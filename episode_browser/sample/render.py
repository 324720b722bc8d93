"""Draws the scene from the two cameras: flat-shaded faces, far ones first, with shadows on the table."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from ..loaders.readers import Array
from .arm import UP
from .scene import Solid, X, Y, solids
from .simulation import TRAY_HALF_WIDTH, Recording

SIZES = {"front": (384, 288), "wrist": (256, 192)}
OVERSAMPLING = 2  # Pillow does not smooth edges
LIGHT = np.array([0.35, -0.3, 0.89])
WALL, TABLE, GRID, SHADOW, TRAY_FLOOR = (44, 52, 66), (214, 196, 168), (200, 181, 152), (176, 158, 134), (158, 192, 228)
TABLE_CORNERS = np.array([[-0.16, -0.6, 0], [0.48, -0.6, 0], [0.48, 0.6, 0], [-0.16, 0.6, 0]])
GRID_LINES = np.array(
    [[[x, -0.6, 0], [x, 0.6, 0]] for x in np.linspace(-0.08, 0.4, 7)]
    + [[[-0.16, y, 0], [0.48, y, 0]] for y in np.linspace(-0.56, 0.56, 15)]
).reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class View:
    """A pinhole camera's place at every step; each array has shape (T, 3)."""

    eye: Array
    forward: Array
    right: Array
    focal_length: float
    size: tuple[int, int]

    def project(self, points: Array) -> Array:
        """Points of shape (T, N, 3) or (N, 3) as pixels, shape (T, N, 2)."""
        axes = np.stack([self.right, np.cross(self.forward, self.right), self.forward], axis=2)
        seen = (points - self.eye[:, None]) @ axes
        pixels = seen[..., :2] / seen[..., 2:].clip(0.01) * self.focal_length * self.size[0] + np.divide(self.size, 2)
        return np.asarray(pixels * OVERSAMPLING)


def _view(recording: Recording, camera: str) -> View:
    pose = recording.pose
    if camera == "wrist":
        ahead = np.cross(pose.across_fingers, pose.along_hand)
        eye = pose.wrist + 0.01 * pose.along_hand - 0.028 * ahead
        return View(eye, pose.along_hand, -pose.across_fingers, 0.62, SIZES[camera])
    eye = np.array([0.68, -0.2, 0.4])
    forward = np.array([0.14, 0, 0.115]) - eye
    right = np.cross(forward, UP)
    fixed = (eye, forward / np.linalg.norm(forward), right / np.linalg.norm(right))
    eyes, forwards, rights = (np.broadcast_to(vector, pose.tip.shape) for vector in fixed)
    return View(eyes, forwards, rights, 1.06, SIZES[camera])


class _Drawing:
    """One solid as the camera sees it, worked out for all steps at once."""

    def __init__(self, solid: Solid, view: View) -> None:
        self.faces = solid.faces
        first, second, third = (solid.corners[:, [face[corner] for face in self.faces]] for corner in range(3))
        normals = np.cross(second - first, third - second)
        normals /= np.linalg.norm(normals, axis=2, keepdims=True)
        lighting = normals @ LIGHT
        self.visible = ((view.eye[:, None] - first) * normals).sum(axis=2) > 0
        self.lit = (lighting > 0) & solid.casts_shadow
        self.colours = ((0.76 + 0.26 * lighting).clip(0, 1)[..., None] * solid.colour).astype(int)
        self.corners = view.project(solid.corners)
        self.shadow = view.project(solid.corners - solid.corners[..., 2:] / LIGHT[2] * LIGHT)
        self.distance = np.linalg.norm(solid.corners.mean(axis=1) - view.eye, axis=1)

    def draw_shadow(self, draw: ImageDraw.ImageDraw, step: int) -> None:
        points = self.shadow[step].tolist()
        for face, lit in zip(self.faces, self.lit[step].tolist(), strict=True):
            if lit:
                draw.polygon([points[corner] for corner in face], SHADOW)

    def draw(self, draw: ImageDraw.ImageDraw, step: int) -> None:
        points, colours = self.corners[step].tolist(), self.colours[step].tolist()
        for face, visible, colour in zip(self.faces, self.visible[step].tolist(), colours, strict=True):
            if visible:
                draw.polygon([points[corner] for corner in face], tuple(colour))


def frames(recording: Recording, camera: str) -> Iterator[Image.Image]:
    view, is_fixed = _view(recording, camera), camera == "front"
    drawings = [_Drawing(solid, view) for solid in solids(recording) if is_fixed or solid.seen_from_wrist]
    table, grid = view.project(TABLE_CORNERS), view.project(GRID_LINES)
    floor = view.project(recording.tray + TRAY_HALF_WIDTH * np.array([X + Y, X - Y, -X - Y, Y - X]))

    image = Image.new("RGB", (view.size[0] * OVERSAMPLING, view.size[1] * OVERSAMPLING), WALL)
    draw = ImageDraw.Draw(image)

    def draw_grid(step: int, width: int) -> None:
        for line in grid[step].reshape(-1, 4).tolist():
            draw.line(line, GRID, width)

    draw.polygon(table[0].ravel().tolist(), TABLE)
    draw_grid(0, OVERSAMPLING)
    still = image.copy() if is_fixed else Image.new("RGB", image.size, TABLE)
    for step in range(len(recording.action)) if is_fixed else recording.wrist_frames.tolist():
        image.paste(still)
        if not is_fixed:
            draw_grid(step, 1)
        for drawing in drawings:
            drawing.draw_shadow(draw, step)
        draw.polygon(floor[step].ravel().tolist(), TRAY_FLOOR)
        for index in np.argsort([-drawing.distance[step] for drawing in drawings]):
            drawings[index].draw(draw, step)
        yield image.reduce(OVERSAMPLING)
