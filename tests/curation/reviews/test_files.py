"""Reviews as JSON and CSV, as they are exported and as people edit and save them."""

import csv
import io
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from episode_browser.spreadsheet import as_cell, from_cell

from ...support import lerobot as make
from ...support.overview import CLIENT, Page

pytestmark = pytest.mark.usefixtures("data")
NOTES = ['=HYPERLINK("x")', "'=quoted", "-1 cm", 'two\nlines, "ü"', "@home"]
KEYS = "verdict", "trim", "task", "segments", "notes", "dismissed"


def file_of(page, kind, **parameters):
    return CLIENT.get(f"{page.url}/reviews.{kind}", params=parameters).content


def table_of(page, **parameters):
    return list(csv.DictReader(io.StringIO(file_of(page, "csv", **parameters).decode("utf-8-sig"))))


def saved(rows):
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


@pytest.mark.parametrize("kind", ["json", "csv"])
def test_everything_goes_to_another_copy(arms, tmp_path, kind):
    page = Page(arms)
    for episode, note in enumerate(NOTES):
        page.note(episode, note, episode)
        page.review(episode, verdict="drop" if episode % 2 else "keep")
    Page(arms, "bob").note(0, "a second", None)
    for edit in {"trim": [3, 99]}, {"task": "+Stack; them"}, {"dismiss": "idle"}:
        page.review(0, **edit)
    page.review(0, segment={"id": "a", "first": 4, "last": 9, "label": "=reach"})
    cells = [cell for row in table_of(page) for cell in row.values()]
    assert [cell for cell in cells if cell.lstrip().startswith(("=", "-", "@", "+"))] == []
    copy = shutil.copytree(arms, tmp_path / "copy")
    make.put_column(make.v2_rows(copy, 4), "next.reward", [2.0] * 124)
    other, content = Page(copy, "carol"), file_of(page, kind)
    assert other.preview(content).json()["cautions"] == [
        "Skipped, because they are missing or different in this dataset: episode 4."
    ]
    assert [other.take_in(content).json()["changed"] for _ in range(2)] == [4, 0]
    assert other.exported(*KEYS) == {at: review for at, review in page.exported(*KEYS).items() if at != 4}
    assert other.exported("note", "step") == {at: (NOTES[at], at) for at in range(4)}
    assert other.exported("trim", "task", "dismissed")[0] == ([3, 99], "+Stack; them", ["idle"])


def test_the_contracts_example_is_imported(arms):
    review = {"episode": 7, "verdict": "keep", "trim": [9, 88], "task": "Put the banana on the plate"}
    review["segments"] = [{"first": 9, "last": 50, "label": "reach"}]
    notes = [{"step": 20, "text": "slips", "author": "lab-2"}]
    page = Page(arms)
    page.take_in(json.dumps({"format_version": 2, "reviews": [review | {"notes": notes}, {"episode": 1}]}).encode())
    (exported,) = page.get("reviews.json")["reviews"]
    assert {key: exported[key] for key in review} == review
    assert (exported["notes"], exported["note"], exported["step"]) == ([notes[0] | {"time": ""}], "slips", 20)


def test_an_import_says_what_it_will_change_and_erases_nothing(arms):
    page = Page(arms)
    page.note(1, "mine", 4)
    page.review(1, verdict="keep")
    page.review(2, verdict="keep")
    content = b"episode,verdict,note\n1,drop,\n2,,theirs\n3,drop,\n"
    preview = page.preview(content).json()
    assert (preview["changed"], preview["lines"]) == (3, ["Drops 2 episodes.", "Adds 1 note."])
    assert preview["cautions"] == ["It replaces a stored verdict, outcome, trim or task in episode 1."]
    before = page.exported("verdict", "note")
    assert before == {1: ("keep", "mine"), 2: ("keep", "")}
    imported = page.take_in(content)
    assert page.exported("verdict", "note") == {1: ("drop", "mine"), 2: ("keep", "theirs"), 3: ("drop", "")}
    page.undo(imported.request_id)
    assert page.exported("verdict", "note") == before
    page.review(3, verdict="keep")
    late = CLIENT.post(f"{page.url}/import", params={"stamp": preview["stamp"], "request": "a"}, content=content)
    assert (late.status_code, page.ids(review="drop")) == (409, [])


@pytest.mark.parametrize(
    ("only", "edit", "verdicts"),
    [
        ("all", lambda file: file["keep"].remove(5), {1: "drop", 2: "keep", 5: "drop"}),
        ("all", lambda file: file["keep"].remove(2), {1: "drop", 2: "drop"}),
        ("all", lambda file: file["keep"].append(1), {1: "keep", 2: "keep"}),
        ("all", lambda file: file["drop"].append(0), {0: "drop", 1: "drop", 2: "keep"}),
        ("all", lambda file: file["reviews"][0].update(verdict="keep"), {1: "keep", 2: "keep"}),
        (
            "all",
            lambda file: file["reviews"].append({"episode": 6, "verdict": "drop"}),
            {1: "drop", 2: "keep", 6: "drop"},
        ),
        ("kept", lambda file: None, {1: "drop", 2: "keep"}),
        ("kept", lambda file: file["keep"].append(4), {1: "drop", 2: "keep", 4: "keep"}),
    ],
)
def test_an_edited_keep_list_counts(arms, only, edit, verdicts):
    page = Page(arms)
    page.take_in(b"episode,verdict\n1,drop\n2,keep")
    edit(file := page.get("reviews.json", only=only))
    assert page.take_in(json.dumps(file).encode()).status_code == 200
    assert page.exported("verdict") == verdicts


