"""The solids that make up a recording, with their place at every step."""

from dataclasses import dataclass

import numpy as np

from ..loaders.readers import Array
from .arm import FINGER_TRAVEL, UP
from .simulation import CUBE, TRAY_HALF_WIDTH, Recording

Colour = tuple[int, int, int]

SHELL, JOINT, FINGER, TRAY = (240, 242, 246), (58, 66, 80), (240, 150, 50), (70, 130, 200)
CUBES = {"red": (218, 72, 62), "green": (52, 168, 118), "yellow": (244, 204, 64)}
X, Y = np.eye(3)[:2]


@dataclass(frozen=True, eq=False)
class Solid:
    """A convex prism."""

    corners: Array
    """Shape (T, corners, 3): one end, then the other."""
    colour: Colour
    seen_from_wrist: bool = True

    @property
    def casts_shadow(self) -> bool:
        """Only boxes cast shadows: the round parts have most of the faces and add little to the outline."""
        return bool(self.corners.shape[1] == 8)

    @property
    def faces(self) -> list[list[int]]:
        """Corner numbers, anticlockwise from outside."""
        sides = self.corners.shape[1] // 2
        walls = [[i, (i + 1) % sides, (i + 1) % sides + sides, i + sides] for i in range(sides)]
        return [list(reversed(range(sides))), list(range(sides, 2 * sides)), *walls]


def _prism(start: Array, end: Array, across: Array, half_widths: tuple[float, float], sides: int = 4) -> Array:
    start, end, across = (np.atleast_2d(points) for points in np.broadcast_arrays(start, end, across))
    third = np.cross((end - start) / np.linalg.norm(end - start, axis=1, keepdims=True), across)
    angles = (np.arange(sides)[:, None] + 0.5) * 2 * np.pi / sides
    outline = np.cos(angles) * half_widths[0] * across[:, None] + np.sin(angles) * half_widths[1] * third[:, None]
    outline /= np.cos(np.pi / sides)
    return np.concatenate([start[:, None] + outline, end[:, None] + outline], axis=1)


def solids(recording: Recording) -> list[Solid]:
    steps = len(recording.action)
    return [
        Solid(np.broadcast_to(solid.corners, (steps, *solid.corners.shape[1:])), solid.colour, solid.seen_from_wrist)
        for solid in (*_tray(recording.tray), *_cubes(recording), *_arm(recording))
    ]


def _tray(centre: Array) -> list[Solid]:
    walls = []
    for outward, along in (X, Y), (-X, Y), (Y, X), (-Y, X):
        foot = centre + outward * TRAY_HALF_WIDTH
        walls.append(Solid(_prism(foot, foot + 0.018 * UP, along, (TRAY_HALF_WIDTH + 0.003, 0.003)), TRAY))
    return walls


def _cubes(recording: Recording) -> list[Solid]:
    cubes = []
    for colour, (centre, heading) in recording.cubes.items():
        across = np.stack([np.cos(heading), np.sin(heading), 0 * heading], axis=1)
        cubes.append(
            Solid(_prism(centre - CUBE / 2 * UP, centre + CUBE / 2 * UP, across, (CUBE / 2, CUBE / 2)), CUBES[colour])
        )
    return cubes


def _arm(recording: Recording) -> list[Solid]:
    pose = recording.pose
    along, across, hinge = pose.along_hand, pose.across_fingers, pose.hinge
    palm = pose.wrist + 0.055 * along
    body = [
        (_prism(0 * UP, 0.018 * UP, X, (0.052, 0.052), 14), JOINT),
        (_prism(0.018 * UP, 0.075 * UP, hinge, (0.032, 0.032), 10), SHELL),
        (_prism(pose.shoulder, pose.elbow, hinge, (0.017, 0.016)), SHELL),
        (_prism(pose.elbow, pose.wrist, hinge, (0.014, 0.013)), SHELL),
        (_prism(pose.wrist, palm - 0.014 * along, across, (0.013, 0.013)), SHELL),
        (_prism(palm - 0.014 * along, palm, across, (0.042, 0.013)), JOINT),
    ]
    for joint, radius in (pose.shoulder, 0.028), (pose.elbow, 0.023), (pose.wrist, 0.018):
        for side in -1, 1:
            start, end = (joint + side * depth * hinge for depth in (0.4 * radius, radius))
            body.append((_prism(start, end, UP, (radius, radius), 10), JOINT))
    offsets = [side * (pose.opening * FINGER_TRAVEL + 0.004) * across for side in (-1, 1)]
    fingers = [_prism(palm + offset, pose.tip + offset + 0.008 * along, across, (0.004, 0.008)) for offset in offsets]
    hidden = [Solid(corners, colour, seen_from_wrist=False) for corners, colour in body]
    return hidden + [Solid(corners, FINGER) for corners in fingers]
