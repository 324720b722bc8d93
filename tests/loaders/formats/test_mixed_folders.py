"""Folders that hold recordings of several kinds, or a single file, and which of their files belong together."""

import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from episode_browser import DatasetError, open_dataset
from episode_browser.links import Address
from episode_browser.opening import open_under
from loaders.errors import SeveralDatasetsError
from loaders.sources import Policy

from ...support import hdf5
from ...support.logs import in_json, write_mcap
from ...support.overview import Page, data  # noqa: F401 (fixture)
from ...support.plain import save
from ...support.remote import restart


def take(path, kind="npz", steps=5, name="action"):
    values = np.sin(np.arange(steps * 2.0)).reshape(steps, 2)
    path.parent.mkdir(parents=True, exist_ok=True)
    if kind == "csv":
        np.savetxt(path.with_suffix(".csv"), values, delimiter=",", header=f"{name}_0,{name}_1", comments="")
    elif kind == "parquet":
        pq.write_table(pa.table({name: values.tolist()}), path.with_suffix(".parquet"))
    elif kind == "mcap":
        write_mcap(path.with_suffix(".mcap"), [in_json(at / 10, "/cmd", {"x": at}) for at in range(steps)])
    else:
        save(path, kind, {name: values})


def lengths(dataset):
    return [len(episode) for episode in dataset]


def reopened(dataset):
    return open_under(Policy(), Address.of(dataset))


def opened(locations):
    return {name: lengths(reopened(open_dataset(place))) for name, place in locations.items()}


def listed(folder):
    with pytest.raises(SeveralDatasetsError) as several:
        open_dataset(folder)
    return several.value.choices


@pytest.mark.parametrize("kind", ["npz", "zarr3", "csv"])
@pytest.mark.parametrize("name", ["demo", "below/demo"])
def test_a_worker_finds_the_same_single_file(tmp_path, name, kind):
    take(tmp_path / name, kind)
    dataset = open_dataset(tmp_path)
    again = reopened(dataset)
    assert (again.metadata_version(), again.identity, lengths(again)) == (
        dataset.metadata_version(),
        dataset.identity,
        [5],
    )


@pytest.mark.parametrize("command", ["check", "insights"])
def test_commands_read_a_folders_only_store_and_name_what_else_it_holds(tmp_path, command):
    take(tmp_path / "demo", "zarr3")
    take(tmp_path / "steps", "csv")
    done = subprocess.run([sys.executable, "-m", "episode_browser", command, tmp_path], capture_output=True, text=True)
    assert (done.returncode, done.stderr.split()[-1]) == (0, str(tmp_path / "steps.csv"))


def test_a_subset_of_plain_hdf5_files_can_be_linked(tmp_path):
    for name in "take_0", "take_1":
        take(tmp_path / name, "h5", name="cmd")
    take(tmp_path / "other", "h5", 7, name="ctrl")
    assert lengths(reopened(open_dataset(tmp_path))) == [5, 5]
    hdf5.write_robomimic(tmp_path / "a.hdf5")
    assert lengths(reopened(open_dataset(tmp_path, subset="other"))) == [7]


def test_the_list_has_every_kind(tmp_path, v2):
    for at in range(2):
        take(tmp_path / f"logs/run_{at}/log", "mcap", 3)
        take(tmp_path / f"tables/day_{at}", "csv", 4)
        take(tmp_path / f"loose_{at}", "npz", 6)
    take(tmp_path / "demo", "zarr2", 7)
    take(tmp_path / "arms/arm", "h5", 8, name="cmd")
    choices = listed(tmp_path)
    assert choices.pop("v2") == str(v2)
    assert opened(choices) == {"*.zarr": [7, 6, 6], "arms": [8], "logs": [3, 3], "tables": [4, 4]}


