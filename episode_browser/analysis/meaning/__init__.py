"""What a dataset's actions and states mean: `infer_meanings` decides, and `Motion` applies that to an episode."""

from .inference import infer_meanings
from .meanings import NOT_SEEN, POSE_KINDS, RATE_KINDS, Dimension, FieldMeanings, Gripper, Link, Meaning, Meanings
from .movement import (
    column_blocks,
    dimension_name,
    groups_of,
    is_continuous,
    motion_signals,
    phase_means,
    reference_span,
    runs,
    seconds_to_steps,
    subsample,
    summed,
)
from .moving_parts import Movement, movements
from .pairing import ROLE_WORDS, Pairing, subject
from .robot import Motion, arm_places
from .sample import Excerpt
from .stack import Stack, blocks_of, chosen, is_within, ranked, reference_spans, stackable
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
    "Stack",
    "arm_places",
    "blocks_of",
    "chosen",
    "column_blocks",
    "dimension_name",
    "groups_of",
    "infer_meanings",
    "is_continuous",
    "is_within",
    "motion_signals",
    "movements",
    "phase_means",
    "ranked",
    "reference_span",
    "reference_spans",
    "runs",
    "seconds_to_steps",
    "stackable",
    "subject",
    "subsample",
    "summed",
    "swings_of",
]
