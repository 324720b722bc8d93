"""Scripts each demonstration, and gives three of them the faults that real recordings have."""

from dataclasses import dataclass

import numpy as np

from ..loaders.readers import Array
from .arm import FINGER_TRAVEL, Pose, joints_for, pose_of

FPS, EPISODES = 20, 12
CUBE = 0.034
CUBE_COLOURS = ["red", "green", "yellow"]
TRAY_HALF_WIDTH = 0.055
FOLLOWING = 0.55  # the share of its error that a motor removes in one step
GRAVITY = 9.81
SPOTS = [(-0.85, 0.24), (-0.45, 0.28), (-0.4, 0.185)]  # the bearing and reach near which each cube lies
HOME, HOME_OPENING = np.array([0.17, 0.0, 0.13]), 0.2
GRIPPING = CUBE / 2 / FINGER_TRAVEL  # the opening at which both fingers touch a cube
ENCODER_NOISE = 0.04
RECORDED_UNITS = np.array([*[180 / np.pi] * 5, 100])  # degrees, and the gripper in per cent

FROZEN_CAMERA_EPISODE, DROPPED_CUBE_EPISODE, WRAPPING_ENCODER_EPISODE = 3, 6, 9


@dataclass(frozen=True, eq=False)
class Recording:
    """A demonstration or a rollout, with all that is needed to draw it."""

    colour: str
    action: Array
    state: Array
    success: Array
    pose: Pose
    cubes: dict[str, tuple[Array, Array]]
    """Colour -> its centre, shape (T, 3), and its heading, shape (T,)."""
    tray: Array
    wrist_frames: Array
    """The step whose picture the wrist camera delivered at each step."""

    @property
    def task(self) -> str:
        return f"Put the {self.colour} cube in the tray (simulated)"


@dataclass(frozen=True, eq=False)
class Start:
    """What lies on the table when an episode begins."""

    colour: str
    """It is that of the cube that belongs in the tray."""
    places: dict[str, Array]
    headings: dict[str, float]
    tray: Array


def lay_table(number: int, random: np.random.Generator, moved_to: tuple[float, float] | None = None) -> Start:
    """Deals the cubes out to their spots. `moved_to` is another bearing and reach for the cube that is asked for."""
    colour = CUBE_COLOURS[number % len(CUBE_COLOURS)]
    spots = [_on_table(bearing, reach, random) for bearing, reach in SPOTS]
    places = dict(zip(CUBE_COLOURS, random.permutation(spots), strict=True))
    if moved_to:
        places[colour] = _on_table(*moved_to, random)
    headings = {name: np.arctan2(place[1], place[0]) + random.uniform(-0.4, 0.4) for name, place in places.items()}
    return Start(colour, places, headings, _on_table(0.62, 0.25, random) * [1, 1, 0])


def demonstrate(episode: int) -> Recording:
    random = np.random.default_rng(episode)
    start = lay_table(episode, random)
    colour, places, headings, tray = start.colour, start.places, start.headings, start.tray
    commanded, grasp, release = _script(places[colour], headings[colour], tray, random)

    actual = commanded.copy()
    for step in range(1, len(actual)):
        actual[step] = actual[step - 1] + FOLLOWING * (commanded[step - 1] - actual[step - 1])
    if episode == DROPPED_CUBE_EPISODE:
        release = grasp + (release - grasp) * 2 // 5
    actual[grasp - 3 : release, 5] = np.maximum(actual[grasp - 3 : release, 5], GRIPPING)
    pose, steps = pose_of(actual), np.arange(len(actual))

    cubes = {
        name: (np.tile(place, (len(steps), 1)), np.full(len(steps), headings[name])) for name, place in places.items()
    }
    centre, heading = cubes[colour]
    held = steps.clip(grasp, release)
    centre += pose.tip[held] - pose.tip[grasp]
    heading += (actual[:, 0] + actual[:, 4])[held] - actual[grasp, 0] - actual[grasp, 4]
    centre[:, 2] = np.maximum(centre[:, 2] - GRAVITY / 2 * ((steps - release).clip(0) / FPS) ** 2, CUBE / 2)
    success = (np.abs(centre - tray)[:, :2].max(axis=1) < TRAY_HALF_WIDTH) & (steps > release + 2)

    action, state = commanded * RECORDED_UNITS, actual * RECORDED_UNITS
    state += random.normal(0, ENCODER_NOISE, state.shape)
    wrist_frames = steps.copy()
    if episode == FROZEN_CAMERA_EPISODE:
        wrist_frames[grasp - 6 : release + 4] = grasp - 6
    if episode == WRAPPING_ENCODER_EPISODE:
        state[state[:, 0] > 15, 0] -= 360
    return Recording(colour, action, state, success, pose, cubes, tray, wrist_frames)


def _on_table(bearing: float, reach: float, random: np.random.Generator) -> Array:
    bearing, reach = bearing + random.uniform(-0.06, 0.06), reach + random.uniform(-0.012, 0.012)
    return np.array([reach * np.cos(bearing), reach * np.sin(bearing), CUBE / 2])


def _script(cube: Array, heading: float, tray: Array, random: np.random.Generator) -> tuple[Array, int, int]:
    """The commanded joints, and the steps at which the fingers close on the cube and let it go."""
    above = np.array([0, 0, 0.085])
    drop = tray + np.array([*random.uniform(-0.01, 0.01, 2), 0.036])
    waypoints = [  # seconds to get there, fingertips, heading, opening
        (0.0, HOME, 0.0, HOME_OPENING),
        (0.75, cube + above, heading, 1.0),
        (0.5, cube, heading, 1.0),
        (0.35, cube, heading, 0.3),
        (0.45, cube + above, heading, 0.3),
        (0.85, drop + above * 0.8, 0.3, 0.3),
        (0.4, drop, 0.3, 0.3),
        (0.25, drop, 0.3, 0.9),
        (0.35, drop + above, 0.3, 0.9),
        (0.5, HOME, 0.0, HOME_OPENING),
    ]
    durations = np.array([waypoint[0] for waypoint in waypoints]) * random.uniform(0.75, 1.0, len(waypoints))
    arrivals = np.cumsum(durations * FPS).round().astype(int)
    progress = np.interp(np.arange(arrivals[-1] + 3), arrivals, np.arange(len(arrivals)))
    leg, fraction = np.divmod(progress, 1)
    eased = leg + fraction**2 * (3 - 2 * fraction)
    targets = np.array([[*tip, turn, opening] for _, tip, turn, opening in waypoints])
    path = np.stack([np.interp(eased, np.arange(len(targets)), column) for column in targets.T], axis=1)
    return joints_for(path[:, :3], path[:, 3], path[:, 4]), int(arrivals[3]), int(arrivals[7]) - 1
