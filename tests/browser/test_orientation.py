"""Tags that turn a picture are applied once, whoever decodes it."""

import io

import av
import numpy as np
from PIL import Image

from ..support import lerobot as make
from ..support.browser import expect_frame, press
from ..support.stamps import stamp

STEPS = 4


def test_a_turned_video_and_turned_images_are_shown_upright(page, visit, tmp_path):
    root = make.write_v2(tmp_path / "set", [STEPS], cameras=[make.FRONT])
    on_their_side = [np.rot90(stamp(0, step, (256, 192))).copy() for step in range(STEPS)]
    with av.open(make.v2_video(root, 0), "w") as container:
        stream = container.add_stream("libx264", 30)
        stream.height, stream.width = on_their_side[0].shape[:2]
        stream.set_display_rotation(-90)
        for frame in [*map(av.VideoFrame.from_ndarray, on_their_side), None]:
            container.mux(stream.encode(frame))
    (exif := Image.Exif())[0x0112], cells = 6, []
    for pixels in on_their_side:
        Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", exif=exif)
        cells.append({"bytes": file.getvalue(), "path": None})
    make.put_column(make.v2_rows(root, 0), make.WRIST, cells, make.IMAGE)
    make.edit_feature(root, make.WRIST, dtype="image", shape=[192, 256, 3])
    visit(root, step=1)
    expect_frame(page, 0, 1, [make.FRONT, make.WRIST])
    press(page, "ArrowRight")
    expect_frame(page, 0, 2, [make.FRONT, make.WRIST])
