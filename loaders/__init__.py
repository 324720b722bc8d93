"""All reading of data. The rest of the product uses only the names in `__all__`."""

import os
import sys

# Arrow's default allocator takes 4 ms to start and keeps tens of megabytes that were freed.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

from . import limits
from .errors import (
    FREE_MEMORY,
    DatasetError,
    EditedError,
    ReadWarning,
    RemoteError,
    SeveralDatasetsError,
    UnavailableError,
    UnclearEpisodesError,
    UnknownChoiceError,
    brief,
    failure_text,
    malformed_as_error,
    some,
)
from .formats import Format, may_be_a_dataset, open_dataset
from .formats.arrays.assembly import Assembly, Stored
from .formats.choice import Choice, choose
from .formats.former_names import Flaw, offer_former_names
from .formats.licence import Licence, licence_of
from .formats.ros.keeping import decoded_logs
from .limits import MB
from .model.cards import card
from .model.clock import measured_rate
from .model.dataset import (
    Command,
    Dataset,
    DeclaredStatistics,
    Field,
    PartialEpisodeError,
    UnknownEpisodeError,
    named_part,
)
from .model.digest import short_digest
from .model.episode import AGES, Episode, Mark, Segment, segments_of
from .model.layout import Layout
from .model.meaning import (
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
from .model.panels import Block, Line, Message, Panel, Picture, Swatch, Table
from .model.poses import Pose, find_poses, known_labels
from .model.signals import MEASURED_ROLES, MOTION_ROLES, Role, Signal
from .model.streams import Stream
from .readers.frames import (
    MIN_PICTURE_SIDE,
    ArrayCamera,
    BrokenCamera,
    Camera,
    CameraInfo,
    Clip,
    EncodedCamera,
    Encoding,
    PictureKind,
    StoredVideo,
    SwitchedCamera,
    VideoCamera,
    is_upright,
    shrunk,
)
from .readers.frames.masks import coloured_mask
from .readers.frames.stills import IMAGE_FORMATS
from .readers.hdf5 import HdfFile, declare_threads_idle
from .readers.json_files import decode_text, parse_object, read_object
from .readers.names import name_words
from .readers.robots import Joint, Robot, Shape, Urdf, read_shapes, read_urdf
from .readers.steps import Array, LazySteps
from .readers.tables import ParquetFile
from .sources import (
    PIECE_BYTES,
    Activity,
    Folder,
    Pieces,
    Pinned,
    Policy,
    Root,
    Source,
    cached_files,
    linked_moment,
    locate,
    natural_order,
    noting_failures,
)
from .sources.memory import MEMORY_VARIABLE, ByteCache, OnePerKey, clear_caches, memory_budget, set_memory_budget
from .sources.places import cache_folder, data_folder, disk_cache_limit

__all__ = [
    "AGES",
    "FREE_MEMORY",
    "IMAGE_FORMATS",
    "MB",
    "MEASURED_ROLES",
    "MEMORY_VARIABLE",
    "MIN_PICTURE_SIDE",
    "MOTION_ROLES",
    "PIECE_BYTES",
    "Activity",
    "Array",
    "ArrayCamera",
    "Assembly",
    "Block",
    "BrokenCamera",
    "ByteCache",
    "Camera",
    "CameraInfo",
    "Choice",
    "Clip",
    "Command",
    "Dataset",
    "DatasetError",
    "DeclaredStatistics",
    "EditedError",
    "EncodedCamera",
    "Encoding",
    "Episode",
    "Field",
    "Flaw",
    "Folder",
    "Format",
    "HdfFile",
    "Joint",
    "Layout",
    "LazySteps",
    "Licence",
    "Line",
    "Mark",
    "Message",
    "OnePerKey",
    "Panel",
    "ParquetFile",
    "PartialEpisodeError",
    "Picture",
    "PictureKind",
    "Pieces",
    "Pinned",
    "Policy",
    "Pose",
    "ReadWarning",
    "RemoteError",
    "Robot",
    "Role",
    "Root",
    "Segment",
    "SeveralDatasetsError",
    "Shape",
    "Signal",
    "Source",
    "Stored",
    "StoredVideo",
    "Stream",
    "Swatch",
    "SwitchedCamera",
    "Table",
    "UnavailableError",
    "UnclearEpisodesError",
    "UnknownChoiceError",
    "UnknownEpisodeError",
    "Urdf",
    "VideoCamera",
    "brief",
    "cache_folder",
    "cached_files",
    "card",
    "choose",
    "clear_caches",
    "closes_upward",
    "coloured_mask",
    "data_folder",
    "declare_threads_idle",
    "decode_text",
    "decoded_logs",
    "disk_cache_limit",
    "failure_text",
    "find_poses",
    "is_clock",
    "is_gripper",
    "is_joints",
    "is_mask",
    "is_outcome",
    "is_pose",
    "is_rate",
    "is_task",
    "is_upright",
    "known_labels",
    "licence_of",
    "limits",
    "linked_moment",
    "locate",
    "malformed_as_error",
    "may_be_a_dataset",
    "may_change_abruptly",
    "measured_rate",
    "memory_budget",
    "name_words",
    "named_part",
    "names_the_robot",
    "natural_order",
    "noting_failures",
    "open_dataset",
    "parse_object",
    "read_object",
    "read_shapes",
    "read_urdf",
    "segments_of",
    "set_memory_budget",
    "short_digest",
    "shrunk",
    "side_of",
    "some",
    "split_words",
    "starts_with_hand_position",
    "unit_of_date",
]

offer_former_names(sys.modules[__name__])
