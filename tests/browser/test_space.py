"""The 3D views, and what the plots can do to a curve."""

import io

import numpy as np
import pytest
import yourdfpy
from playwright.sync_api import expect

from episode_browser.player.bundle import bundle
from episode_browser.sample.arm import pose_of
from episode_browser.sample.urdf import sample_urdf

from ..support import lerobot as make
from ..support.browser import button, chart, eventually, expect_frame, link_of, press, slider
from ..support.lerobot import FRONT
from ..support.recordings import FPS, NAMES, teleoperated, write_teleoperated
from ..support.robots import chain

RECORDINGS = [teleoperated(seed, steps=64) for seed in range(6)]
PATH = "|".join(f"observation.state:{column}" for column in (0, 1, 3))
PAINT = '<material name="magenta"><color rgba="1 0 1 1"/></material>'
BOX = f'<visual><geometry><box size="0.2 0.2 0.2"/></geometry>{PAINT}</visual>'
MAGENTA = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((red, at) => at % 4 === 0 && red > 90 && red === data[at + 2] && red > 3 * data[at + 1]).length;
}"""


def write_arms(root, recordings=RECORDINGS):
    return write_teleoperated(root / "arms", recordings, [FRONT])


def reference(urdf, positions):
    """Every link's frame, by another library."""
    robot = yourdfpy.URDF.load(io.BytesIO(urdf.encode()), load_meshes=False)
    robot.update_cfg({name: float(value) for name, value in positions.items()})
    return {link: robot.get_transform(link)[:3] for link in robot.link_map}


def expect_position(page, expected):
    def is_there():
        shown = [float(word) for word in page.get_by_label("Position").inner_text().split()[1::2]]
        return (len(shown) == 3 and np.allclose(shown, expected, atol=0.006)) or shown

    eventually(page, is_there, True)


def tool_at(row):
    return reference(chain(), dict(zip(NAMES[6], row, strict=True)))["tool"][:, 3]


def test_the_robot_follows_the_playhead_and_its_corrections_are_remembered(page, visit, tmp_path):
    arms, state = write_arms(tmp_path), RECORDINGS[2]["state"]
    (arms / "arm.urdf").write_text(chain(visual=BOX))
    with page.expect_response("**/space") as space:
        visit(arms, episode=2, step=9)
    expect_position(page, tool_at(state[9]))
    slider(page).fill("40")
    expect_position(page, tool_at(state[40]))
    eventually(page, lambda: page.locator(".eb-viewport").evaluate(MAGENTA) > 100, True)

    positions = dict(zip(NAMES[6], [0.3, -2.5, 0.4, 1.9, -0.7, 1.1], strict=True))
    links = page.evaluate(
        f"""async ([robot, positions]) => {{
          const {{ linkFrames }} = {bundle("space/kinematics.js")}("space/kinematics.js");
          return Object.fromEntries(linkFrames(robot, new Map(Object.entries(positions))));
        }}""",
        [space.value.json()["robot"], positions],
    )
    expected = reference(chain(), positions)
    assert sorted(links) == sorted(expected)
    assert all(np.allclose(links[link], expected[link].ravel(), atol=1e-9) for link in links)

    button(page, "Joints and units are a guess.").click()
    page.get_by_label("Reverse pan").check()
    page.get_by_label("Offset of lift").fill("90")
    page.get_by_label("Unit of flex").select_option("degrees")
    button(page, "Confirm these").click()
    expect(page.get_by_text("Saved for this dataset.")).to_be_visible()
    corrected = state[40] * [-1, 1, 1, np.pi / 180, 1, 1] + [0, np.pi / 2, 0, 0, 0, 0]
    expect_position(page, tool_at(corrected))
    eventually(page, lambda: link_of(page)["step"], "40")
    page.reload()
    expect_position(page, tool_at(corrected))
    expect(page.get_by_text("are a guess")).to_have_count(0)


def test_the_samples_urdf_is_its_arm():
    joints = np.array([[0.4, 1.1, -1.3, -0.9, 0.5, 0.6]])
    names = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll"]
    tip, pose = reference(sample_urdf(), dict(zip(names, joints[0, :5], strict=True)))["tip"], pose_of(joints)
    assert np.allclose(tip[:, [3, 0, 1]].T, [pose.tip[0], pose.along_hand[0], pose.across_fingers[0]])


