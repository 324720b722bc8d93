"""A spreadsheet rewrites text that looks like a number or a date. That is no edit of a review."""

import csv
import io
import shutil

import pytest

from ...support.overview import CLIENT, Page

pytestmark = pytest.mark.usefixtures("data")
REWRITTEN = [
    ("007", "7"),
    ("12:30", "12:30:00"),
    ("13:30", "1:30:00 PM"),
    ("12:30", "0.520833333333333"),
    ("1/2", "2-Jan"),
    ("3.4", "03. Apr"),
    ("March 5", "03/05/26"),
    ("2026-01-02", "1/2/2026"),
    ("1.50", "1,5"),
    ("1,000", "1000"),
    ("1e3", "1.00E+03"),
    ("12345678901234567", "1.23457E+16"),
    ("50%", "50.00%"),
    ("+5", "5"),
    ("true", "TRUE"),
]
EDITED = [("007", "008"), ("1", "2"), ("1", "10"), ("12:30", "12:45"), ("007", "agent 7"), ("take 1", "take 01")]


def saved(page, cells, without=()):
    """The exported CSV, with these cells changed in the rows of their episodes."""
    rows = list(csv.DictReader(io.StringIO(CLIENT.get(f"{page.url}/reviews.csv").content.decode("utf-8-sig"))))
    text = io.StringIO()
    writer = csv.DictWriter(text, [name for name in rows[0] if name not in without], extrasaction="ignore")
    writer.writeheader()
    writer.writerows(row | cells.get(int(row["episode"]), {}) for row in rows)
    return text.getvalue().encode()


def texts(page):
    return {
        at: (task, [note["text"] for note in notes]) for at, (task, notes) in page.exported("task", "notes").items()
    }


def reviewed(root, originals):
    page = Page(root)
    for episode, text in enumerate(originals):
        page.note(episode, text, 3)
        page.review(episode, task=text)
    return page


@pytest.mark.parametrize("pairs", [REWRITTEN[:8], REWRITTEN[8:]])
@pytest.mark.parametrize("without", [(), ("notes",)], ids=["as exported", "with format 1's one note"])
def test_what_a_spreadsheet_has_rewritten_changes_nothing(arms, pairs, without):
    page = reviewed(arms, [original for original, _ in pairs])
    content = saved(page, {at: {"note": cell, "task": cell} for at, (_, cell) in enumerate(pairs)}, without)
    assert "A spreadsheet seems to have rewritten" in page.preview(content).json()["cautions"][0]
    page.take_in(content)
    assert texts(page) == {at: (original, [original]) for at, (original, _) in enumerate(pairs)}


@pytest.mark.parametrize("pairs", [REWRITTEN[:8], REWRITTEN[8:]])
def test_texts_reach_another_copy_whole_through_a_spreadsheet(arms, tmp_path, pairs):
    page, copy = reviewed(arms, [original for original, _ in pairs]), Page(shutil.copytree(arms, tmp_path / "copy"))
    content = saved(page, {at: {"note": cell} for at, (_, cell) in enumerate(pairs)})
    tasks = [row["task"] for row in csv.DictReader(io.StringIO(content.decode())) if row["task"]]
    assert all(task.startswith("'") for task in tasks)
    copy.take_in(content)
    assert texts(copy) == {at: (original, [original]) for at, (original, _) in enumerate(pairs)}


def test_what_someone_has_typed_is_taken(arms):
    page = reviewed(arms, [original for original, _ in EDITED])
    page.take_in(saved(page, {at: {"note": cell, "task": cell} for at, (_, cell) in enumerate(EDITED)}))
    assert texts(page) == {at: (cell, [original, cell]) for at, (original, cell) in enumerate(EDITED)}
