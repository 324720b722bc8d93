"""Predictions in the player. What is drawn is read back from its paths, against the plot's own labels."""

import base64
import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from ..support import atari, logs
from ..support import lerobot as make
from ..support.browser import button, chart_in, episode_url, eventually, expect_frame, link_of, press, slider
from ..support.clips import clip, link_to
from ..support.predictions import save_predictions, true_chunks
from ..support.robots import chain
from .test_space import RECORDINGS, tool_at, write_arms

LENGTHS = (60, 40, 30)
PAIR = r"([ML])(-?[\d.]+),(-?[\d.]+)"
READ_PLOT = """(plot, selector) => {
  if (!plot.isConnected) return { d: "" }; // The plots are made again once the meanings have settled.
  const box = plot.querySelector(".eb-plot-area").getBoundingClientRect();
  const labels = [...plot.querySelectorAll(".eb-curves text")].filter((each) => +each.getAttribute("x") < 300);
  const middle = ({ left, width }) => left + width / 2 - box.left;
  const ruler = [...plot.closest(".eb-sheet").querySelectorAll(".eb-ruler span")];
  return {
    d: plot.querySelector(selector)?.getAttribute("d") ?? "",
    across: ruler.map((each) => [middle(each.getBoundingClientRect()), parseFloat(each.textContent)]),
    down: labels.map((each) => [+each.getAttribute("y"), Number(each.textContent.replace("−", "-"))]),
  };
}"""
# It keeps the strokes of the 3D tile's last drawing.
WATCH_STROKES = """for (const name of ["clearRect", "beginPath", "moveTo", "lineTo", "stroke"]) {
  const usual = CanvasRenderingContext2D.prototype[name];
  CanvasRenderingContext2D.prototype[name] = function (...given) {
    if (name === "clearRect") this.canvas.strokes = [];
    else if (name === "beginPath") this.points = [];
    else if (name === "stroke") this.canvas.strokes?.push([this.strokeStyle, this.lineWidth, this.points]);
    else this.points?.push(given);
    return usual.apply(this, given);
  };
}"""
POSITIONS = json.dumps({"meanings": {"action": "position", "observation.state": "position"}})
GREEN = "#009e73"


def action(episode, first=0):
    steps = first + np.arange(LENGTHS[episode])[:, None]
    return np.float32(10 * np.sin(steps / 7 + np.arange(3) + episode))


def noisy(episode, horizon, every, seed):
    chunks = true_chunks(action(episode), horizon, every)
    return chunks + np.random.default_rng([seed, episode]).uniform(-2, 2, chunks.shape)


EARLY = {episode: noisy(episode, 8, 4, 1) for episode in range(3)}
LATE = {episode: noisy(episode, 5, 1, 2) for episode in range(2)}
EARLY[0][36] += 6
LATE[0][12] += 9
LATE[0][50] += 4


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    root = make.write_v2(tmp_path_factory.mktemp("predicted") / "arm", LENGTHS)
    for episode in range(3):
        make.put_column(make.v2_rows(root, episode), "action", action(episode).tolist())
        make.put_column(make.v2_rows(root, episode), "observation.state", action(episode, -1).tolist())
    return root


def attach(folder, **policies):
    return "|".join(f"{name}={save_predictions(folder / name, chunks)}" for name, chunks in policies.items())


@pytest.fixture
def both(tmp_path):
    return attach(tmp_path, early=EARLY, late=LATE)


def plot(page, name):
    return page.get_by_role("figure", name=name).first


def drawn(page, name, selector):
    """Returns each stroke as rows of a place on the axis and a value."""
    seen = plot(page, name).evaluate(READ_PLOT, selector)
    if not seen["d"]:
        return []
    across, down = (np.polyfit(*np.transpose(seen[side]), 1) for side in ("across", "down"))
    strokes = [np.array(re.findall(PAIR, f"M{each}"))[:, 1:].astype(float) for each in seen["d"].split("M")[1:]]
    return [np.column_stack([np.polyval(across, each[:, 0]), np.polyval(down, each[:, 1])]) for each in strokes]


def expect_strokes(page, name, selector, expected, within=0.15, rate=1):
    def fits():
        strokes = drawn(page, name, selector)
        are_alike = [np.shape(each) for each in strokes] == [np.shape(each) for each in expected]
        pairs = zip(strokes, expected, strict=False)
        return (are_alike and all(np.allclose(*pair, rtol=0, atol=[0.1 / rate, within]) for pair in pairs)) or strokes

    eventually(page, fits, True)


def run(first, values, rate=1):
    return np.column_stack([(first + np.arange(len(values))) / rate, values])


