"""What an expression may do, and what a mistake in one is told."""

import duckdb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from episode_browser import DatasetError, find_episodes, open_dataset
from episode_browser.analysis.checks import Depth
from episode_browser.curation.dataset import ReviewedDataset
from episode_browser.curation.query import engine, quoted_name, quoted_value
from episode_browser.curation.query.quoting import KEYWORDS
from episode_browser.curation.selection import Selection
from episode_browser.curation.table import ask, table_of


@pytest.fixture(scope="module")
def numbers(originals):
    """Returns the numbers of the episodes, of 20, 14, 31, 9 and 25 steps, that a question picks."""
    reviewed = ReviewedDataset(open_dataset(originals / "v3"))
    list(reviewed.scanner.scan_all(Depth.ROWS))
    return lambda where="", **more: ask(reviewed, table_of(reviewed), Selection(where, **more), 60).ids.tolist()


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("STEPS between 14 and 20 -- a comment", [0, 1]),
        ("steps > 30 or episode = 3 and steps < 10", [2, 3]),
        ("(steps > 30 or episode = 3) and steps < 10", [3]),
        ("steps > avg(steps) over (partition by task order by 1 = 1)", [1, 2]),
        ("rank() over (order by steps desc) <= 2", [2, 4]),
        ("mentions(task, 'SCHLIESSE') and verdict != 'drop'", [1, 3]),
        ("len(tags) = 0 and tags[1] is null and seconds < 0.5", [1, 3]),
        ("outcome = 'failure' or not outcome = 'failure'", []),
        ("true", [0, 1, 2, 3, 4]),
        ("task = 'x''; drop table t; --'", []),
    ],
)
def test_conditions(numbers, where, expected):
    assert numbers(where) == expected


@pytest.mark.parametrize(
    ("where", "said"),
    [
        ("stepz > 3", "no column 'stepz'. The nearest is steps."),
        ("action[griper] > 3", 'The nearest is "action[gripper]".'),
        ("elbow > 3", 'The nearest is "action[elbow]".'),
        ("verdict != 'dropped'", "verdict is never 'dropped'. The nearest is 'drop'."),
        ("'jmup' in findings", "The nearest is 'jump'."),
        ("severity >= 'warning'", "Write severity in ('none', 'note', 'warning', 'error')."),
        ("ab(steps) > 3", "The nearest is abs()."),
        ("tags = 'slow'", "write 'word' in tags"),
        ("steps", "steps is not true or false"),
        ("steps > 3 and episode", "episode is not true or false"),
        ("steps > avg(steps)", "avg(steps) over ()"),
        ("max(steps) > 3", "avg(steps) over ()"),
        ("steps > 0,5", "not one condition"),
        ("steps > 3 episode", "'episode' follows a complete condition"),
        ("steps >", "syntax error"),
        ("task > 3", "Compare numbers with numbers"),
        ("action[0] > lag(action[0]) over ()", "partition by episode"),
        ("steps > 3" + " " * 4000, "longer than 4,000 characters"),
        ("1+" * 600 + "1 > 0", "nested too deeply"),
        ("task = '\0'", "not text"),
    ],
    ids=lambda text: repr(text[:30]),
)
def test_a_mistake_is_explained(numbers, where, said):
    with pytest.raises(DatasetError) as raised:
        numbers(where)
    assert said in str(raised.value)


@pytest.mark.parametrize("part", ["where", "sort"])
@pytest.mark.parametrize(
    "text",
    [
        "(select count(*) from read_csv('{file}')) > 0",
        "steps > 0 from '{file}'",
        "steps > 0; copy (select 1) to '{file}'",
        "steps > 0; set threads = 8",
        "steps > 0 union select true",
        "exists (from duckdb_settings())",
        "current_setting('home_directory') = task",
        "system.main.current_setting('home_directory') = task",
        "('home_directory').current_setting() = task",
        "pg_get_viewdef(episode) is null",
        "random() < steps",
        "columns(*) is null",
        "steps > $1",
        "unnest([steps]) > 0",
    ],
)
def test_an_expression_reaches_only_its_table(numbers, tmp_path, text, part):
    (file := tmp_path / "mine.csv").write_text("a\n1\n")
    with pytest.raises(DatasetError, match=r"^The expression"):
        numbers(**{part: text.format(file=file)})
    assert file.read_text() == "a\n1\n"


@pytest.mark.parametrize("sql", ["from read_csv('{file}')", "set enable_external_access = true", "set threads = 8"])
def test_the_engine_itself_reads_no_file_and_changes_no_setting(tmp_path, sql):
    (file := tmp_path / "mine.csv").write_text("a\n1\n")
    with pytest.raises(engine.EngineError, match=r"disabled by configuration|locked"):
        engine.run(sql.format(file=file))


def test_a_costly_expression_is_stopped_and_the_next_is_answered(numbers, monkeypatch):
    with pytest.raises(DatasetError, match="needs over 1,000 MB"):
        numbers("len(repeat(task, 100000000)) > 0")
    slow = "levenshtein(repeat(task, 20000), repeat('ba', 200000)) > 0"
    assert numbers(slow.replace("0000", "")) == [0, 1, 2, 3, 4]
    with monkeypatch.context() as patch:
        patch.setattr(engine, "MOST_SECONDS", 2.0)
        with pytest.raises(DatasetError, match="stopped after 2 s"):
            numbers(slow)
    with pytest.raises(DatasetError, match="stopped after 2 s"):  # It is not run again.
        numbers(slow)
    assert numbers("steps < 10") == [3]


def test_orders(numbers):
    assert numbers(sort="task desc, steps") == [3, 1, 0, 4, 2]
    assert numbers(sort="abs(steps - 21)") == [0, 4, 1, 2, 3]
    assert numbers(sort="nullif(steps, 31) desc") == [4, 0, 1, 3, 2]
    assert numbers(sort="steps desc", group="TASK") == [2, 4, 0, 1, 3]
    for wrong in {"sort": "1"}, {"sort": "steps limit 1"}, {"group": "tsak"}, {"when": "steps > 3"}:
        with pytest.raises(DatasetError):
            numbers(**wrong)


def test_the_keywords_are_those_of_duckdb():
    reserved = "select keyword_name from duckdb_keywords() where keyword_category in ('reserved', 'type_function')"
    with duckdb.connect() as database:
        assert {word for (word,) in database.sql(reserved).fetchall()} <= KEYWORDS


@given(st.text(st.sampled_from("ab \"'\\.;-[]ß\n"), min_size=1, max_size=8) | st.sampled_from(sorted(KEYWORDS)))
def test_quoted_names_and_values_stay_what_they_are(text):
    answer = engine.run(f"select {quoted_value(text)} as {quoted_name(text)}")
    assert answer.to_pylist() == [{text: text}]


def test_dimensions_that_differ_only_in_letter_case_stay_apart():
    dataset = open_dataset({"x": np.arange(6.0), "X": -np.arange(6.0), "action": np.zeros((6, 2))})
    (row,) = find_episodes(dataset, when="x > 1 and X > -4")
    assert (row["first"], row["last"]) == (2, 3)
