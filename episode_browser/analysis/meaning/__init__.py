"""What a dataset's actions and states mean: `infer_meanings` decides, and `Motion` applies that to an episode."""

from .inference import infer_meanings
from .meanings import NOT_SEEN, POSE_KINDS, RATE_KINDS, Dimension, FieldMeanings, Gripper, Link, Meaning, Meanings
from .movement import (
    Movement,
    column_blocks,
    dimension_name,
    groups_of,
    is_continuous,
    motion_signals,
    phase_means,
    reference_span,
    runs,
    seconds_to_steps,
    smallest_step,
    step_sizes,
    subsample,
    summed,
)
from .pairing import ROLE_WORDS, Pairing, subject
from .robot import Motion
from .sample import Excerpt
from .swings import swings_of

__all__ = [
    "NOT_SEEN",
    "POSE_KINDS",
    "RATE_KINDS",
    "ROLE_WORDS",
    "Dimension",
    "Excerpt",
    "FieldMeanings",
    "Gripper",
    "Link",
    "Meaning",
    "Meanings",
    "Motion",
    "Movement",
    "Pairing",
    "column_blocks",
    "dimension_name",
    "groups_of",
    "infer_meanings",
    "is_continuous",
    "motion_signals",
    "phase_means",
    "reference_span",
    "runs",
    "seconds_to_steps",
    "smallest_step",
    "step_sizes",
    "subject",
    "subsample",
    "summed",
    "swings_of",
]
