"""The browser's decoder and the server's give the same frames."""

import av
import numpy as np
import pytest
from playwright.sync_api import expect

from episode_browser import open_dataset

from ..support import lerobot as make
from ..support.browser import PLAIN_HOST, episode_url, eventually, expect_frame, on_screen, press, slider
from ..support.lerobot import FRONT
from ..support.stamps import READ_CANVAS, keeping_priority, stamp, write_grainy_video, write_video

LENGTHS = (13, 190, 9)  # so that episode 1 begins and ends inside a group of pictures
ENCODINGS = {
    "av1": ("libsvtav1", {"g": "2", "preset": "12"}, True),
    "av1, long groups": ("libsvtav1", {"g": "70", "preset": "12"}, True),
    "h264, B-frames and long groups": ("libx264", {"g": "90", "bf": "3", "x264-params": "b-adapt=0:scenecut=0"}, True),
    "vp9": ("libvpx-vp9", {"g": "25", "deadline": "realtime"}, True),
    "open groups": ("libx264", {"g": "8", "bf": "3", "x264-params": "open-gop=1:b-adapt=0:scenecut=0"}, False),
    "mpeg4": ("mpeg4", {"g": "5", "qmax": "2"}, False),
}
# Counts the animation frames in which the picture is not that of the step on display.
AUDIT = f"""() => {{
  window.wrong = 0;
  const look = () => {{
    const seen = ({READ_CANVAS})(document.querySelector("canvas[role=img]"));
    const step = parseInt(document.querySelector("output.eb-counter").textContent);
    window.wrong += Boolean(seen) && String(seen) !== String([1, step]);
    requestAnimationFrame(look);
  }};
  look();
}}"""


def write_shared_video(tmp_path, encoding):
    codec, options, _ = ENCODINGS[encoding]
    root = make.write_v3(tmp_path / "set", LENGTHS, cameras=(FRONT,))
    frames = [stamp(episode, step) for episode, length in enumerate(LENGTHS) for step in range(length)]
    write_video(make.v3_video(root, 0, FRONT), frames, 30, codec, options)
    return root


def pictures_asked_for(page):
    """Not those of the film strip, which are lower."""
    asked = []
    page.on(
        "request",
        lambda request: "&steps=" in request.url and "height=48&" not in request.url and asked.append(request.url),
    )
    return asked


@pytest.mark.parametrize(
    ("encoding", "host"), [*((each, "127.0.0.1") for each in ENCODINGS), ("h264, B-frames and long groups", PLAIN_HOST)]
)
def test_stepping_both_ways_jumping_and_playing(page, app, tmp_path, encoding, host):
    asked = pictures_asked_for(page)
    page.goto(episode_url(app.replace("127.0.0.1", host), write_shared_video(tmp_path, encoding), episode=1, step=80))
    expect_frame(page, 1, 80, [FRONT])
    page.evaluate(AUDIT)
    for step in range(79, 56, -1):
        press(page, "ArrowLeft")
        expect_frame(page, 1, step, [FRONT])
    for step in 189, 0, 166, 1, 120:
        slider(page).fill(str(step))
        expect_frame(page, 1, step, [FRONT])
    press(page, "Space")
    expect_frame(page, 1, 189, [FRONT])
    press(page, "+ + + Space")
    expect_frame(page, 1, 189, [FRONT])
    assert page.evaluate("wrong") == 0
    assert (not asked) == (ENCODINGS[encoding][2] and host != PLAIN_HOST)


