"""Judging rollouts: by one key in the player, and blind on a page of its own."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from ..support.browser import button, eventually, expect_frame, link_of, press, slider, stored
from ..support.evaluations import write_evaluation
from ..support.lerobot import FRONT, cut, edit_feature, put_column, v2_rows, v2_video, write_v2
from ..support.server import free_port, running
from ..support.stamps import READ_CANVAS, damage, stamp, write_video

GLANCE_MS = 450  # A judgement counts only once its pictures have been on screen for a moment.
SECRETS = re.compile(r"alpha|bravo|episode.?\d|mp4|seed", re.IGNORECASE)
AT_STEP_7 = "document.querySelector('[aria-label=Step]')?.value === '7'"
ALL_TEXT = """() => [document.title, document.body.innerText, ...[...document.querySelectorAll("[title], [aria-label]")]
  .flatMap((each) => [each.title, each.ariaLabel])].join(" ")"""


@pytest.fixture
def pair(tmp_path):
    """Two checkpoints' rollouts, by the number that their pixels show: the folder and the episode of each."""
    roots = [
        write_evaluation(tmp_path / name, trials=3, videos=3, first=at) for name, at in (("alpha", 10), ("bravo", 20))
    ]
    return {
        first + episode: (root, episode) for root, first in zip(roots, (10, 20), strict=True) for episode in range(3)
    }


def judge_url(app, *sources, **parameters):
    return f"{app}/judge?{urlencode(dict(zip(('source', 'b.source'), sources, strict=False)) | parameters)}"


def look(page, number, count):
    """Returns the stamp of the rollout on view, after a glance at it."""
    expect(page.get_by_role("heading", name=f"Rollout {number} of {count}")).to_be_visible()
    picture = page.locator("[data-state=shown] canvas[role=img]")
    expect(picture).to_be_visible()
    page.wait_for_timeout(GLANCE_MS)
    assert not SECRETS.search(page.evaluate(ALL_TEXT))
    return picture.evaluate(READ_CANVAS)[0]


def judgements(pair):
    saved = {root: stored(root, "outcome") for root, _ in pair.values()}
    return {shown: saved[root][episode] for shown, (root, episode) in pair.items() if episode in saved[root]}


def test_one_key_judges_and_goes_on_and_undo_comes_back(visit, page, tmp_path):
    root = write_v2(tmp_path, [8, 9, 10])
    edit_feature(root, "intervention", dtype="bool", shape=[1])
    put_column(v2_rows(root, 0), "intervention", [False] * 3 + [True] * 3 + [False] * 2)

    def see(episode, keys):
        expect_frame(page, episode, 0)
        page.wait_for_timeout(GLANCE_MS)
        press(page, keys)

    visit(root)
    expect(button(page, "intervention, steps 3–5, from the dataset")).to_be_visible()
    see(0, "y f y")
    see(1, "f")
    eventually(page, lambda: stored(root, "outcome"), {0: "success", 1: "failure"})
    see(2, "u y")
    see(1, "y")
    see(2, "f")
    expect(page.get_by_text("It is the last one.")).to_be_visible()
    eventually(page, lambda: stored(root, "outcome"), {0: "success", 1: "success", 2: "failure"})


def test_a_dataset_that_is_given_twice_is_judged_once_whatever_its_layout(app, page, pair):
    root = pair[10][0]
    page.goto(judge_url(app, root, root, **{"b.layout": '{"roles":{"action":"state"}}'}))
    expect(page.get_by_role("heading", name="Rollout 1 of 3")).to_be_visible()


