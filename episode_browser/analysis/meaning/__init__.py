"""What checks, insights and plots need to know about a robot's actions and states."""

from .grippers import Gripper, gripper_columns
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
)
from .pairing import ROLE_WORDS, Pairing, find_pairings
from .robot import Motion

__all__ = [
    "ROLE_WORDS",
    "Gripper",
    "Motion",
    "Movement",
    "Pairing",
    "column_blocks",
    "dimension_name",
    "find_pairings",
    "gripper_columns",
    "is_continuous",
    "motion_signals",
    "phase_means",
    "reference_span",
    "runs",
    "seconds_to_steps",
    "step_sizes",
    "subsample",
]
