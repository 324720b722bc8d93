"""Files of columns as programs write them, as spreadsheets save them and as people type them."""

import io
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from episode_browser import DatasetError
from episode_browser.curation.columns import LARGEST_FILE, read_columns_file

from ...support.columns import own_of, values
from ...support.lerobot import action_of
from ...support.plain import save


@pytest.fixture
def own(originals, data):
    return own_of(originals / "v2")


def parquet(frame):
    frame.to_parquet(file := io.BytesIO())
    return file.getvalue()


FRAME = pd.DataFrame({"episode": [0, 2], "loss": np.float32([0.3, 1250.5]), "by": ["007", "Zoë"]})


@pytest.mark.parametrize(
    "content",
    [
        "episode,loss,by\n0,0.3,007\n2,1250.5,Zoë\n".encode(),
        "\ufeffsep=;\r\nEpisode;;\r\nEpisode Index;loss;by;\r\n2,00;1.250,5;Zoe\u0308;\r\n;;;\r\n0;0,3; 007;".encode(),
        'episode\tloss\tby\nepisode_000000\t3E-1\t007\nepisode_2\t"1,250.50"\tZoë\n'.encode("utf-16"),
        "episode,loss,by\n0,30%,007\nepisode,loss,by\n0,30%,007\n2,125050 %,Zoë\n1,#N/A,\n".encode(),
        FRAME.to_csv().encode(),
        '{"episode": 0, "loss": 0.3, "by": "007"}\n\n{"episode": "2", "Loss": "1250.5", "by": "Zoë"}'.encode(),
        parquet(FRAME),
        parquet(FRAME.drop(columns="episode").set_index(pd.RangeIndex(0, 4, 2, name="episode"))),
    ],
    ids=["plain", "german", "utf-16", "joined", "pandas", "lines", "parquet", "index"],
)
def test_every_spelling_gives_the_same_columns(own, content):
    assert own.add("mine", content).warnings == []
    assert values(own) == {"loss": [0.3, None, 1250.5, None, None], "by": ["007", None, "Zoë", None, None]}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["007", "12"], ["007", "12"]),
        (["12e456", "1"], ["12e456", "1"]),
        (["0000-01-01", ""], ["0000-01-01", None]),
        (["1e4", "10k"], ["1e4", "10k"]),
        (["9007199254740993", "n/a"], [9007199254740993, None]),
        (["1.234", "(2.5)"], [1.234, -2.5]),
        (["Yes", "FALSE"], [True, False]),
        (["None", "slipped"], ["None", "slipped"]),
        (["2026-03-04", ""], [date(2026, 3, 4), None]),
        (["4/3/2026", "31/3/2026"], [date(2026, 3, 4), date(2026, 3, 31)]),
        (["4-Mar-26", ""], [date(2026, 3, 4), None]),
        (["4/3/2026", "5/3/2026"], ["4/3/2026", "5/3/2026"]),
        (["2026-03-04T10:00:00+02:00", ""], [datetime(2026, 3, 4, 8), None]),
        (["['a', 'b']", "[]"], [["a", "b"], []]),
    ],
)
def test_a_column_gets_the_type_that_a_reader_would_see(own, cells, expected):
    own.add("mine", f"episode;it\n0;{cells[0]}\n1;{cells[1]}\n".encode())
    assert repr(values(own)["it"][:2]) == repr(expected)


def test_records_and_vectors_become_a_column_for_each_member(own):
    report = own.add("mine", b'{"episode": 1, "eval": {"ok": true, "xy": [1, 2.5]}, "grid": [[1]], "gap": NaN}')
    assert {name: column[1] for name, column in values(own).items()} == {
        "eval.ok": True,
        "eval.xy[0]": 1,
        "eval.xy[1]": 2.5,
        "gap": None,
    }
    assert "grid is left out" in report.warnings[0]


def test_rows_that_match_nothing_are_counted_and_named(own):
    report = own.add("mine.csv", b"episode,loss\n,metres\n1,0.5\n99,1\n-1,2\nTotal,3.5\n")
    assert report.sentences == [
        "mine.csv gives 1 column for 1 episode: loss.",
        "4 rows match no episode: episode 99, an empty cell in line 2, '-1' in line 5, 'Total' in line 6.",
    ]
    assert values(own) == {"loss": [None, 0.5, None, None, None]}


def test_counting_from_one_is_pointed_out(own):
    assert "count episodes from 1" in own.add("a", b"episode,it\n1,1\n2,1\n3,1\n4,1\n5,1").warnings[1]
    assert "count steps from 1" in own.add("b", b"episode,step,it\n3,1,1\n3,9,1").warnings[1]


def test_a_row_may_name_its_file_unless_several_have_that_name(tmp_path, data):
    for number, name in enumerate(["a/episode_0", "a/episode_1", "b/episode_0"]):
        save(tmp_path / "runs" / name, "npz", {"action": action_of(number, 20)})
    own = own_of(tmp_path / "runs")
    assert own.add("mine", b"episode,it\nb/episode_0.npz,7\nepisode_1,8\nepisode_0,9").unmatched == 1
    assert values(own) == {"it": [None, 8, 7]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b"PK\x03\x04", "a workbook.*CSV UTF-8"),
        (b"PAR1 and no more", "no footer"),
        ("episode,by\n0,Zoë".encode("cp1252"), "line 2 is not UTF-8"),
        (b"number,loss\n0,1", "no column is named episode.*'number', 'loss'"),
        (b"episode,loss\n", "no rows"),
        (b"episode\n0", "no column besides episode"),
        (b"episode,loss,Loss\n0,1,2", "two of its columns are named 'Loss'"),
        (b"episode,loss\n0,1\n1,1\n0,2", "episode 0 is in both line 2 and line 4"),
        (b"episode,episode_index,loss\n0,0,1\n1,2,1", "in line 3, episode_index and episode differ"),
        (b"episode;loss\n0;1,250", "in line 2, loss is '1,250', which may have decimals or thousands"),
        (b"episode,loss\n0,0,5", "in line 2, there are more cells than columns"),
        (b"episode,loss\n0,0.5\n1,O.5\n2,0.1", "in line 3, loss is 'O.5', among numbers"),
        (b'{"episode": 0, "loss": 1}\n{"episode": 1,', "broken at line 2"),
        (b"episode,loss\n70,1", "none of its rows matches: episode 70.*from 0 to 4"),
        (b"episode,step,loss\n0,10000,1", "step 10000 of episode 0.*rename that column"),
        (b"episode" + b",a" * 500, "limit of 500 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause_and_keeps_the_earlier_file(own, content, cause):
    own.add("mine.csv", b"episode,loss\n4,1")
    with pytest.raises(DatasetError, match=f"^mine.csv: .*{cause}"):
        own.add("mine.csv", content)
    assert values(own) == {"loss": [None, None, None, None, 1]}


def test_a_file_that_is_too_large_is_refused_unread(tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(LARGEST_FILE + 1)
    with pytest.raises(DatasetError, match="limit of 128 MB"):
        read_columns_file(tmp_path / "large.csv")
