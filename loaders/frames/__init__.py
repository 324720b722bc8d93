"""Video and image decoding, shared by all formats."""

from .camera import BrokenCamera, Camera, CameraInfo, PictureKind
from .stills import ArrayCamera, EncodedCamera
from .timeline import Clip
from .video import VideoCamera

__all__ = ["ArrayCamera", "BrokenCamera", "Camera", "CameraInfo", "Clip", "EncodedCamera", "PictureKind", "VideoCamera"]
