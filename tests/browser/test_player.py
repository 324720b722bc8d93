"""The transport and the cameras, judged by their pixels."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from ..support import lerobot as make
from ..support.browser import button, eventually, expect_frame, link_of, on_screen, slider
from ..support.lerobot import FRONT, TASKS, WRIST
from ..support.stamps import READ_CANVAS, read_stamp, stamp, write_video

# Notes, for every frame that the browser draws, what the cameras, the counter and the readout say.
WATCH = f"""() => {{
  window.seen = [];
  const look = () => {{
    const pictures = [...document.querySelectorAll("canvas[role=img]")].map({READ_CANVAS});
    const step = parseInt(document.querySelector(".eb-counter").textContent);
    const action = parseFloat(document.querySelector(".eb-readout [role=cell]").textContent);
    seen.push({{ pictures, step, action }});
    requestAnimationFrame(look);
  }};
  look();
}}"""


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    return make.write_v2(tmp_path_factory.mktemp("long") / "data", [3000])


def steps_seen(page):
    """The steps that had their pictures, having checked that nothing on screen ever disagreed."""
    seen = page.evaluate("seen")
    for look in seen:
        assert all(picture in (None, [0, look["step"]]) for picture in look["pictures"]), look
        assert look["action"] == look["step"], look
    return list(dict.fromkeys(look["step"] for look in seen if all(look["pictures"])))


def watch(page, visit, source, **parameters):
    visit(source, **parameters)
    expect_frame(page, 0, parameters.get("step", 0))
    expect(page.locator(".eb-readout [role=cell]").first).not_to_have_text("–")
    page.evaluate(WATCH)


def test_keys_work_without_a_click(page, visit, originals):
    visit(originals / "v3", episode=2, step=7)
    expect_frame(page, 2, 7)
    for key, step in [
        ("ArrowRight", 8),
        ("Shift+ArrowRight", 18),
        ("End", 30),
        ("ArrowRight", 30),
        ("Shift+ArrowLeft", 20),
        ("Home", 0),
    ]:
        page.keyboard.press(key)
        expect_frame(page, 2, step)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    page.keyboard.press("Escape")
    for key in "]]][":
        page.keyboard.press(key)
    expect_frame(page, 3, 0)
    expect(page.get_by_role("heading", name="Episode 3 of 5")).to_be_visible()


def test_nothing_disagrees_while_dragging_and_playing(page, visit, long):
    watch(page, visit, long)
    box = slider(page).bounding_box()
    page.mouse.move(box["x"] + 8, box["y"] + 16)
    page.mouse.down()
    for share in 0.9, 0.6, 0.7, 0.45:
        page.mouse.move(box["x"] + share * box["width"], box["y"] + 16, steps=12)
        expect_frame(page, 0, int(slider(page).input_value()))  # with the button still down
    page.mouse.up()
    start = int(slider(page).input_value())
    page.keyboard.press("Space")
    eventually(page, lambda: int(slider(page).input_value()) > start + 30, True)
    assert len(steps_seen(page)) > 10


def test_a_late_frame_shows_as_loading_and_holds_playback(page, visit, long):
    watch(page, visit, long)
    held = []
    page.route("**/frames/1?*", lambda route: held.append(route))
    slider(page).fill("2500")
    eventually(page, lambda: on_screen(page), [[0, 2500], None])
    expect(page.get_by_text("Loading step 2500…").locator("visible=true")).to_have_count(1)
    page.keyboard.press("Space")
    expect(button(page, "Pause")).to_have_attribute("title", "Waiting for frames")
    assert slider(page).input_value() == "2500"
    page.unroute("**/frames/1?*")  # lets the held requests go on
    eventually(page, lambda: int(slider(page).input_value()) > 2505, True)
    assert 2500 in steps_seen(page)


@pytest.mark.parametrize(("speed", "steps"), [("0.25", 15), ("1", 60), ("8", 480)])
def test_playback_follows_the_clock(page, visit, long, speed, steps):
    """Two seconds of a simulated clock, so that a busy machine changes nothing."""
    visit(long, speed=speed)
    expect_frame(page, 0, 0)
    page.evaluate("""() => {
      let [now, due] = [0, new Map()], count = 0;
      window.requestAnimationFrame = (callback) => (due.set(++count, callback), count);
      window.cancelAnimationFrame = (id) => due.delete(id);
      window.tick = async () => {
        const callbacks = [...due.values()];
        due.clear();
        for (const callback of callbacks) callback(now);
        await new Promise((resolve) => setTimeout(resolve, 20));
        if (!document.querySelector(".eb-waiting")) now += 1000 / 60;
        return now;
      };
    }""")
    page.keyboard.press("Space")
    page.evaluate("async () => { while (await tick() < 2010); }")
    assert int(slider(page).input_value()) == pytest.approx(steps, rel=0.08)


def test_a_range_loops(page, visit, long):
    watch(page, visit, long, step=100)
    page.keyboard.press("i")
    slider(page).fill("108")
    for key in "o", "l", "Space":
        page.keyboard.press(key)
    wrapped = "() => seen.filter((look, i) => i && look.step < seen[i - 1].step).length >= 3"
    page.wait_for_function(wrapped)
    assert set(steps_seen(page)) <= set(range(100, 109))
    eventually(page, lambda: (link_of(page).get("range"), link_of(page).get("loop")), ("100-108", "1"))


def test_playback_stops_on_the_last_step(page, visit, originals):
    visit(originals / "v3", episode=1, speed=4)
    expect_frame(page, 1, 0)
    button(page, "Play").click()
    expect_frame(page, 1, 13)
    expect(button(page, "Play")).to_be_visible()


def test_enlarge_hide_and_save(page, visit, originals):
    visit(originals / "v3", episode=4, step=9)
    expect_frame(page, 4, 9)
    front = page.get_by_role("img", name=FRONT)
    width = front.bounding_box()["width"]
    button(page, f"Enlarge {FRONT}").click()
    assert front.bounding_box()["width"] > 1.5 * width
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Escape")
    expect_frame(page, 4, 10)
    button(page, f"Hide {FRONT}").click()
    expect(front).to_be_hidden()
    page.keyboard.press("ArrowRight")
    with page.expect_download() as download:
        expect_frame(page, 4, 11, [WRIST])
        button(page, f"Save this frame of {WRIST}").click()
    assert download.value.suggested_filename == f"v3-episode-4-{WRIST}-step-11.png"
    assert read_stamp(Image.open(download.value.path())) == (4, 11)
    button(page, f"Show {FRONT}").click()
    expect_frame(page, 4, 11)


def test_the_task_follows_the_playhead(page, visit, v2):
    make.put_column(make.v2_rows(v2, 0), "task_index", [0] * 12 + [1] * 8)
    visit(v2, step=11)
    expect(page.locator(".eb-task")).to_have_text(TASKS[0])
    button(page, f"Step 12: New task: {TASKS[1]}").click()
    expect_frame(page, 0, 12)
    expect(page.locator(".eb-task")).to_have_text(TASKS[1])


def test_broken_parts_leave_the_rest_playing(page, visit, v2):
    make.v2_video(v2, 0, WRIST).write_text(make.LFS_POINTER)
    make.cut(make.v2_rows(v2, 1), 300)
    write_video(make.v2_video(v2, 2, WRIST), [stamp(2, step) for step in range(20)])
    visit(v2, step=3)
    expect_frame(page, 0, 3, [FRONT])
    expect(page.get_by_text(f"{WRIST}: this is a Git LFS pointer")).to_be_visible()
    page.keyboard.press("]")
    expect(page.get_by_role("alert")).to_contain_text("episode_000001.parquet: the parquet file has no footer")
    expect_frame(page, 1, 0)
    page.keyboard.press("]")
    expect_frame(page, 2, 0)
    page.keyboard.press("End")
    eventually(page, lambda: on_screen(page), [[2, 30], None])
    expect(page.get_by_text("the video has no frame for step 30")).to_be_visible()


def test_the_first_screen_holds_cameras_transport_and_plots(page, visit, originals):
    visit(originals / "v3")
    for part in page.get_by_role("img", name=WRIST), slider(page), page.locator(".eb-curves svg").first:
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Deploy")).to_have_count(0)