def expect_chunk(page, policy, first, values, rate=1, name="elbow", **options):
    expect_strokes(page, name, f'[data-policy="{policy}"] .eb-chunk', [run(first, values, rate)], rate=rate, **options)


def test_each_policy_shows_the_chunk_that_it_last_predicted(page, visit, arm, both):
    visit(arm, layout=POSITIONS, predictions=both, step=18)
    expect_chunk(page, "early", 16, EARLY[0][16, :, 1])
    expect_chunk(page, "late", 18, LATE[0][18, :, 1])
    expect_chunk(page, "late", 18, LATE[0][18, :, 2], name="gripper")
    earlier = [run(step, EARLY[0][step, :, 1]) for step in (12, 8, 4)]
    expect_strokes(page, "elbow", '[data-policy="early"] .eb-earlier', earlier)
    colours = plot(page, "elbow").locator(".eb-chunk").evaluate_all("all => all.map(x => getComputedStyle(x).stroke)")
    assert colours == ["rgb(0, 158, 115)", "rgb(204, 121, 167)"]

    slider(page).fill("57")
    expect_chunk(page, "early", 56, EARLY[0][56, :4, 1])
    button(page, "Time").click()
    expect_chunk(page, "late", 57, LATE[0][57, :3, 1], rate=30)
    button(page, "Step").click()

    button(page, "early").click()
    eventually(page, lambda: link_of(page).get("policies"), "late")
    press(page, "]")
    expect_frame(page, 1, 0)
    expect_chunk(page, "late", 0, LATE[1][0, :, 1])
    expect(page.locator('[data-policy="early"]')).to_have_count(0)
    press(page, "]")
    expect(button(page, "late")).to_contain_text("none for this episode")
    expect(page.locator("[data-policy]")).to_have_count(0)
    button(page, "early").click()
    expect_chunk(page, "early", 0, EARLY[2][0, :, 1])


def test_chunks_follow_the_view(app, page, arm, both):
    def show(**view):
        link = episode_url(app, arm, layout=POSITIONS, predictions=both, step=22, **view)
        page.goto(link.replace("/episode?", "/embed?"))

    chunk, recorded = EARLY[0][20, :, 1], action(0)[:, 1].astype(float)
    show(range="21-26", lag=1)
    expect_chunk(page, "early", 21, chunk[1:7])
    show(plots="grouped")
    of_elbow = '[data-policy="early"][data-curve^="elbow"] .eb-chunk'
    expect_strokes(page, "action", of_elbow, [run(20, chunk)])
    button(page, "shoulder").click()
    expect_chunk(page, "early", 20, EARLY[0][20, :, 0], name="action")
    expect(page.locator(of_elbow)).to_have_count(0)
    show(normalise=1)
    expect_chunk(page, "early", 20, (chunk - recorded.mean()) / recorded.std(), within=0.02)
    show(curves="derivative")
    expect_chunk(page, "early", 20, 30 * np.diff(chunk)[[0, *range(7)]], within=1.5)
    show(curves="integral")
    expect_chunk(page, "early", 20, np.cumsum([recorded[:20].sum(), *chunk[:-1]]) / 30, within=0.03)


def test_the_action_keeps_its_axis_beside_a_state_of_another_scale(page, visit, tmp_path):
    root = make.write_v2(tmp_path / "scaled", LENGTHS, cameras=())
    for episode in range(3):
        make.put_column(make.v2_rows(root, episode), "action", action(episode).tolist())
        make.put_column(make.v2_rows(root, episode), "observation.state", (50 * action(episode, -1)).tolist())
    visit(root, layout=POSITIONS, predictions=attach(tmp_path, early=EARLY), step=9)
    expect(plot(page, "elbow")).to_contain_text("state on the right axis")
    expect_chunk(page, "early", 8, EARLY[0][8, :, 1])


def test_single_steps_gaps_and_wild_values(page, visit, arm, tmp_path):
    single, wild = action(0) + 4.0, true_chunks(action(0), 6)
    single[20:25] = np.nan
    wild[10, 2], wild[11, 3:] = np.nan, 1e30
    visit(arm, layout=POSITIONS, predictions=attach(tmp_path, single={0: single}, wild={0: wild}), step=10, band=0)
    expect_strokes(page, "elbow", '[data-policy="single"] .eb-chunk', [run(0, single[:20, 1]), run(25, single[25:, 1])])
    expect_strokes(
        page, "elbow", '[data-policy="wild"] .eb-chunk', [run(10, wild[10, :2, 1]), run(13, wild[10, 3:, 1])]
    )
    low, high = chart_in(plot(page, "elbow")).evaluate("chart => chart.figure.axes[0].range")
    assert -12 < low < -10 < 14 < high < 16
    assert drawn(page, "elbow", '[data-policy="wild"] .eb-beyond') == []
    press(page, "ArrowRight")
    eventually(page, lambda: [round(each[0, 0]) for each in drawn(page, "elbow", ".eb-beyond[d*=M]")][:1], [14])


