"""The kinematics of a five-joint arm with a gripper. Metres and radians; z is up and the table is z = 0."""

from dataclasses import dataclass

import numpy as np

from ..loaders.readers import Array

JOINTS = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper"]
SHOULDER_HEIGHT, UPPER_ARM, FOREARM, HAND = 0.09, 0.18, 0.17, 0.105
FINGER_TRAVEL = 0.034  # of each finger, when the gripper is fully open
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Pose:
    """Points and unit vectors, each of shape (T, 3)."""

    shoulder: Array
    elbow: Array
    wrist: Array
    tip: Array
    hinge: Array
    """The axis that the shoulder, elbow and wrist turn about."""
    along_hand: Array
    across_fingers: Array
    opening: Array


def joints_for(tip: Array, heading: Array, opening: Array) -> Array:
    """The joint positions, shape (T, 6), that put the fingertips at `tip`, pointing down and turned to `heading`."""
    pan = np.arctan2(tip[:, 1], tip[:, 0])
    reach, rise = np.hypot(tip[:, 0], tip[:, 1]), tip[:, 2] + HAND - SHOULDER_HEIGHT
    elbow = -np.arccos(np.clip((reach**2 + rise**2 - UPPER_ARM**2 - FOREARM**2) / (2 * UPPER_ARM * FOREARM), -1, 1))
    lift = np.arctan2(rise, reach) - np.arctan2(FOREARM * np.sin(elbow), UPPER_ARM + FOREARM * np.cos(elbow))
    return np.stack([pan, lift, elbow, -np.pi / 2 - lift - elbow, heading - pan, opening], axis=1)


def pose_of(joints: Array) -> Pose:
    pan, lift, elbow, flex, roll, opening = (column[:, None] for column in joints.T)
    outward = np.hstack([np.cos(pan), np.sin(pan), 0 * pan])
    hinge = np.cross(UP, outward)

    def direction(pitch: Array) -> Array:
        return np.asarray(np.cos(pitch) * outward + np.sin(pitch) * UP)

    shoulder = 0 * outward + SHOULDER_HEIGHT * UP
    elbow_at = shoulder + UPPER_ARM * direction(lift)
    wrist = elbow_at + FOREARM * direction(lift + elbow)
    along = direction(lift + elbow + flex)
    across = np.cos(roll) * hinge - np.sin(roll) * np.cross(along, hinge)
    return Pose(shoulder, elbow_at, wrist, wrist + HAND * along, hinge, along, across, opening)
