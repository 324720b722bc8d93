"""A picture is shown, and its size declared, as a trainer gets it."""

import io
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from episode_browser import open_dataset
from episode_browser.curation.reviews.pictures import picture_hash
from episode_browser.player.pictures import frame_file
from loaders.readers import Clip, EncodedCamera, PictureKind, VideoCamera
from loaders.sources import Folder

from ...support import lerobot as make
from ...support.stamps import keeping_priority, write_video

CORNERS = np.uint8([[[220, 30, 30], [30, 220, 30]], [[30, 30, 220], [220, 220, 220]]]).repeat(32, 0).repeat(48, 1)
UPRIGHT = {  # by EXIF's table of where the stored rows and columns begin
    1: CORNERS,
    2: CORNERS[:, ::-1],
    3: CORNERS[::-1, ::-1],
    4: CORNERS[::-1],
    5: CORNERS.swapaxes(0, 1),
    6: CORNERS.swapaxes(0, 1)[:, ::-1],
    7: CORNERS.swapaxes(0, 1)[::-1, ::-1],
    8: CORNERS.swapaxes(0, 1)[::-1],
}


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def tagged(kind, orientation):
    (exif := Image.Exif())[0x0112] = orientation
    return saved(Image.fromarray(CORNERS), kind, exif=exif)


def camera_of(data):
    return EncodedCamera([data], "file", "eye")


