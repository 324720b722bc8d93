"""Several episodes on one clock. Each tile is judged by its pixels."""

import numpy as np
import pytest
from playwright.sync_api import expect

from ..support import lerobot as make
from ..support.browser import button, chart, eventually, expect_frame, link_of, press, slider
from ..support.lerobot import FRONT, WRIST
from ..support.recordings import teleoperated, write_teleoperated
from ..support.stamps import READ_CANVAS
from .test_dataset import tab

STEPS, WAIT = 90, 25
SLOWED = np.concatenate([np.arange(0, 30, 0.5), np.arange(30, STEPS)])  # half the speed for the first third


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    """Episode 1 is episode 0 after a wait, and 2 is episode 0 slowed at first. In 0 the gripper closes at step 30."""
    first = teleoperated(0, steps=STEPS, lag=0)
    slowed = {
        name: np.stack([np.interp(SLOWED, np.arange(STEPS), column) for column in first[name].T], 1).astype(np.float32)
        for name in ("action", "state")
    }
    recordings = [first, teleoperated(0, steps=STEPS, head=WAIT, lag=0), slowed]
    recordings += [teleoperated(seed, steps=40 + seed) for seed in (3, 4, 5)]
    return write_teleoperated(tmp_path_factory.mktemp("takes") / "takes", recordings, [FRONT])


def tiles(page):
    """By label, the episode and step that each canvas shows."""
    read = f"canvases => canvases.map(canvas => [canvas.ariaLabel, ({READ_CANVAS})(canvas)])"
    return dict(page.locator("canvas[role=img]").evaluate_all(read))


def expect_steps(page, steps, camera=FRONT):
    eventually(page, lambda: tiles(page), {f"{camera}, episode {at}": [at, step] for at, step in steps.items()})
    for episode, step in steps.items():
        assert page.get_by_label(f"Step of episode {episode}").inner_text().split()[-1] == str(step)


@pytest.mark.parametrize(
    ("align", "tick", "steps"),
    [
        ("step", 20, {0: 20, 1: 20, 2: 20}),
        ("time", 100, {0: 89, 1: 100, 2: 100}),
        ("share", 40, {0: 40, 1: 51, 2: 53}),  # 40/89 of 114 and of 119
        ("grasp", 70, {0: 41, 1: 66, 2: 70}),  # they close at 30, 55 and 59
        ("warp", 20, {0: 20, 1: 20 + WAIT, 2: 40}),
    ],
)
def test_every_tile_shows_its_own_step(app, page, takes, align, tick, steps):
    page.goto(f"{app}/compare?source={takes}&episodes=0,1,2&align={align}&step={tick}")
    expect_steps(page, steps)
    press(page, "End Home")
    expect_steps(page, {0: 0, 1: 0, 2: 0})
    slider(page).fill(str(tick))
    expect_steps(page, steps)
    eventually(page, lambda: link_of(page)["step"], str(tick))
    page.reload()
    expect_steps(page, steps)


def test_ends_are_said_and_curves_lie_where_their_frames_do(app, page, takes):
    page.goto(f"{app}/compare?source={takes}&episodes=0,1&step=100")
    expect(page.get_by_label("Step of episode 0")).to_have_text("ended at step 89")
    page.get_by_label("Alignment").select_option("grasp")
    expect_steps(page, {0: 89, 1: 114})
    press(page, "Home")
    expect(page.get_by_label("Step of episode 0")).to_have_text("not begun: step 0")
    eventually(page, lambda: link_of(page).get("at"), "30,55")
    traces = chart(page, "pan").evaluate("chart => chart.figure.traces.map(({x, y, colour}) => [x, y, colour])")
    (x0, y0, colour0), _, (x1, y1, colour1), _ = traces
    assert (x0, y0) == (x1[WAIT:], y1[WAIT:])
    assert colour0 != colour1
    button(page, "Overlaid").click()
    press(page, "Space")
    expect_steps(page, {0: 89, 1: 114})
    assert len({str(canvas.bounding_box()) for canvas in page.locator("canvas[role=img]").all()}) == 1


def test_another_dataset_at_another_rate_is_aligned_by_time(app, page, takes, tmp_path):
    other = make.write_v2(tmp_path / "other", [12, 12], [WRIST], fps=5)
    page.goto(f"{app}/compare?source={takes}&episodes=1,99&align=time&step=23")
    expect(page.get_by_role("alert")).to_contain_text("Episode 99 is left out")
    button(page, "Add an episode").click()
    page.get_by_label("Location or link").fill(f"{app}/episode?source={other}&episode=1&step=3")
    button(page, "Add").dblclick()
    eventually(page, lambda: tiles(page), {f"{FRONT}, episode 1": [1, 23], f"{WRIST}, episode 1 of B": [1, 5]})
    assert (link_of(page)["episodes"], link_of(page)["b.source"]) == ("1,b:1", str(other))
    button(page, "Episode 1 of B").click()
    expect_frame(page, 1, 5, [WRIST])


def test_the_ways_there_and_walking_past_a_reference(app, page, visit, takes):
    page.goto(f"{app}/dataset?source={takes}")
    tab(page, "Episodes").click()
    for episode in 4, 2:
        page.locator(f'.eb-tile[data-id="{episode}"]').hover()
        button(page, f"Select episode {episode}").click()
    button(page, "Compare").dblclick()
    expect_steps(page, {4: 0, 2: 0})

    visit(takes, episode=1)
    button(page, "Compare").click()
    usual = page.get_by_role("button", name="With the usual episode of its task")
    number = int(usual.inner_text().split()[-1])
    usual.click()
    expect_steps(page, {number: 0, 1: 0})
    page.go_back()
    expect_frame(page, 1, 0, [FRONT])
    button(page, "Compare").click()
    button(page, "Compare other episodes with this one").click()
    expect_steps(page, {1: 0, 2: 0})
    press(page, "Shift+ArrowRight")
    expect_steps(page, {1: 10, 2: 10})
    press(page, "] ] ] ] ] [")
    expect_steps(page, {1: 10, 4: 10})
    press(page, "[ [ [")
    expect_steps(page, {1: 10, 0: 10})
    visit(takes, episode=5)
    button(page, "Compare").click()
    button(page, "With the pinned episode 1").click()
    expect_steps(page, {1: 0, 5: 0})