def test_each_blind_judgement_reaches_the_rollout_that_was_seen(app, page, pair):
    page.goto(judge_url(app, pair[10][0], pair[20][0]))
    expected, first = {}, look(page, 1, 6)
    link = link_of(page)
    expect(slider(page)).to_have_value("5")  # It has played by itself.
    press(page, "y y f")
    second = look(page, 2, 6)
    eventually(page, lambda: judgements(pair), {first: "success"})
    press(page, "f u u")
    assert look(page, 1, 6) == first
    eventually(page, lambda: judgements(pair), {})
    press(page, "]")
    assert look(page, 2, 6) == second
    page.keyboard.down("f")
    expected[second], third = "failure", look(page, 3, 6)
    page.keyboard.down("f")  # The key is still held.
    page.keyboard.up("f")
    page.reload()
    assert look(page, 3, 6) == third
    for number in 3, 4, 5, 6:
        shown = look(page, number, 6)
        expected[shown] = "success" if shown % 2 else "failure"
        page.get_by_role("button", name=expected[shown].title()).dblclick()
    button(page, "Judge 1 rollout").click()
    assert judgements(pair) == expected
    assert (look(page, 1, 1), link_of(page)) == (first, link)
    press(page, "y")
    button(page, "See the success rates").click()
    assert judgements(pair) == expected | {first: "success"}
    expect(page.get_by_role("heading", name="Success rates")).to_be_visible()
    assert link.items() <= link_of(page).items()


def test_the_order_mixes_the_datasets_and_follows_a_filter_that_needs_a_scan(app, page, tmp_path):
    roots = [write_evaluation(tmp_path / str(first), trials=11, videos=11, first=first) for first in (100, 200)]
    page.goto(judge_url(app, *roots, where="seed % 100 > 0"))
    stamps, picture = [], page.locator("[data-state=shown] canvas[role=img]")
    for number in range(1, 21):
        expect(page.get_by_role("heading", name=f"Rollout {number} of 20")).to_be_visible()
        stamps.append(picture.evaluate(READ_CANVAS)[0])
        press(page, "]")
    assert sorted(stamps) == [*range(101, 111), *range(201, 211)]
    assert len({shown // 100 for shown in stamps[:10]}) == 2  # By chance, this fails once in 92,378 runs.


def test_broken_rollouts_name_no_file_and_stop_nothing(app, page, tmp_path):
    root = write_v2(tmp_path / "alpha", [8, 8, 8], [FRONT])
    cut(v2_video(root, 0), 20)
    write_video(v2_video(root, 1), [stamp(1, step) for step in range(8)], options={"bf": "0"})
    damage(v2_video(root, 1), 7)
    page.goto(judge_url(app, root))
    ends = []
    for number in 1, 2, 3:
        expect(page.get_by_role("heading", name=f"Rollout {number} of 3")).to_be_visible()
        page.wait_for_function(f"document.querySelector('.eb-judging-message') || {AT_STEP_7}")
        page.wait_for_timeout(GLANCE_MS)
        assert not SECRETS.search(page.evaluate(ALL_TEXT))
        ends.append(page.locator(".eb-picture-status, .eb-judging-message").inner_text()[:27])
        press(page, "y ]" if "no picture" in ends[-1] else "y")
    assert sorted(ends) == ["", "This frame cannot be shown.", "This rollout has no picture"]
    expect(button(page, "Judge 1 rollout")).to_be_visible()
    assert stored(root, "outcome") == {1: "success", 2: "success"}


def test_a_judgement_that_another_made_meanwhile_is_not_replaced_unasked(app, page, tmp_path):
    root, other = write_evaluation(tmp_path / "alpha", trials=1, videos=1), page.context.new_page()
    for tab in page, other:
        tab.goto(judge_url(app, root))
        look(tab, 1, 1)
    press(other, "y")
    eventually(page, lambda: stored(root, "outcome"), {0: "success"})
    press(page, "f")
    expect(page.get_by_role("alert")).to_contain_text("failure of rollout 1. Someone else has judged it meanwhile.")
    assert stored(root, "outcome") == {0: "success"}
    button(page, "Replace it").click()
    eventually(page, lambda: stored(root, "outcome"), {0: "failure"})


def test_a_restart_loses_no_judgement(page, pair):
    port, roots = free_port(), [pair[10][0], pair[20][0]]
    with running(port=port) as app:
        page.goto(judge_url(app, *roots))
        first = look(page, 1, 6)
    press(page, "f")
    expect(page.get_by_text("1 change not saved yet")).to_be_visible()
    with running(port=port):
        second = look(page, 2, 6)
        press(page, "y")
        eventually(page, lambda: judgements(pair), {first: "failure", second: "success"})
