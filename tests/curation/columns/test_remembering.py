"""Files of columns are remembered, replace each other, and follow their recordings."""

import sqlite3
from contextlib import closing

import pytest

from episode_browser import DatasetError
from episode_browser.curation.columns import following, own_columns_of

from ...support import lerobot as make
from ...support.columns import opened, own_of, values
from ...support.editing import Take, write_takes

pytestmark = pytest.mark.usefixtures("data")
LOSS = b"episode,loss\n0,10\n1,11\n2,12\n3,13\n"
TAKES = [Take(motion) for motion in range(4)]


def test_another_process_sees_additions_and_removals(v2):
    one, other = own_of(v2), own_of(v2)
    empty = other.current()
    one.add("C:\\runs\\loss.csv", LOSS)
    assert values(other) == {"loss": [10, 11, 12, 13, None]}
    assert other.current().origins == {"loss": "loss.csv"}
    assert other.current().version == one.current().version != empty.version
    other.remove("loss.csv")
    assert values(one) == {}
    with pytest.raises(DatasetError, match="no such file"):
        one.remove("loss.csv")


def test_a_scan_matches_only_the_episodes_that_it_reads_and_changes_nothing(v2, monkeypatch):
    own = own_columns_of(reviewed := opened(v2))
    own.add("loss.csv", LOSS)
    before, matched, match = own.current(), [], following.match
    monkeypatch.setattr(following, "match", lambda seen, now: matched.append(seen.episode) or match(seen, now))
    reviewed.scanner.scan_one(2)
    own.remember_recordings()
    assert own.current() is before
    assert matched == [2]


def test_a_later_column_replaces_an_earlier_one_until_it_is_removed(v2):
    own = own_of(v2)
    own.add("old.csv", LOSS)
    assert own.add("new.csv", b"episode,LOSS\n1,5").warnings == ["It replaces LOSS of old.csv."]
    assert values(own) == {"LOSS": [None, 5, None, None, None]}
    own.remove("new.csv")
    assert values(own) == {"loss": [10, 11, 12, 13, None]}


def test_a_name_that_is_given_again_replaces_its_file_unless_it_covers_something_else(v2):
    own = own_of(v2)
    own.add("scores.csv", b"episode,loss,by\n0,1,Ann")
    assert "which also had by" in own.add("scores.csv", b"episode,loss\n0,2").warnings[0]
    assert "continues loss of scores.csv" in own.add("scores.csv", b"episode,loss\n4,0.5").warnings[0]
    own.add("scores.csv", b"episode,seed\n0,7")
    assert [file.name for file in own.current().files] == ["scores.csv", "scores (2).csv", "scores (3).csv"]
    assert values(own_of(v2)) == {"loss": [2, None, None, None, 0.5], "seed": [7, None, None, None, None]}


def test_rows_follow_their_recordings_by_what_a_later_scan_has_read(tmp_path):
    root = write_takes(tmp_path / "takes", TAKES)
    own_of(root).add("loss.csv", LOSS)
    own_of(root).add("curve.csv", b"episode,step,error\n3,1,0.5")
    own_of(root, scan=True).remember_recordings()
    write_takes(root, [TAKES[0], TAKES[3], TAKES[2], Take(9)])
    unscanned = own_of(root)
    assert values(unscanned) == {"loss": [None] * 4}
    assert "until all episodes have been scanned" in unscanned.current().files[0].warnings[0]
    own = own_of(root, scan=True)
    assert values(own) == {"loss": [10, 13, 12, None]}
    assert own.current().files[0].lost == 1
    assert str(own.current().step_values(1, 3)["error"]) == "[nan 0.5 nan]"
    assert str(own.current().step_values(3, 3)["error"]) == "[nan nan nan]"
    # A command from the shell's history gives the old numbers again.
    assert "before the dataset changed" in unscanned.add("loss.csv", LOSS).warnings[-1]
    assert values(unscanned) == {"loss": [10, 13, 12, None]}


def test_rows_known_only_by_number_outlive_growth_but_no_deletion(tmp_path):
    takes = [Take(motion, length=30 + motion) for motion in range(5)]
    own_of(write_takes(tmp_path / "takes", takes[:3])).add("loss.csv", LOSS)
    assert values(own_of(write_takes(tmp_path / "takes", takes))) == {"loss": [10, 11, 12, None, None]}
    assert values(own_of(write_takes(tmp_path / "takes", takes[1:]), scan=True)) == {"loss": [None] * 4}


def test_recordings_with_the_same_signals_are_told_apart_by_their_pictures(tmp_path):
    takes = [Take(None, scene) for scene in range(4)]
    own_of(write_takes(tmp_path / "takes", takes, quality=20), scan=True).add("loss.csv", LOSS)
    assert values(own_of(write_takes(tmp_path / "takes", takes[1:], quality=24), scan=True)) == {"loss": [11, 12, 13]}


def test_pictures_that_are_read_after_an_edit_are_not_remembered_as_the_earlier_recordings(tmp_path):
    takes = [Take(None, scene) for scene in range(4)]
    root = write_takes(tmp_path / "takes", takes)
    own_of(root).add("loss.csv", LOSS)
    late = own_of(root, scan=True)
    write_takes(root, takes[::-1])
    late.remember_recordings()
    assert values(own_of(root, scan=True)) == {"loss": [None] * 4}


def test_a_file_that_is_added_to_one_split_serves_the_others(v2):
    make.edit_info(v2, splits={"train": "0:2", "test": "2:5"})
    assert own_of(v2, split="test").add("loss.csv", LOSS).unmatched == 2
    assert values(own_of(v2)) == {"loss": [10, 11, 12, 13, None]}
    assert own_of(v2, split="train").current().files[0].lost == 0


def test_a_data_folder_that_cannot_be_written_only_forgets(v2, data):
    (data / "columns.sqlite").mkdir(parents=True)  # Permissions would not stop root.
    own = own_of(v2)
    (warning,) = own.add("loss.csv", LOSS).warnings
    assert "will not be remembered" in warning
    assert str(data) not in warning
    assert (values(own)["loss"][0], values(own_of(v2))) == (10, {})


def test_a_newer_store_is_reported_and_left_alone(v2, data):
    own_of(v2).add("loss.csv", LOSS)
    with closing(sqlite3.connect(data / "columns.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    before, own = (data / "columns.sqlite").read_bytes(), own_of(v2)
    assert "from a newer episode-browser" in own.current().problem
    with pytest.raises(DatasetError, match="Upgrade"):
        own.add("more.csv", LOSS)
    assert (data / "columns.sqlite").read_bytes() == before