def assert_shows(camera, wanted):
    """The server's file is opened without heeding its tags, so it must need none."""
    assert (camera.info().height, camera.info().width) == wanted.shape[:2]
    for shown in camera[0][..., :3], camera.picture(0).convert("RGB"), Image.open(io.BytesIO(frame_file(camera, 0))):
        assert np.shape(shown) == wanted.shape
        assert np.abs(np.asarray(shown, int) - wanted).mean() < 8
    assert camera.picture(0, len(wanted) // 2).size == (wanted.shape[1] // 2, len(wanted) // 2)


def fingerprint_of(camera):
    return picture_hash(SimpleNamespace(cameras={"eye": camera}))


@pytest.mark.parametrize("orientation", UPRIGHT)
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_an_image_is_turned_as_its_tag_says(kind, orientation):
    assert_shows(camera_of(tagged(kind, orientation)), UPRIGHT[orientation])


def test_the_tag_may_be_in_xmp_or_behind_the_pixels():
    (info := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", '<rdf:Description tiff:Orientation="6"/>')
    assert_shows(camera_of(saved(Image.fromarray(CORNERS), "PNG", pnginfo=info)), UPRIGHT[6])
    data = tagged("PNG", 8)
    tag, pixels, end = (data.index(name) - 4 for name in (b"eXIf", b"IDAT", b"IEND"))
    assert_shows(camera_of(data[:tag] + data[pixels:end] + data[tag:pixels] + data[end:]), UPRIGHT[8])


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_broken_tag_does_not_cost_the_picture(kind):
    assert_shows(camera_of(saved(Image.fromarray(CORNERS), kind, exif=b"Exif\0\0no tags here")), CORNERS)


@pytest.mark.filterwarnings("error")
def test_a_palette_and_alpha_give_plain_colours():
    palette = saved(Image.fromarray(CORNERS).quantize(4), "PNG", transparency=bytes([0, 100, 200, 255]))
    see_through = saved(Image.fromarray(np.dstack([CORNERS, CORNERS[..., 0]])), "PNG")
    for data in palette, see_through:
        assert_shows(camera_of(data), CORNERS)
        assert np.array_equal(camera_of(data).picture(0), CORNERS)


@pytest.mark.parametrize(("mode", "said"), [("P", "palette indices"), ("RGBA", "fourth channel"), ("RGB", None)])
def test_lerobot_images_that_a_policy_gets_unconverted_are_pointed_out(tmp_path, mode, said):
    root = make.write_v2(tmp_path, [2], cameras=())
    cell = {"bytes": saved(Image.fromarray(CORNERS).convert(mode), "PNG"), "path": None}
    make.put_column(make.v2_rows(root, 0), make.FRONT, [cell] * 2, make.IMAGE)
    make.edit_feature(root, make.FRONT, dtype="image", shape=list(CORNERS.shape))
    assert [said in warning for warning in open_dataset(root)[0].warnings] == ([True] if said else [])


@pytest.mark.parametrize("place", ["info", "video_info"])
@pytest.mark.parametrize("key", ["is_depth_map", "video.is_depth_map"])
def test_a_camera_that_is_declared_no_depth_map_is_none(tmp_path, place, key):
    root = make.write_v2(tmp_path, [2], cameras=[make.FRONT])
    write_video(make.v2_video(root, 0), [CORNERS[..., 0].copy()] * 2, pix_fmt="gray")
    for declared, kind in (False, PictureKind.COLOUR), (True, PictureKind.DEPTH):
        make.edit_feature(root, make.FRONT, **{place: {key: declared}})
        camera = open_dataset(root)[0].cameras[make.FRONT]
        assert camera.kind is kind


def video_camera(path, degrees, codec="libx264", first=0):
    with keeping_priority(), av.open(path, "w") as container:
        # With AVX-512, x264's macroblock tree depends on what was in its memory, so two encodings could differ.
        repeatable = {"mbtree": "0"} if codec == "libx264" else {}
        stream = container.add_stream(codec, 30, {"g": "3"} | repeatable)
        stream.height, stream.width = CORNERS.shape[:2]
        stream.set_display_rotation(degrees)
        for pts in range(first, 6):
            frame = av.VideoFrame.from_ndarray(CORNERS)
            frame.pts = pts
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return VideoCamera(Folder(path.parent), Clip(path.name, 6, 30))


@pytest.mark.parametrize(("degrees", "orientation"), [(90, 8), (-90, 6), (180, 3), (88, 8)])
@pytest.mark.parametrize(
    ("name", "codec"), [("v.mp4", "libx264"), ("v.mkv", "libx264"), ("v.webm", "libvpx-vp9"), ("v.mp4", "libsvtav1")]
)
def test_a_video_is_turned_as_its_tag_says_and_never_passed_on_as_packets(tmp_path, name, codec, degrees, orientation):
    camera = video_camera(tmp_path / name, degrees, codec)
    assert_shows(camera, UPRIGHT[orientation])
    assert (camera.stored_video(range(6)), camera.info().for_browsers, camera.packets_around(0)) == (None, None, None)


def test_a_tag_that_turns_nothing_leaves_the_packets_usable(tmp_path):
    camera = video_camera(tmp_path / "v.mp4", 0)
    assert_shows(camera, CORNERS)
    assert (len(camera.stored_video(range(6)).pts), camera.packets_around(0)[0].step) == (6, 0)


def test_the_tag_is_found_although_the_first_frame_is_hidden_or_damaged(tmp_path):
    assert_shows(video_camera(tmp_path / "cut.mp4", 90, first=-2), UPRIGHT[8])
    video_camera(path := tmp_path / "damaged.mp4", 90)
    with av.open(path) as container:
        packet = next(container.demux())
    with path.open("r+b") as file:
        file.seek(packet.pos)
        file.write(bytes(packet.size))
    assert VideoCamera(Folder(tmp_path), Clip(path.name, 6, 30))[4].shape == UPRIGHT[8].shape


def test_turning_does_not_change_the_fingerprint_that_reviews_have_stored(tmp_path):
    assert fingerprint_of(camera_of(tagged("JPEG", 6))) == fingerprint_of(camera_of(tagged("JPEG", 1)))
    assert fingerprint_of(video_camera(tmp_path / "a.mp4", 90)) == fingerprint_of(video_camera(tmp_path / "b.mp4", 0))