def test_the_server_takes_over_when_the_decoder_fails(page, visit, tmp_path):
    page.add_init_script("""{
      const { decode } = VideoDecoder.prototype;
      VideoDecoder.prototype.decode = function (chunk) {
        this.count = (this.count ?? 0) + 1; // its own, since another decoder reads ahead for the next episode
        const data = new Uint8Array(40).fill(255);
        const broken = new EncodedVideoChunk({ type: "delta", timestamp: chunk.timestamp, data });
        decode.call(this, this.count === 50 ? broken : chunk);
      };
    }""")
    asked = pictures_asked_for(page)
    visit(write_shared_video(tmp_path, "h264, B-frames and long groups"), episode=1, speed=2)
    expect_frame(page, 1, 0, [FRONT])
    page.evaluate(AUDIT)
    press(page, "Space")
    expect_frame(page, 1, 189, [FRONT])
    assert (bool(asked), page.evaluate("wrong"), page.locator(".eb-error").count()) == (True, 0, 0)


@pytest.mark.parametrize("codec", ["libx264", "libsvtav1"])
@pytest.mark.parametrize("tags", [{}, {"colorspace": 1, "color_trc": 1, "color_primaries": 1}, {"color_range": 2}])
def test_colours_are_those_that_training_sees(page, visit, tmp_path, codec, tags):
    root = make.write_v3(tmp_path / "set", [3], cameras=(FRONT,))
    planes = np.concatenate([np.full((rows, 96), level, np.uint8) for rows, level in ((64, 100), (16, 90), (16, 190))])
    with keeping_priority(), av.open(make.v3_video(root, 0, FRONT), "w") as video:
        stream = video.add_stream(codec, 30, width=96, height=64, **tags)
        for frame in [*(av.VideoFrame.from_ndarray(planes, "yuv420p") for _ in range(3)), None]:
            video.mux(stream.encode(frame))
    asked = pictures_asked_for(page)
    visit(root)
    pixel = "canvas => [...canvas.getContext('2d').getImageData(40, 30, 1, 1).data]"
    canvas = page.get_by_role("img", name=FRONT, exact=True)
    eventually(page, lambda: canvas.evaluate(pixel)[3], 255)
    # Chromium rounds its factors. The wrong matrix would be 13 levels off.
    np.testing.assert_allclose(canvas.evaluate(pixel)[:3], open_dataset(root)[0].cameras[FRONT][0][30, 40], atol=7)
    assert not asked


def test_the_next_episode_is_ready_before_it_is_asked_for(page, visit, tmp_path):
    root = write_shared_video(tmp_path, "h264, B-frames and long groups")
    with page.expect_request_finished(lambda request: "/signals?" in request.url) as first:
        visit(root)
    page.wait_for_selector("[data-testid=stMain]")
    own = first.value.url.partition("/signals")[0]
    fetched = "performance.getEntriesByType('resource').map(({ name }) => name)"
    eventually(page, lambda: sum("/episodes/" in url and own not in url for url in page.evaluate(fetched)), 2)
    page.route("**/api/episodes/**", lambda route: route.abort())
    press(page, "]")
    expect_frame(page, 1, 0, [FRONT])
    expect(page.locator("[data-plot-drawn]").first).to_be_visible()
    expect(page.get_by_role("heading", name="Episode 1 of 3")).to_be_visible()
    page.unroute_all()
    page.evaluate(AUDIT)
    press(page, "ArrowRight ArrowRight")
    expect_frame(page, 1, 2, [FRONT])
    assert page.evaluate("wrong") == 0
    press(page, "[ ] ]")
    expect_frame(page, 2, 0, [FRONT])


def test_a_damaged_frame_is_missing_and_not_patched_from_others(page, visit, tmp_path):
    root = make.write_v2(tmp_path / "set", [40], cameras=[FRONT])
    write_grainy_video(file := make.v2_video(root, 0), 0, 40)
    with av.open(file) as video:
        _, start, size = sorted((each.pts, each.pos, each.size) for each in video.demux(video=0) if each.size)[16]
    content = bytearray(file.read_bytes())
    content[start + 40 : start + size] = bytes(size - 40)
    file.write_bytes(content)
    visit(root, step=16)
    expect(page.get_by_text("the frame of step 16 cannot be decoded")).to_be_visible()
    assert on_screen(page, [FRONT]) == [None]
    press(page, "End")
    expect_frame(page, 0, 39, [FRONT])
