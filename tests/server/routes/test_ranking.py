"""The ranking that a list is pinned to, and the scan that looks at the pictures."""

import pytest

from ...support import tabletop
from ...support.overview import Page
from ...support.recordings import write_arms

pytestmark = pytest.mark.usefixtures("data")
LOOK = {"sort": "needs_look desc"}


def test_a_pinned_list_stands_still_and_a_bulk_change_reaches_its_rows(arms):
    page = Page(arms)
    blank = page.get("episodes", **LOOK)["ranking"]
    page.scan()
    held = page.get("episodes", ranking=blank, **LOOK)
    assert ([row["id"] for row in held["rows"]], held["hasNewOrder"]) == (list(range(8)), True)
    assert page.ids(ranking="forgotten", **LOOK)[:2] == [3, 5]
    assert page.get("episodes", sort="steps")["ranking"] == ""

    urgent = {"where": "needs_look >= 10", "ranking": page.get("episodes", **LOOK)["ranking"]}
    page.review(0, verdict="keep")
    assert not page.get("episodes", **urgent)["hasNewOrder"]
    page.review(1, outcome="failure")
    assert page.get("episodes", **urgent)["hasNewOrder"]
    assert page.review_all("drop", **urgent).status_code == 200
    assert page.ids(review="drop") == [3, 5]


def test_remote_pictures_are_fetched_only_when_asked_for(hub, tmp_path):
    hub.push("org/arms", write_arms(tmp_path / "few", 3, steps=30))
    page = Page("org/arms")
    before = page.scan()
    assert (before["scanned"], before["sampled"], before["isCostly"]) == (3, 0, True)
    after = page.scan("samples")
    assert (after["sampled"], after["framesScanned"], after["toSample"]) == (3, 0, None)
    assert before["toSample"].endswith("kB")


def test_the_overview_pictures_what_stands_out_until_it_has_a_verdict(tmp_path):
    page = Page(tabletop.write_tabletop(tmp_path / "table"))
    page.scan()
    overview = page.get("overview")
    (shown,) = (each for each in overview["pictured"] if each["id"] == tabletop.INTRUDED)
    assert (overview["standingOut"], shown["camera"], shown["step"] in tabletop.INTRUSION) == (1, tabletop.FRONT, True)
    assert (overview["about"]["cameras"][0], overview["sceneCamera"]) == (tabletop.WRIST, tabletop.FRONT)
    page.review(tabletop.INTRUDED, verdict="keep")
    assert page.get("overview")["standingOut"] == 0
