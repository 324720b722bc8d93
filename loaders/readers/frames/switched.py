"""A camera turned upside down, or with red and blue exchanged."""

from PIL import Image

from ..steps import Array
from .camera import Camera, CameraInfo, PictureKind


class SwitchedCamera(Camera):
    def __init__(self, camera: Camera, *, flip: bool = False, swap: bool = False) -> None:
        super().__init__(len(camera))
        self._camera, self._flip, self._swap = camera, flip, swap
        self.kind, self.unit = camera.kind, camera.unit

    def picture(self, step: int, height: int | None = None) -> Image.Image:
        return self._switched(self._camera.picture(step, height))

    def fingerprint_picture(self, step: int) -> Image.Image:
        return self._switched(self._camera.fingerprint_picture(step))

    def has_frames(self) -> Array:
        return self._camera.has_frames()

    def keyframe_near(self, step: int) -> int:
        return self._camera.keyframe_near(step)

    @property
    def video_bytes(self) -> int:
        return self._camera.video_bytes

    def _switched(self, picture: Image.Image) -> Image.Image:
        if self._swap and self.kind is PictureKind.COLOUR and len(bands := picture.split()) > 2:
            picture = Image.merge("RGB", bands[2::-1])
        return picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if self._flip else picture

    def _pixels(self, step: int) -> Array:
        pixels = self._camera[step]
        if self._swap and pixels.ndim == 3 and pixels.shape[2] > 2:
            pixels = pixels[..., [2, 1, 0, *range(3, pixels.shape[2])]]
        return pixels[::-1] if self._flip else pixels

    def _inspect(self) -> CameraInfo:
        info = self._camera.info()
        self.kind, self.unit = self._camera.kind, self._camera.unit
        return info
