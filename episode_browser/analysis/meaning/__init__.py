"""What a dataset's actions and states mean: `infer_meanings` decides, and `Motion` applies that to an episode."""

from .inference import infer_meanings
from .meanings import POSE_KINDS, RATE_KINDS, Dimension, Gripper, Link, Meaning, Meanings
from .movement import (
    Movement,
    column_blocks,
    dimension_name,
    is_continuous,
    motion_signals,
    phase_means,
    reference_span,
    runs,
    seconds_to_steps,
    step_sizes,
    subsample,
    summed,
)
from .pairing import ROLE_WORDS, Pairing, find_pairings
from .robot import Motion
from .sample import Excerpt
from .swings import swings_of

__all__ = [
    "POSE_KINDS",
    "RATE_KINDS",
    "ROLE_WORDS",
    "Dimension",
    "Excerpt",
    "Gripper",
    "Link",
    "Meaning",
    "Meanings",
    "Motion",
    "Movement",
    "Pairing",
    "column_blocks",
    "dimension_name",
    "find_pairings",
    "infer_meanings",
    "is_continuous",
    "motion_signals",
    "phase_means",
    "reference_span",
    "runs",
    "seconds_to_steps",
    "step_sizes",
    "subsample",
    "summed",
    "swings_of",
]
