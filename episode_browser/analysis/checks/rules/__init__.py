"""The checks, in one file for each family. A new one is a class in such a file, and a line in this list."""

from typing import Any

from ..check import Check
from . import (
    calibration,
    camera_lag,
    cameras,
    channels,
    continuity,
    dead_joints,
    declared,
    duplicates,
    flags,
    frozen,
    grasps,
    idle,
    leaps,
    lengths,
    normalisation,
    reading,
    shapes,
    tasks,
    timing,
    units,
    values,
    views,
)

CHECKS: list[Check[Any]] = [
    reading.Unreadable(),
    reading.Checksum(),
    reading.StalePointer(),
    reading.LengthMismatch(),
    reading.Unchecked(),
    values.NonFinite(),
    values.NoMotion(),
    tasks.TaskConflict(),
    tasks.UnknownTask(),
    tasks.BlankTask(),
    flags.EndFlags(),
    continuity.StaleStart(),
    continuity.TwoTakes(),
    continuity.ResetAtEnd(),
    dead_joints.DeadJoint(),
    units.OtherUnit(),
    calibration.Calibration(),
    values.OutOfBounds(),
    leaps.Wrap(),
    leaps.Jump(),
    idle.Idle(),
    lengths.Short(),
    lengths.Long(),
    grasps.OddGrasps(),
    duplicates.Duplicate(),
    duplicates.NearDuplicate(),
    values.ActionIsState(),
    timing.Gap(),
    timing.Rate(),
    channels.DroppedMessages(),
    channels.RateDrift(),
    declared.FalseStatistics(),
    shapes.WrongShape(),
    shapes.OtherResolution(),
    normalisation.Narrow(),
    cameras.BlackCamera(),
    frozen.FrozenCamera(),
    camera_lag.CameraLag(),
    camera_lag.LoggedLate(),
    continuity.TornFrames(),
    views.OtherView(),
    reading.Oddity(),
]
"""In the order in which findings of one severity are shown."""


def checks_by_name() -> dict[str, Check[Any]]:
    return {check.name: check for check in CHECKS}
