"""Reviewing in the player: at full speed, in two tabs, and while the server or the dataset goes away."""

import shutil

import pytest
from playwright.sync_api import expect

from ..support import lerobot as make
from ..support.browser import button, episode_url, eventually, expect_frame, press, stamp_of, stored
from ..support.editing import Take, write_takes
from ..support.recordings import write_arms
from ..support.server import free_port, running


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_arms(tmp_path_factory.mktemp("original") / "arms", 5)


@pytest.fixture
def arms(original, tmp_path):
    return shutil.copytree(original, tmp_path / "arms")


def notes(source):
    return {at: [(note.step, note.text) for note in own] for at, own in stored(source, "notes").items()}


def test_a_hundred_episodes_are_judged_and_trimmed_by_keyboard_without_waiting(visit, page, tmp_path):
    root = write_takes(tmp_path / "set", [Take(episode, episode, 40) for episode in range(100)], 28)
    visit(root)
    expect(page.get_by_role("heading", name="Episode 0 of 100")).to_be_visible()
    for episode in range(100):
        trim = "ArrowRight " * (1 + episode % 3) + "i End Shift+ArrowLeft o t"
        press(page, "d ]" if episode % 4 == 0 else f"{trim} k ]")
    expected = {at: ("drop", None) if at % 4 == 0 else ("keep", (1 + at % 3, 29)) for at in range(100)}
    expect(page.get_by_role("heading", name="Episode 99 of 100")).to_be_visible(timeout=240_000)
    eventually(page, lambda: stored(root, "verdict", "trim"), expected)


def test_verdicts_and_notes_that_outrun_the_page_go_to_their_episodes(visit, page, arms):
    visit(arms)
    expect_frame(page, 0, 0)
    press(page, "d ] d ] k u ] End n")
    page.keyboard.type("kaputt, dud]")
    press(page, "Enter ] d")
    eventually(page, lambda: stored(arms, "verdict"), {0: "drop", 1: "drop", 3: None, 4: "drop"})
    assert notes(arms)[3] == [(122, "kaputt, dud]")]


def test_the_editor_outlives_focus_another_episode_and_a_reload(visit, page, arms):
    visit(arms, episode=1, step=7)
    expect_frame(page, 1, 7)
    press(page, "n")
    page.keyboard.type("one ")
    button(page, "Next episode").click()
    page.keyboard.type("dd ")
    expect_frame(page, 2, 0)
    page.get_by_role("tab", name="Metadata").click()
    page.keyboard.type("kk")
    page.reload()
    expect(page.get_by_label("Note", exact=True)).to_have_value("one dd kk")
    press(page, "Enter")
    eventually(page, lambda: notes(arms), {1: [(7, "one dd kk")]})
    assert stored(arms, "verdict") == {1: None}


def test_trims_segments_and_tasks_are_made_shown_and_undone(visit, page, arms):
    visit(arms, step=10)
    expect_frame(page, 0, 10)
    press(page, "i End Shift+ArrowLeft o t")
    expect(button(page, "Remove the trim")).to_have_text("Trim 10–109")
    lanes, shade = page.locator(".eb-lanes").bounding_box(), page.locator(".eb-over-plots .eb-shade").first
    assert shade.bounding_box()["x"] == pytest.approx(lanes["x"], abs=1)
    assert shade.bounding_box()["width"] == pytest.approx(lanes["width"] * 10 / 119, abs=1)
    page.get_by_label("Trim end").hover()
    page.mouse.down()
    page.mouse.move(lanes["x"] + lanes["width"] * 90 / 119, lanes["y"] + 20, steps=4)
    page.mouse.up()
    expect_frame(page, 0, 90)
    eventually(page, lambda: stored(arms, "trim"), {0: (10, 90)})
    cell = page.locator(".eb-strip > div").nth(3)
    eventually(page, lambda: stamp_of(cell.locator("img")), [0, int(cell.get_attribute("data-step"))])

    press(page, "i End o s")
    page.keyboard.type("<b>place</b>\n")
    expect(button(page, "<b>place</b>, steps 90–119")).to_be_visible()
    press(page, "] Shift+ArrowRight o s")
    expect(button(page, "<b>place</b>")).to_be_visible()
    press(page, "ArrowDown Enter e")
    page.keyboard.type("Stack them\n")
    expect(page.locator(".eb-task-line")).to_have_text("Stack themedited")
    segments, task = stored(arms, "segments", "task")[1]
    assert ([(each.first, each.last, each.label) for each in segments], task) == (
        [(0, 10, "<b>place</b>")],
        "Stack them",
    )
    press(page, "u u u u")
    eventually(page, lambda: stored(arms, "trim", "segments"), {0: ((10, 109), ())})


