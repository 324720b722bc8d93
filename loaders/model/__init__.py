"""The dataset, episode and signal that every format gives, and what the names of their fields suggest."""

from . import naming, panels
from .cards import card
from .clock import measured_rate
from .dataset import Command, Dataset, DeclaredStatistics, Field, UnknownEpisodeError, named_part
from .digest import short_digest
from .dimension_keys import keyed, keys_naming
from .episode import AGES, Episode, Segment
from .kinds import CLOSING_KINDS, MEANINGS, ClosedSide, Kind, spell_meaning
from .layout import Layout
from .metadata import MOST_KEYS, Brief, brief_metadata
from .poses import Pose, find_poses, known_labels
from .signals import MAX_SIGNAL_VALUES, MEASURED_ROLES, MOTION_ROLES, Role, Signal, type_name
from .steps import StepBlock
from .unused import FileUse, UnusedFiles, merged_unused

__all__ = [
    "AGES",
    "CLOSING_KINDS",
    "MAX_SIGNAL_VALUES",
    "MEANINGS",
    "MEASURED_ROLES",
    "MOST_KEYS",
    "MOTION_ROLES",
    "Brief",
    "ClosedSide",
    "Command",
    "Dataset",
    "DeclaredStatistics",
    "Episode",
    "Field",
    "FileUse",
    "Kind",
    "Layout",
    "Pose",
    "Role",
    "Segment",
    "Signal",
    "StepBlock",
    "UnknownEpisodeError",
    "UnusedFiles",
    "brief_metadata",
    "card",
    "find_poses",
    "keyed",
    "keys_naming",
    "known_labels",
    "measured_rate",
    "merged_unused",
    "named_part",
    "naming",
    "panels",
    "short_digest",
    "spell_meaning",
    "type_name",
]
