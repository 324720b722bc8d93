"""The columns of the table, and the ways of dividing it."""

import json
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from episode_browser import find_episodes, open_dataset
from episode_browser.curation.columns import own_columns_of

from ...support import lerobot as make
from ...support.overview import CLIENT, Page

pytestmark = pytest.mark.usefixtures("data")
COUNT = 40


def test_rows_have_all_that_is_known_with_the_worst_first(arms, tmp_path):
    page = Page(arms)
    page.review(6, outcome="failure")
    page.review(1, outcome="success")
    page.review(2, tag="slow")
    (file := tmp_path / "mine.csv").write_text("episode,Steps,success,loss\n1,7,no,0.5\n2,8,no,\n4,9,yes,0.25\n")
    rows = find_episodes(open_dataset(arms), columns=[file])
    assert {row["episode"]: row["why"][:6] for row in rows[2:4]} == {2: "Failed", 6: "Failed"}
    assert {row["episode"]: row["outcome"] for row in rows[4:]} == {0: None, 1: "success", 4: "success", 7: None}
    assert [(row["episode"], row["severity"], row["findings"]) for row in rows[:2]] == [
        (3, "error", ["non-finite"]),
        (5, "warning", ["wrap"]),
    ]
    expected = {"steps": 122, "my_Steps": 8, "loss": None, "tags": ["slow"], "verdict": "none", "task": make.TASKS[0]}
    (second,) = (row for row in rows if row["episode"] == 2)
    assert {name: second[name] for name in expected} == expected
    assert second["file"] == "data/chunk-000/episode_000002.parquet"
    assert rows.to_pandas().set_index("episode")["loss"].dropna().to_dict() == {1: 0.5, 4: 0.25}
    assert rows.to_arrow()["steps"].type == pa.int64()


@pytest.fixture
def page(tmp_path):
    """It has a column of each kind, with awkward names and values."""
    page, random = Page(make.write_v3(tmp_path / "set", [5] * COUNT, cameras=())), np.random.default_rng(0)
    columns = {
        "episode": range(COUNT),
        "loss": pa.array(random.lognormal(-5, 2, COUNT), mask=np.arange(COUNT) % 9 == 0),
        "narrow": pa.array(1e6 + random.random(COUNT) / 100),
        "rate": pa.array(random.choice([0.1, 1e-7, 0.3], COUNT), pa.float32()),
        "seed": random.integers(-500, 500, COUNT),
        "order": random.choice(["run 10", "Run 2", "it's", 'a "b"', "run 1"], COUNT),
        'is "ok"': pa.array(random.random(COUNT) < 0.5, mask=np.arange(COUNT) % 7 == 0),
        "day": (np.datetime64("2026-01-01T10") + random.integers(0, 70, COUNT).astype("m8[h]")).astype("M8[s]"),
        "things": [["cup", "lid"][: each % 3] for each in range(COUNT)],
    }
    pq.write_table(pa.table(columns), file := tmp_path / "mine.parquet")
    own_columns_of(page.dataset_scan).add(file.name, file.read_bytes())
    page.scan()
    page.columns = pq.read_table(file).to_pydict()
    return page


def test_every_group_and_offer_opens_the_episodes_that_it_counts(page):
    names = [column["name"] for column in page.get("names")["columns"]]
    assert set(page.columns) <= set(names)
    assert not {"outcome", "tags", "unsettled", "cuts"} & set(names)
    for name in page.columns:
        listing, start = page.get("episodes", group=name), 0
        for group in listing["groups"]:
            members = [row["id"] for row in listing["rows"][start : start + group["count"]]]
            assert page.ids(where=group["condition"]) == members, group
            start += group["count"]
        assert start == COUNT
        assert len(listing["groups"]) > 1
        for condition, count in page.get("offers", name=name)["conditions"]:
            assert len(page.ids(where=condition)) == count > 0, condition


def test_text_sorts_as_people_count_and_gives_an_axis(page):
    order = ['a "b"', "it's", "run 1", "Run 2", "run 10"]
    assert page.ids(sort='"order"') == sorted(range(COUNT), key=lambda at: order.index(page.columns["order"][at]))
    plot = page.get("plot", x="order", y="loss", where="episode < 20", colour="order")
    known = [at for at in range(20) if at % 9]
    assert (plot["ids"], plot["y"]["values"]) == (known, [page.columns["loss"][at] for at in known])
    assert [plot["x"]["ticks"][int(at)] for at in plot["x"]["values"]] == [page.columns["order"][at] for at in known]
    legend = page.get("episodes", colour="order")["legend"]["classes"]
    assert {each["label"]: each["count"] for each in legend} == Counter(page.columns["order"])
    assert [legend[at]["label"] for at in plot["colours"]] == [page.columns["order"][at] for at in known]


def test_a_stretch_of_the_list_has_the_columns_that_are_asked_for_or_named(page):
    listing = page.get("episodes", sort="seed desc", start=30, size=5, columns=json.dumps(["rate", "gone"]))
    expected = sorted(range(COUNT), key=lambda at: -page.columns["seed"][at])[30:35]
    assert [(row["id"], row["values"]["seed"]) for row in listing["rows"]] == [
        (at, page.columns["seed"][at]) for at in expected
    ]
    assert ([each["name"] for each in listing["columns"]], listing["total"]) == (["rate", "seed"], COUNT)
    assert page.get("episodes", start=999, size=5)["start"] == 35
    assert page.ids(where="episode % 10 = 0", around=15, size=3) == [10, 15, 20]
    assert "The nearest is loss" in page.get("episodes", colour="los")["remarks"][0]
    assert CLIENT.get(f"{page.url}/episodes", params={"where": "los > 1"}).status_code == 422
    near = page.status(3, where="los > 1")["selection"]
    assert (near["rank"], near["count"], "The nearest is loss" in near["problem"]) == (3, COUNT, True)


def test_shorthands_and_an_expression_must_all_hold(v2):
    listing = Page(v2).get("episodes", length="10-", task="cube", where="steps = 9 or steps = 25", sort="-length")
    assert [row["id"] for row in listing["rows"]] == [4]
    assert listing["question"] == {
        "where": "mentions(task, 'cube') and steps >= 10 and (steps = 9 or steps = 25)",
        "sort": "steps desc",
        "group": "",
    }