def test_a_colleagues_changes_show_and_an_undo_says_what_it_did(app, visit, page, browser, arms):
    visit(arms)
    with browser.new_context() as context:
        context.add_init_script("localStorage.setItem('episode-browser author', 'Bob')")
        (other := context.new_page()).goto(episode_url(app, arms))
        for each in page, other:
            expect_frame(each, 0, 0)
        button(page, "Drop").dblclick()
        expect(button(other, "Drop")).to_have_attribute("aria-pressed", "true")
        press(other, "k n x Enter")
        expect(page.get_by_role("list", name="Notes")).to_have_text("step 0x — Bob")
    expect(button(page, "Edit the note")).to_have_count(0)
    expect(page.locator('.eb-side [data-id="0"]')).to_contain_text("Kept")
    press(page, "u")
    expect(page.get_by_text("Undoing “drop episode 0” changed nothing: what Bob has set stays.")).to_be_visible()
    press(page, "d")
    expect(page.get_by_text("Undoing “drop episode 0”")).to_have_count(0)
    page.locator('.eb-side [data-id="3"]').click()
    expect_frame(page, 3, 0)


def test_changes_wait_for_the_server_and_a_refused_text_is_kept(page, arms, tmp_path, monkeypatch):
    monkeypatch.setenv("EPISODE_BROWSER_DATA", str(tmp_path / "data"))
    port = free_port()
    with running(port=port) as app:
        page.goto(episode_url(app, arms))
        expect_frame(page, 0, 0)
        expect(page.get_by_test_id("stMain").locator(".eb")).to_be_attached()
    press(page, "d n a Enter")
    expect(page.get_by_text("2 changes not saved yet")).to_be_visible()
    with running(port=port):
        eventually(page, lambda: notes(arms), {0: [(0, "a")]})
        expect(button(page, "Drop")).to_have_attribute("aria-pressed", "true")
        press(page, "n b c")
        sound = (store := tmp_path / "data/reviews.sqlite").read_bytes()
        store.write_bytes(b"")
        press(page, "Enter")
        expect(page.get_by_text("Not saved: note “bc” of episode 0. reviews.sqlite")).to_be_visible()
        store.write_bytes(sound)
        press(page, "]")
        expect_frame(page, 1, 0)
        button(page, "Edit").click()
        press(page, "Enter")
        eventually(page, lambda: notes(arms), {0: [(0, "a"), (0, "bc")]})


def test_a_recording_that_changes_under_the_player_is_said_to_and_can_be_settled(visit, page, arms):
    visit(arms, episode=1)
    expect_frame(page, 1, 0)
    press(page, "d")
    expect(button(page, "Drop")).to_have_attribute("aria-pressed", "true")
    make.put_column(make.v2_rows(arms, 1), "next.reward", [2.0] * 121)
    warning = page.get_by_text("Episode 1 may now be another recording")
    expect(warning).to_be_visible()
    expect(button(page, "Drop")).to_have_attribute("aria-pressed", "false")
    make.edit_info(arms, robot_type="touched")
    page.wait_for_timeout(4000)
    button(page, "It is this episode").click()
    expect(button(page, "Drop")).to_have_attribute("aria-pressed", "true")
    expect(warning).to_be_visible()


def test_the_sidebar_folds_away_on_a_narrow_window(visit, page, arms):
    visit(arms)
    listed = page.locator('.eb-side [data-id="2"]')
    eventually(page, lambda: stamp_of(listed.locator("img")), [2, 121])
    page.set_viewport_size({"width": 800, "height": 900})
    expect(listed).not_to_be_in_viewport()
    page.set_viewport_size({"width": 1440, "height": 900})
    expect(listed).to_be_in_viewport()
