"""The checks, in one file for each family. A new one is a class in such a file, and a line in this list."""

from typing import Any

from ..check import Check
from . import cameras, declared, duplicates, idle, leaps, lengths, normalisation, reading, shapes, timing, values

CHECKS: list[Check[Any]] = [
    reading.Unreadable(),
    reading.Checksum(),
    reading.StalePointer(),
    reading.LengthMismatch(),
    reading.Unchecked(),
    values.NonFinite(),
    values.NoMotion(),
    leaps.Wrap(),
    leaps.Jump(),
    idle.Idle(),
    lengths.Short(),
    lengths.Long(),
    duplicates.Duplicate(),
    values.ActionIsState(),
    timing.Gap(),
    timing.Rate(),
    declared.FalseStatistics(),
    shapes.WrongShape(),
    normalisation.Narrow(),
    cameras.BlackCamera(),
    cameras.FrozenCamera(),
    reading.Oddity(),
]
"""In the order in which findings of one severity are shown."""


def checks_by_name() -> dict[str, Check[Any]]:
    return {check.name: check for check in CHECKS}