def test_the_csv_says_what_is_kept_and_either_column_can_be_edited(arms):
    page = Page(arms)
    page.take_in(b"episode,verdict\n1,drop\n2,keep")
    assert [row["kept"] for row in table_of(page, only="kept")] == ["no", "no", "yes", *["no"] * 5]
    rows = table_of(page)
    assert [row["kept"] for row in rows] == ["yes", "no", *["yes"] * 6]
    rows[0]["kept"], rows[1]["kept"], rows[2]["verdict"], rows[3]["verdict"] = "No", "TRUE", "drop", "drop"
    page.take_in(saved(rows))
    assert page.exported("verdict") == {0: "drop", 1: "keep", 2: "drop", 3: "drop"}


@pytest.mark.parametrize(
    "content",
    [
        'episode,verdict,note\n1,drop,"müde, sehr"\n3,keep,\n'.encode(),
        "\ufeffsep=;\r\nEpisode;Verdict;Note\r\n1;DROP;müde, sehr\r\n3;Keep;\r\n".encode(),
        'episode, verdict, note\n\n1, drop, "müde, sehr"\n,,\n  \n3 , keep \n\n'.encode(),
        "Reviews, by Ann\n\nEPISODE\tVERDICT\tNOTE\n1.0\tdrop\tmüde, sehr\n3\tkeep\t\n".encode("utf-16"),
        '"verdict";"notes";"episode";;\r"drop";"müde, sehr";"1,00";;\r"keep";"";"3";;\r'.encode(),
    ],
)
def test_a_csv_as_spreadsheets_save_it(arms, content):
    (page := Page(arms)).take_in(content)
    assert page.exported("verdict", "note") == {1: ("drop", "müde, sehr"), 3: ("keep", "")}


@given(st.text("'=+-@ \ta"))
def test_any_text_survives_a_spreadsheet_cell(text):
    assert from_cell(as_cell(text)) == text
    assert not as_cell(text).lstrip().startswith(("=", "+", "-", "@"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"episode,verdict\n1,drop\n\n2,maybe", "in line 4, the verdict 'maybe'"),
        (b"episode,verdict\n1,drop\n1,keep", "in line 3, episode 1 is there already, in line 2"),
        (b"episode,verdict\nx,drop", "not a whole number"),
        (b"episode;verdict\n1.000;drop", "not a whole number in plain digits"),
        (b"episode,verdict\n99,drop", "none of its reviews is of an episode"),
        (b"episode,verdict,length\n1,drop,15", "none of its reviews is of an episode"),
        (b"episode,verdict,note,step\n1,drop,x,14", "in line 2, the note reaches step 14, but the episode has only 14"),
        (b"episode,verdict,trim_first,trim_last\n1,drop,2,", "the trim's last step"),
        (b"episode,verdict,kept\n1,drop,yes", "kept is 'yes', but the verdict is drop"),
        (b"episode,verdict,note\n1,drop,a, b", "more cells than columns"),
        (b'episode,verdict,note\n1,drop,"open\n2,drop,', "a quotation mark is out of place"),
        (b"id,keep\n1,1", "does not name the columns"),
        (b'{"reviews": [{"episode": 1, "verdict": "drop"}', "the file is broken"),
        (b'{"reviews": [{"episode": 1, "trim": [0, 14]}]}', "in review 1, the trim reaches step 14"),
        (b'{"reviews": [{"episode": 1, "segments": [{"first": 0, "last": 3}]}]}', "has no label"),
        (b'{"keep": [0, 1, 2, 3, 4], "reviews": [{"episode": 1, "verdict": "drop"}]}', "the lists keep and drop say"),
        (b'{"format_version": 4, "reviews": []}', "Upgrade"),
        (
            "episode,verdict,note\n1,drop,müde".encode("cp1252"),
            "line 2 is not UTF-8 text. Save the file as UTF-8. In a",
        ),
        (b"PK\x03\x04\x14\x00", "a workbook"),
        (b"", "does not name the columns"),
    ],
)
def test_a_bad_file_imports_nothing(originals, content, message):
    page = Page(originals / "v2")
    assert message in page.take_in(content).text
    assert page.ids(review="any") == []


def test_a_column_that_is_ignored_is_named(arms):
    cautions = Page(arms).preview(b"episode,verdict,comment,unused\n1,drop,slips,").json()["cautions"]
    assert cautions == ["These unknown columns or keys are ignored: comment."]
