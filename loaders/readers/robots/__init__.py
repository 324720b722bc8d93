"""A robot's description: the joints of a URDF, and the shapes that it names."""

from .meshes import Shape, read_shapes
from .urdf import Joint, Robot, Urdf, read_urdf

__all__ = ["Joint", "Robot", "Shape", "Urdf", "read_shapes", "read_urdf"]
