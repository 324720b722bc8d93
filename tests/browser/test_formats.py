"""What the other formats show beside their frames."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from ..support import atari, rlds
from ..support.browser import button, eventually, expect_frame, link_of, pick, press, slider, stamp_of
from ..support.stamps import read_stamp

OBSERVATION = ["observation"]


def field(page, name):
    return page.get_by_role("group", name=name, exact=True).first


def pictures(locator):
    sources = locator.locator("img").evaluate_all("images => images.map(image => image.src)")
    return [np.asarray(Image.open(io.BytesIO(base64.b64decode(source.partition(",")[2])))) for source in sources]


def cells(row):
    return row.locator("th, td").all_inner_texts()


def test_the_vima_prompt_masks_and_poses(page, visit, tmp_path):
    visit(rlds.write_vima(tmp_path))
    prompt = field(page, "Prompt")
    expect(prompt).to_have_text("Put into , then beside {unknown}.")
    red, green = [200, 0, 0], [0, 200, 0]
    assert [(picture.shape, picture[16, 16].tolist()) for picture in pictures(prompt)] == [
        ((32, 32, 3), colour) for colour in (red, green, red)
    ]
    expect(page.get_by_text("Failure")).to_be_visible()
    expect(field(page, "Objects").get_by_role("row", name="robot parts")).to_contain_text("2, 3")

    mask = page.get_by_role("img", name="observation/segmentation")
    colour_at = (
        "(canvas, [x, y]) => `rgb(${canvas.getContext('2d').getImageData(x, y, 1, 1).data.slice(0, 3).join(', ')})`"
    )
    swatch = field(page, "Objects").get_by_role("row", name="block red").locator("i")
    eventually(page, lambda: mask.evaluate(colour_at, [80, 30]), swatch.evaluate("i => i.style.backgroundColor"))
    page.get_by_label("View of observation/segmentation").select_option(label="overlay")
    page.keyboard.press("End")
    expect_frame(page, 0, 1, ["observation/image", "observation/segmentation"])
    expect(field(page, "Pick and place").get_by_role("row", name="pick")).to_contain_text(
        "0.5, 0.75, 0 (out of bounds)"
    )
    eventually(page, lambda: link_of(page).get("variants"), "observation/segmentation:overlay")


def test_rlds_says_that_the_rate_is_a_choice_and_shows_descriptions(page, visit, tmp_path):
    visit(rlds.write_robot(tmp_path), episode=4, step=3)
    expect_frame(page, 4, 3, ["observation/image"])
    expect(page.get_by_label("Playback rate")).to_contain_text("(chosen)")
    expect(page.get_by_text("Hand motion, in metres.").first).to_be_visible()
    expect(button(page, "Time")).to_have_count(0)


@pytest.fixture(scope="module")
def gia(tmp_path_factory):
    root = tmp_path_factory.mktemp("gia")
    atari.write_shards(
        root / "atari-pong", atari.gia_table(atari.game(0, 10), atari.game(5, 40)[28:] + atari.game(1, 60))
    )
    atari.write_shards(root / "atari-qbert", atari.gia_table(atari.game(8, 30)), split="test")
    return root


def test_the_token_view_planes_track_and_joins(page, visit, gia):
    visit(gia, episode=1, step=53)
    expect_frame(page, 1, 41, OBSERVATION)
    expect(page.get_by_text("This format keeps no rewards")).to_be_visible()
    rows = field(page, "Tokens").locator("tbody tr")
    expect(rows).to_have_count(38)
    # Step 53 starts at token 2014 of an episode that starts on row 1.
    assert cells(rows.nth(1)) == ["NOOP", "3:3", "0", "30000", "null", "null", "null", "true"]
    assert cells(rows.nth(2)) == ["patch 0", "2:990", "1", "null", "0", "(0.00, 0.00) (0.17, 0.17)", "false", "true"]
    page.keyboard.press("ArrowRight")
    expect(rows.nth(1)).to_contain_text("30001")
    assert read_stamp(pictures(field(page, "Tokens"))[0]) == (1, 42)

    expect(page.get_by_role("listitem", name="RIGHTFIRE: 12 of 72")).to_be_visible()
    expect(page.locator(".eb-histogram .eb-now")).to_have_attribute("aria-label", "FIRE: 12 of 72")
    expect(page.locator(".eb-track .eb-curves text")).to_have_text(atari.PONG)
    page.get_by_label("View of observation").select_option(label="plane 1")
    expect_frame(page, 1, 40, OBSERVATION)
    page.get_by_role("button", name="Step 12: The frames do not follow on").click()
    expect_frame(page, 1, 0, OBSERVATION)


def test_the_link_carries_the_subset(page, visit, gia):
    visit(gia)
    expect_frame(page, 0, 0, OBSERVATION)
    pick(page, "Subset", "atari-qbert")
    expect_frame(page, 8, 0, OBSERVATION)
    assert link_of(page)["subset"] == "atari-qbert"
    page.go_back()
    expect_frame(page, 0, 0, OBSERVATION)
    assert link_of(page)["subset"] == "atari-pong"


def test_vlm_texts_follow_the_playhead(page, visit, tmp_path):
    visit(
        atari.save_to_disk(tmp_path / "Pong", atari.vlm_table([*atari.vlm_rows(0, 5), *atari.vlm_rows(1, 200)])),
        episode=1,
    )
    expect(page.get_by_text("Rule used to find episodes: neighbouring states")).to_be_visible()
    said = page.locator(".eb-message")
    expect(said.first).to_have_text("systemPlay **well**.")
    held = []
    page.route("**/details?*", lambda route: held.append(route))
    slider(page).fill("151")
    expect_frame(page, 1, 151, OBSERVATION)
    expect(field(page, "Conversation")).to_have_text("Loading…")
    page.unroute("**/details?*")
    expect(said.locator("p")).to_have_text(
        ["Play **well**.", "What follows step 151 of game 1?", "", "<answer>RIGHT</answer>", "RIGHT"]
    )
    # The problem has one tag for three images.
    assert [list(map(read_stamp, pictures(said.nth(at)))) for at in (1, 2)] == [[(1, 149)], [(1, 150), (1, 151)]]
    expect(field(page, "History")).to_contain_text("last_action: NOOP, FIREreward: 149, 150, 151")
    assert list(map(read_stamp, pictures(field(page, "Examples")))) == [(99, 7)]
    page.get_by_role("tab", name="Texts and extras").click()
    expect(field(page, "current_state")).to_contain_text("13 bytes, SHA-256")


def test_vima_shows_its_moves_as_arrows_and_its_assets_masks_in_colour(page, visit, tmp_path):
    visit(rlds.write_vima(tmp_path / "fitting", half_width=0.375))
    on_camera = page.locator(".eb-camera .eb-arrow")
    # The picture is 96 by 64. The pick is at x 0.5 and y 0.25, and the place at 0.375 and 0.
    ends = [float(end) for end in on_camera.get_attribute("data-ends").split(",")]
    assert ends == pytest.approx([80, 32, 48, 16], abs=0.01)
    cells = page.get_by_role("tabpanel", name="Storyboard").get_by_role("button")
    eventually(page, lambda: [stamp_of(image) for image in cells.locator("img").all()], [[0, 0], [0, 1]])
    cells.last.click()
    expect_frame(page, 0, 1, ["observation/image"])
    expect(on_camera).to_have_count(0)  # this pick is out of bounds
    page.get_by_role("tab", name="Texts and extras").click()
    masks = field(page, "multimodal_instruction_assets/segmentation")
    masks.scroll_into_view_if_needed()
    expect(masks.locator("img")).to_have_count(2)
    assert [np.ptp(mask[30, 40]) > 100 > mask[0, 0].max() for mask in pictures(masks)] == [True, True]

    visit(rlds.write_vima(tmp_path / "wider"))
    expect_frame(page, 0, 0, ["observation/image"])
    expect(on_camera).to_have_count(0)


def test_the_joystick_stays_in_view_and_keys_lead_from_reward_to_reward(page, visit, tmp_path):
    rows = list(atari.vlm_rows(0, 30))
    for step, row in enumerate(rows):
        row["reward"] = [{7: 1.0, 19: -1.0}.get(step, 0.0)]
        row["action"] = {7: "LEFTFIRE", 19: "RIGHT"}.get(step, "NOOP")
    visit(atari.save_to_disk(tmp_path / "Pong", atari.vlm_table(rows)), signals="")
    expect(page.locator(".eb-rewards > *")).to_have_count(2)

    def shown():
        knob, stick = (page.locator(part).bounding_box() for part in (".eb-stick i", ".eb-stick"))
        shift = knob["x"] + knob["width"] / 2 - stick["x"] - stick["width"] / 2
        return np.sign(round(shift)), page.locator(".eb-pressed").count()

    for keys, step, stick in ("r", 7, (-1, 1)), ("r r", 19, (1, 0)), ("Shift+R", 7, (-1, 1)), ("Home", 0, (0, 0)):
        press(page, keys)
        expect_frame(page, 0, step, OBSERVATION)
        eventually(page, shown, stick)
    page.locator(".eb-readout-body").evaluate("body => body.scrollTo(0, 9999)")
    expect(page.get_by_label("Action", exact=True)).to_be_in_viewport()
