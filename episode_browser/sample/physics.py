"""What the arm and the cubes do under any commands, one step at a time.

It knows motors that lag, fingers that shove and grip cubes, falling, and the tray's rim. Cubes never tip,
and they pass through each other.
"""

import numpy as np

from ..loaders.readers import Array
from .arm import FINGER_TRAVEL, joints_for, pose_of
from .simulation import CUBE, FOLLOWING, FPS, GRAVITY, GRIPPING, HOME, HOME_OPENING, TRAY_HALF_WIDTH, Start

FINGER_THICKNESS, FINGER_HALF_WIDTH = 0.008, 0.008
RIM_CLEARANCE = CUBE / 2 + 0.003  # from the middle of the tray's wall to that of a cube beside it


class World:
    def __init__(self, start: Start) -> None:
        self.joints = joints_for(HOME[None], np.zeros(1), np.full(1, HOME_OPENING))[0]
        self.places = {colour: place.copy() for colour, place in start.places.items()}
        self.headings = dict(start.headings)
        self._start, self._tip = start, HOME
        self._held: str | None = None
        self._falling = dict.fromkeys(start.places, 0.0)

    @property
    def is_success(self) -> bool:
        """Whether the cube that was asked for has been let go, and rests in the tray."""
        colour = self._start.colour
        place = self.places[colour]
        is_inside = np.abs(place - self._start.tray)[:2].max() < TRAY_HALF_WIDTH
        return bool(is_inside and place[2] <= CUBE / 2 and self._held != colour)

    def step(self, command: Array) -> None:
        joints = self.joints + FOLLOWING * (command - self.joints)
        joints[5] = np.clip(joints[5], 0, 1)
        pose = pose_of(joints[None])
        tip = pose.tip[0]
        if joints[5] > GRIPPING:
            self._held = None
        for colour, place in self.places.items():
            if colour == self._held:
                place += tip - self._tip
                place[2] = max(place[2], CUBE / 2)
                self.headings[colour] += (joints - self.joints)[[0, 4]].sum()
            else:
                self._fall(colour)
                self._meet_fingers(colour, tip, joints)
        if self._held:
            joints[5] = GRIPPING
        self.joints, self._tip = joints, tip

    def _fall(self, colour: str) -> None:
        place = self.places[colour]
        if place[2] <= CUBE / 2:
            self._falling[colour] = 0
            return
        self._falling[colour] += GRAVITY / FPS
        place[2] = max(place[2] - self._falling[colour] / FPS, CUBE / 2)
        # A cube that comes down on the rim slides off to the side where its middle is.
        offset = (place - self._start.tray)[:2]
        axis = np.abs(offset).argmax()
        if abs(offset[axis]) < TRAY_HALF_WIDTH:
            offset = offset.clip(RIM_CLEARANCE - TRAY_HALF_WIDTH, TRAY_HALF_WIDTH - RIM_CLEARANCE)
        else:
            offset[axis] = np.copysign(max(abs(offset[axis]), TRAY_HALF_WIDTH + RIM_CLEARANCE), offset[axis])
        place[:2] = self._start.tray[:2] + offset

    def _meet_fingers(self, colour: str, tip: Array, joints: Array) -> None:
        """A finger shoves a cube the shortest way out of itself. Closing on a cube from both sides grips it."""
        place, heading = self.places[colour], joints[0] + joints[4]
        ahead, across = np.array([[np.cos(heading), np.sin(heading), 0], [-np.sin(heading), np.cos(heading), 0]])
        forward, sideways, gap = (place - tip) @ ahead, (place - tip) @ across, joints[5] * FINGER_TRAVEL
        from_finger = sideways - np.copysign(gap + FINGER_THICKNESS / 2, sideways)
        overlap_ahead = CUBE / 2 + FINGER_HALF_WIDTH - abs(forward)
        overlap_across = CUBE / 2 + FINGER_THICKNESS / 2 - abs(from_finger)
        if tip[2] > place[2] + CUBE / 2 or min(overlap_ahead, overlap_across) <= 0:
            return
        is_between = abs(sideways) < gap and abs(forward) < CUBE / 2
        if is_between and joints[5] <= GRIPPING < self.joints[5]:
            place -= sideways * across
            self._held, self.headings[colour] = colour, heading
        elif overlap_ahead < overlap_across:
            place += np.copysign(overlap_ahead, forward) * ahead
        else:
            place += np.copysign(overlap_across, from_finger) * across