def test_the_lane_shows_the_errors_and_a_key_leads_to_the_worst(page, visit, arm, both):
    visit(arm, layout=POSITIONS, predictions=both)
    expect_frame(page, 0, 0)
    for key, step, caption in ("w", 12, "1 of .*late"), ("w", 36, "2 of .*early"), ("Shift+W", 12, "1 of .*late"):
        press(page, key)
        expect_frame(page, 0, step)
        expect(page.get_by_label("Worst moment", exact=True)).to_have_text(re.compile(caption))
    spread = np.concatenate([action(episode) for episode in range(3)]).std(axis=0)
    errors = [(np.abs(LATE[0][at, : 60 - at] - action(0)[at : at + 5]) / spread).mean() for at in range(60)]
    expect(button(page, "late")).to_have_text(f"late{errors[12]:.2f}")
    top = float(re.search(r"0–([\d.]+) std", page.locator(".eb-error-label").inner_text())[1])
    line = page.locator('.eb-error-lane [data-policy="late"]').get_attribute("d")
    across, down = np.array(re.findall(r"([\d.]+)[,V]([\d.]+)", line), float).T
    np.testing.assert_allclose(across, np.linspace(0, 1000, 60), atol=0.01)
    np.testing.assert_allclose(top * (1 - down / 100), errors, atol=0.01)
    lane, above = (page.locator(each).bounding_box() for each in (".eb-error-lane svg", ".eb-lanes"))
    assert (lane["x"], lane["width"]) == (above["x"], above["width"])

    button(page, "early").click()
    button(page, "Next worst moment").click()
    expect_frame(page, 0, 50)
    press(page, "] [ w")
    expect_frame(page, 0, 12)


def test_a_refused_file_and_a_suspect_one_are_named_and_hide_no_other(page, visit, arm, tmp_path):
    short = EARLY | {0: EARLY[0][:50]}
    scaled = {episode: true_chunks(action(episode), 4) / 7 for episode in range(3)}
    visit(arm, layout=POSITIONS, predictions=attach(tmp_path, short=short, scaled=scaled, late=LATE))
    expect_chunk(page, "late", 0, LATE[0][0, :, 1])
    refusal = page.get_by_role("alert").filter(has_text="short are not shown")
    expect(refusal).to_contain_text(re.compile("episode_000000.npy.*50 ?× ?8 ?× ?3.*60 × 3"))
    expect(button(page, "short")).to_contain_text("refused")
    warning = page.get_by_role("alert").filter(has_text="scaled: They look normalised")
    warning.get_by_role("button", name="Dismiss").click()
    press(page, "]")
    expect_chunk(page, "short", 0, EARLY[1][0, :, 1])
    expect(refusal.or_(warning)).to_have_count(0)


def test_a_choice_is_drawn_in_its_row(page, visit, tmp_path):
    atari.write_shards(game := tmp_path / "atari-pong", atari.gia_table(atari.game(0, 20)))
    choices = np.tile([[3], [1], [5]], (20, 1, 1))
    visit(game, predictions=attach(tmp_path, agent={0: choices}), step=5)
    track = page.locator(".eb-track").first
    outline = track.locator(".eb-chunk").get_attribute("d")
    rows = dict(track.locator("text").evaluate_all("all => all.map(x => [+x.getAttribute('y'), x.textContent])"))
    heights = map(float, re.findall(r"[,V]([\d.]+)", outline))
    assert [rows[min(rows, key=lambda row: abs(row - y))] for y in heights] == ["LEFT", "FIRE", "LEFTFIRE"]


def test_an_action_with_its_own_rate_is_predicted_by_steps(page, visit, tmp_path):
    log, count = logs.write_log(tmp_path / "take"), len(logs.FRONT_TIMES)
    chunks = np.random.default_rng(0).uniform(-1, 1, (count, 4, 3))
    visit(log, predictions=attach(tmp_path, policy={0: chunks}), step=10)
    expect_chunk(page, "policy", 10, chunks[10, :, 0], name="pan", within=0.02)
    button(page, "Curves").click()
    button(page, "Integral").click()
    expect(plot(page, "pan")).to_contain_text("no integral of the predictions of policy")
    assert drawn(page, "pan", ".eb-chunk") == []


