"""RLDS datasets in TFDS's layout (Open X-Embodiment, RL Unplugged, VIMA), read without TensorFlow."""

from .dataset import RldsDataset
from .folders import MARKS, has_part, recognises
from .pickles import is_pickle_mirror, refuse_pickle_mirror

__all__ = ["MARKS", "RldsDataset", "has_part", "is_pickle_mirror", "recognises", "refuse_pickle_mirror"]
