"""Video and image decoding, shared by all formats."""

from .camera import MIN_PICTURE_SIDE, BrokenCamera, Camera, CameraInfo, PictureKind, shrunk
from .masks import MaskCamera
from .packets import Encoding, StoredVideo
from .stacks import stack_camera
from .stills import ArrayCamera, EncodedCamera, decode_image, is_upright
from .switched import SwitchedCamera
from .timeline import Clip
from .video import VideoCamera

__all__ = [
    "MIN_PICTURE_SIDE",
    "ArrayCamera",
    "BrokenCamera",
    "Camera",
    "CameraInfo",
    "Clip",
    "EncodedCamera",
    "Encoding",
    "MaskCamera",
    "PictureKind",
    "StoredVideo",
    "SwitchedCamera",
    "VideoCamera",
    "decode_image",
    "is_upright",
    "shrunk",
    "stack_camera",
]