def test_the_html_file_holds_what_was_chosen_and_no_path(page, arm, tmp_path):
    policies = attach(tmp_path, hidden=EARLY, late=LATE, short={0: LATE[0][:9]})

    def write(**view):
        link = link_to(arm, predictions=policies, policies="late,short", range="10-30", step=28, **view)
        text = (file := clip(link, tmp_path / f"{len(view)}.html")).read_text()
        (episode,) = json.loads(re.search('id="contents">(.*?)</script>', text)[1])["episodes"]
        return file, text, episode["manifest"]["policies"], base64.b64decode(episode["predictions"])

    file, text, names, packed = write()
    assert names == ["late", "short"]
    assert str(tmp_path) not in text + packed.decode(errors="replace")
    assert packed[4 + int.from_bytes(packed[:4], "little") :] == np.float32(LATE[0][10:31]).tobytes()
    page.context.set_offline(True)
    page.goto(file.as_uri())
    expect_chunk(page, "late", 28, LATE[0][28, :3, 1])
    expect(plot(page, "elbow").locator(".eb-chunk")).to_have_css("stroke", "rgb(204, 121, 167)")
    expect(button(page, "short")).to_contain_text("refused")
    press(page, "w")
    expect_chunk(page, "late", 12, LATE[0][12, :, 1])

    *_, names, packed = write(signals="observation.state")
    assert (names, packed[4:].strip()) == ([], b"[]")


def test_a_comparison_opens_with_predictions_in_its_link(app, page, arm, both, tmp_path):
    link = link_to(arm, "compare", layout=POSITIONS, episodes="0,1", predictions=both, policies="late")
    for url in link.replace("http://127.0.0.1:9", app), clip(link, tmp_path / "both.html").as_uri():
        page.goto(url)
        expect(plot(page, "elbow").locator(".eb-line")).to_have_count(4)
        expect(page.locator("[data-policy]")).to_have_count(0)


def expect_path(page, recorded, step, predicted):
    """The recorded path's pixels give the camera, through which the predicted places must land on the green line."""

    def distance():
        strokes = page.locator(".eb-viewport").evaluate("canvas => canvas.strokes") or []
        passed = [points for colour, width, points in strokes if (colour, width) == ("#0072b2", 2)]
        green = [points for colour, width, points in strokes if (colour, width) == (GREEN, 3)]
        if [len(each) for each in passed + green] != [step + 2, len(predicted)]:
            return None
        places = np.column_stack([recorded[: step + 1], np.ones(step + 1)])
        equations = [
            [*(place * (axis == 0)), *(place * (axis == 1)), *(-pixel[axis] * place)]
            for place, pixel in zip(places, passed[0], strict=False)
            for axis in (0, 1)
        ]
        camera = np.linalg.svd(equations)[2][-1].reshape(3, 4)
        seen = np.column_stack([predicted, np.ones(len(predicted))]) @ camera.T
        return round(np.abs(seen[:, :2] / seen[:, 2:] - green[0]).max())

    eventually(page, distance, 0)


def test_predicted_joints_give_the_path_of_the_robots_tool(page, visit, tmp_path):
    arms, recording = write_arms(tmp_path), RECORDINGS[0]
    (arms / "arm.urdf").write_text(chain())
    chunks = true_chunks(recording["action"], 6, 4) + 0.05
    page.add_init_script(WATCH_STROKES)
    visit(arms, predictions=attach(tmp_path, policy={0: chunks}), step=42)
    expect_path(page, np.array(list(map(tool_at, recording["state"][:43]))), 42, list(map(tool_at, chunks[40])))


@pytest.mark.parametrize("are_changes", [False, True])
def test_a_predicted_pose_gives_a_path_only_where_the_meanings_allow(page, visit, tmp_path, are_changes):
    root = make.write_v2(tmp_path / "hand", [64] * 6, cameras=())
    for field in "action", "observation.state":
        make.edit_feature(root, field, names=["ee.x", "ee.y", "ee.z"])
    actions = []
    for episode, recording in enumerate(RECORDINGS):
        state = recording["state"][:, :3]
        actions.append(np.diff(state, axis=0, append=state[-1:]) if are_changes else recording["action"][:, :3])
        make.put_column(make.v2_rows(root, episode), "action", actions[-1].tolist())
        make.put_column(make.v2_rows(root, episode), "observation.state", state.tolist())
    chunks = true_chunks(actions[0], 6, 4) + 0.004
    view = {"predictions": attach(tmp_path, policy={0: chunks}), "step": 42, "space": 1}
    page.add_init_script(WATCH_STROKES)
    visit(root, **view)
    if are_changes:
        expect(page.get_by_text("No path for policy.")).to_be_visible()
        visit(root, path="action:0|action:1|action:2", **view)
        sums = actions[0].cumsum(axis=0)
        expect_path(page, sums, 42, sums[39] + chunks[40].cumsum(axis=0))
    else:
        expect_path(page, RECORDINGS[0]["state"][:, :3], 42, chunks[40])