@pytest.mark.parametrize("kind", ["mcap", "zarr3", "csv"])
@pytest.mark.parametrize("first", ["lerobot", "robomimic"])
def test_one_recording_beside_a_dataset_gives_the_list(request, tmp_path, first, kind):
    request.getfixturevalue("v2") if first == "lerobot" else hdf5.write_robomimic(tmp_path / "lift.hdf5")
    take(tmp_path / "run", kind)
    assert [name.partition(".")[0] for name in listed(tmp_path)] == (
        ["run", "v2"] if first == "lerobot" else ["lift", "run"]
    )


def test_a_file_in_which_nothing_moves_hides_nothing(tmp_path, v2):
    (tmp_path / "losses.csv").write_text("epoch,loss\n1,0.5\n2,0.3\n")
    assert open_dataset(tmp_path).location == str(v2)
    for at in range(2):
        take(tmp_path / f"mine/day_{at}", "csv")
    np.savez(tmp_path / "mine/settings.npz", seed=3)
    assert list(listed(tmp_path / "mine")) == ["*.csv", "settings.npz"]


def test_a_folder_that_links_name_still_opens_and_names_the_rest(tmp_path):
    for at in range(2):
        take(tmp_path / f"run_{at}", "mcap", 3)
        take(tmp_path / f"day_{at}", "csv", 4)
        take(tmp_path / f"old/run_{at}", "mcap", 5)
    take(tmp_path / "demo", "zarr3", 6)
    dataset = reopened(open_dataset(tmp_path))
    assert lengths(dataset) == [3, 3]
    assert opened(dataset.neighbours) == {"*.csv": [4, 4], "demo.zarr": [6], "old": [5, 5]}
    with pytest.raises(DatasetError, match="holds no parquet"):
        open_dataset(tmp_path / "*.parquet")


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["ep_0", "ep_1", "ep_2_test"], 3),
        (["valve_test_1", "valve_test_2", "valve_test_again"], 3),
        (["ep_0_train", "ep_1_train", "ep_2_test"], 2),
        (["ep_0", "ep_1", "test_0"], 2),
        (["ep_0", "ep_1", "ep_2_val"], 2),
    ],
)
def test_alike_files_belong_together_unless_they_are_a_split(tmp_path, names, count):
    for name in names:
        take(tmp_path / name)
    dataset = open_dataset(tmp_path)
    assert (len(dataset), len(dataset.subsets)) == (count, 0 if count == 3 else 2)


@pytest.mark.usefixtures("data")
def test_joined_files_keep_their_numbers_links_and_reviews(tmp_path):
    for name, steps in ("ep_2", 20), ("ep_5", 21), ("ep_2_test", 22):
        take(tmp_path / "set" / name, steps=steps)
    Page(tmp_path / "set", subset="ep_#.npz").review(5, verdict="keep")
    Page(tmp_path / "set", subset="ep_#_test.npz").review(0, verdict="drop")
    restart()
    (page := Page(tmp_path / "set")).scan()
    assert {episode.id: len(episode) for episode in open_dataset(tmp_path / "set")} == {2: 20, 5: 21, 6: 22}
    assert page.exported("verdict") == {5: "keep", 6: "drop"}
    page.review(6, verdict="keep")
    assert page.exported("verdict") == {5: "keep", 6: "keep"}


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(("other", "kind"), [("held_out", "subset"), ("test", "split")])
def test_numbered_tables_and_their_reviews_stay_when_a_named_one_arrives(tmp_path, other, kind):
    for number in range(2):
        take(tmp_path / "set" / f"part_{number}", "parquet", steps=20 + number)
    Page(tmp_path / "set").review(1, verdict="drop")
    take(tmp_path / "set" / other, "parquet", steps=30)
    restart()
    dataset = open_dataset(tmp_path / "set")
    assert lengths(dataset) == lengths(reopened(dataset)) == [20, 21]
    assert set(getattr(dataset, f"{kind}s")) == {"(unnamed)", other}
    assert lengths(open_dataset(tmp_path / "set", **{kind: other})) == [30]
    assert Page(tmp_path / "set").exported("verdict") == {1: "drop"}
