"""The one shape that every format takes, and what its fields mean."""

from .cards import card
from .clock import measured_rate
from .dataset import Command, Dataset, DeclaredStatistics, Field, UnknownEpisodeError, named_part
from .digest import short_digest
from .episode import AGES, Episode, Segment
from .layout import Layout
from .naming import (
    closes_upward,
    is_clock,
    is_gripper,
    is_joints,
    is_mask,
    is_outcome,
    is_pose,
    is_rate,
    is_task,
    may_change_abruptly,
    names_the_robot,
    side_of,
    split_words,
    starts_with_hand_position,
    unit_of_date,
)
from .panels import Block, Line, Message, Picture, Swatch, Table
from .poses import find_poses, known_labels
from .signals import MEASURED_ROLES, MOTION_ROLES, Role, Signal

__all__ = [
    "AGES",
    "MEASURED_ROLES",
    "MOTION_ROLES",
    "Block",
    "Command",
    "Dataset",
    "DeclaredStatistics",
    "Episode",
    "Field",
    "Layout",
    "Line",
    "Message",
    "Picture",
    "Role",
    "Segment",
    "Signal",
    "Swatch",
    "Table",
    "UnknownEpisodeError",
    "card",
    "closes_upward",
    "find_poses",
    "is_clock",
    "is_gripper",
    "is_joints",
    "is_mask",
    "is_outcome",
    "is_pose",
    "is_rate",
    "is_task",
    "known_labels",
    "may_change_abruptly",
    "measured_rate",
    "named_part",
    "names_the_robot",
    "short_digest",
    "side_of",
    "split_words",
    "starts_with_hand_position",
    "unit_of_date",
]
