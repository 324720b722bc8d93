"""The checks, and what a finding is."""

import math
from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("note", "warning", "error")


@dataclass(frozen=True)
class Check:
    title: str
    severity: Severity
    why: str
    """What it does to training."""
    needs: str = "an episode that can be read"


_MOTION = "continuous actions or states"
CHECKS = {
    "unreadable": Check(
        "Missing or damaged file", "error", "Training stops when its loader reaches this episode, often hours in."
    ),
    "checksum": Check(
        "Checksum failure",
        "error",
        "The bytes are not those that were written, and loaders refuse them.",
        "a format with checksums",
    ),
    "pointer": Check(
        "Stale file pointer",
        "error",
        "A loader that trusts the pointer fails, or trains on another episode's data.",
        "a format whose episodes share files",
    ),
    "length-mismatch": Check(
        "Lengths disagree", "error", "Loaders index past the end, or pair pictures with the wrong actions."
    ),
    "unchecked": Check(
        "Could not be checked", "error", "Nothing is known of this episode, so it may hold any of the other faults."
    ),
    "non-finite": Check("NaN or infinity", "error", "One such value turns the loss, and then the weights, into NaN."),
    "no-motion": Check(
        "All-zero or constant motion",
        "error",
        "Nothing was recorded. The policy learns to stand still, and normalisation is pulled towards these values.",
        "actions or states, over several steps",
    ),
    "wrap": Check(
        "Angle wraps around",
        "warning",
        "Neighbouring poses get distant values, and a policy averages across them.",
        _MOTION,
    ),
    "jump": Check(
        "Jump",
        "warning",
        "No robot moves this fast: a glitch or a reset teaches the policy a violent move.",
        f"{_MOTION}, in three episodes or more",
    ),
    "idle": Check("Long idle stretch", "warning", "A policy that imitates waiting gets stuck in that pose.", _MOTION),
    "short": Check(
        "Aborted or very short",
        "warning",
        "An unfinished attempt is imitated as if it were a success.",
        "three episodes or more",
    ),
    "long": Check(
        "Unusually long",
        "warning",
        "It often holds retries or a forgotten recorder, and is sampled more than the others.",
        "three episodes or more",
    ),
    "duplicate": Check(
        "Duplicate",
        "warning",
        "It counts twice, and may end up in both training and validation.",
        "two episodes with motion",
    ),
    "action-is-state": Check(
        "Action equals state",
        "warning",
        "The policy learns to copy its input: the loss falls, and the robot stays where it is.",
        "an action and a state of the same size",
    ),
    "gap": Check(
        "Timing gap", "warning", "A chunk of actions across it moves faster than the robot did.", "timestamps"
    ),
    "rate": Check(
        "Rate is not the declared one",
        "warning",
        "The policy runs at the wrong speed, and loaders that seek by time fetch the wrong frames.",
        "timestamps and a declared rate",
    ),
    "statistics": Check(
        "Declared statistics disagree",
        "warning",
        "Training normalises with the declared values, so inputs and targets are scaled wrongly.",
        "declared statistics; those of the whole dataset also need every episode",
    ),
    "shape": Check(
        "Shape is not the declared one",
        "warning",
        "Training builds its network for the declared shape, and fails or resizes when the data has another.",
        "declared shapes",
    ),
    "narrow": Check(
        "Dimension too narrow to normalise",
        "warning",
        "Dividing by its spread makes rare values huge, and the loss explodes.",
        f"{_MOTION}, over 200 steps or more",
    ),
    "black-camera": Check(
        "Black camera", "warning", "The policy has to act blind.", "cameras, and a scan of their frames"
    ),
    "frozen-camera": Check(
        "Frozen camera",
        "warning",
        "The policy is taught to move without anything changing in view.",
        "cameras and motion, and a scan of the frames",
    ),
    "oddity": Check("Noticed while reading", "note", "Other loaders may read this differently, or not at all."),
}


@dataclass(frozen=True, slots=True)
class Hit:
    """What a check saw in one episode."""

    check: str
    message: str
    field: str | None = None
    step: int | None = None
    severity: Severity | None = None
    """Where it is not the check's own."""
    move: tuple[float, float] | None = None
    """The values before and after a wrap or jump."""

    @property
    def weight(self) -> Severity:
        return self.severity or CHECKS[self.check].severity


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    severity: Severity
    episode: int | None
    """None for what holds for the whole dataset."""
    step: int | None
    field: str | None
    message: str
    example: tuple[int, int | None] | None = None
    """An episode and step that show what holds for the whole dataset."""

    @property
    def place(self) -> tuple[int, int | None] | None:
        return self.example if self.episode is None else (self.episode, self.step)


def told_apart(*values: float) -> list[str]:
    """With four digits, or as many more as it takes to show how they differ."""
    size, spread = max(map(abs, values)), max(values) - min(values)
    shared = math.floor(math.log10(size) - math.log10(spread)) if 0 < spread < math.inf else 0
    return [f"{value:.{min(max(shared + 4, 4), 15)}g}" for value in values]