def test_open_settings_still_work_once_the_scan_has_settled_the_meanings(page, visit, tmp_path):
    held = []
    page.route("**/meanings", lambda route: held.append(route))
    visit(write_arms(tmp_path), episode=1, step=30, space=1)
    button(page, "No signal is named like a position. Choose the dimensions to draw.").click()
    eventually(page, lambda: len(held), 1)
    with page.expect_request_finished(lambda request: request.url.endswith("/space")):
        held[0].continue_()
    page.get_by_label("Path", exact=True).select_option(label="Choose dimensions…")
    expect(page.get_by_label("z", exact=True)).to_be_visible()


def test_the_tile_loads_when_shown_and_any_dimensions_make_a_path(app, page, visit, tmp_path):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    arms = write_arms(tmp_path)
    visit(arms, episode=1, step=30)
    chart(page, "pan")
    assert [url for url in asked if url.endswith("/space")] == []
    press(page, "v")
    button(page, "No signal is named like a position. Choose the dimensions to draw.").click()
    page.get_by_label("Path", exact=True).select_option(label="Choose dimensions…")
    page.get_by_label("z", exact=True).select_option(label="observation.state[flex]")
    expect_position(page, RECORDINGS[1]["state"][30, [0, 1, 3]])
    eventually(page, lambda: link_of(page).get("path"), PATH)

    page.goto(f"{app}/dataset?source={arms}&tab=paths&path={PATH}")
    expect(page.get_by_role("tabpanel").get_by_role("status").first).to_contain_text("in 6 episodes. ◆ 6 grasps")
    box, pointed = page.locator(".eb-viewport").bounding_box(), page.locator(".eb-paths output")
    assert box["height"] > page.viewport_size["height"] / 2
    for x in range(0, int(box["width"] / 2), 6):
        page.mouse.move(box["x"] + box["width"] / 4 + x, box["y"] + box["height"] / 2)
        if text := pointed.inner_text():
            break
    page.mouse.down()
    page.mouse.up()
    episode = int(text.split()[1])
    expect_frame(page, episode, 0, [FRONT])
    expect_position(page, RECORDINGS[episode]["state"][0, [0, 1, 3]])


def test_curves_lie_over_the_band_and_follow_their_switches(page, visit, tmp_path):
    visit(write_arms(tmp_path), episode=1)
    plot, state = chart(page, "lift"), RECORDINGS[1]["state"][:, 1].astype(float)

    def expect_state(x, y):
        def is_drawn():
            drawn = plot.evaluate("chart => [chart.figure.traces[1].x, chart.figure.traces[1].y]")
            return np.shape(drawn) == (2, len(x)) and np.allclose(drawn, [x, y], atol=1e-4)

        eventually(page, is_drawn, True)

    button(page, "Curves").click()
    expect(page.get_by_text("10–90% of 6 episodes")).to_be_visible()
    edges = np.quantile([each["state"][:, 1] for each in RECORDINGS], [0.1, 0.9], axis=0)

    def band_is_drawn():
        heights = plot.evaluate("chart => chart.figure.bands[0]?.outline.map(([, y]) => y) ?? []")
        return len(heights) == 128 and np.allclose(heights, [*edges[0], *edges[1][::-1]], atol=1e-4)

    eventually(page, band_is_drawn, True)
    page.get_by_label("Shift states back by the lag").check()
    expect_state(range(62), state[2:])
    page.get_by_label("Shift states back by the lag").uncheck()
    page.get_by_label("Normalise", exact=True).check()
    expect_state(range(64), (state - state.mean()) / state.std())
    page.get_by_label("Normalise", exact=True).uncheck()
    button(page, "Derivative").click()
    expect_state(range(64), FPS * np.diff(state)[[0, *range(63)]])
    button(page, "Integral").click()
    expect_state(range(64), (np.cumsum(state) - state) / FPS)
    eventually(page, lambda: link_of(page).get("curves"), "integral")


@pytest.mark.parametrize(("factor", "axes"), [(1, [0, 0]), (np.pi / 180, [0, 1])])
def test_a_state_in_another_unit_is_not_flattened(page, visit, tmp_path, factor, axes):
    arms = write_arms(tmp_path, RECORDINGS[:1])
    make.put_column(make.v2_rows(arms, 0), "observation.state", (RECORDINGS[0]["state"] * factor).tolist())
    visit(arms)
    assert chart(page, "lift").evaluate("chart => chart.figure.traces.map(trace => trace.axis)") == axes
    expect(page.get_by_role("figure", name="lift").get_by_text("state on the right axis")).to_have_count(axes.count(1))
