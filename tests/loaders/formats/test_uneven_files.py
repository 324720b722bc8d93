"""Plain files and episodes that differ from each other: none of them may stand for the rest."""

import h5py
import numpy as np
import pandas as pd
import pytest

import loaders.formats
from episode_browser import check_dataset, open_dataset
from episode_browser.curation.reviews.catalogue import Fingerprint
from episode_browser.curation.reviews.matching import match
from loaders.model.signals import Role

from ...support import hdf5
from ...support.lerobot import png
from ...support.overview import Page, data  # noqa: F401 (fixture)
from ...support.plain import save
from ...support.sources import CountingFolder


def wave(steps, width=2):
    return np.arange(steps * width).reshape(steps, width) % 7 / 4


def write_csv(path, **columns):
    steps = len(next(iter(columns.values())))
    path.parent.mkdir(exist_ok=True)
    pd.DataFrame({"action": wave(steps, 1)[:, 0]} | columns).to_csv(path, index=False)


def lengths(dataset):
    return [len(episode) for episode in dataset]


AGAIN, ONWARD = ([0, 1, 2], [0, 1, 2, 0, 1, 2]), ([0, 1, 2], [3, 4, 5, 0, 1, 2])


@pytest.mark.parametrize(
    ("column", "values", "expected"),
    [
        ("step", AGAIN, [3, 3, 3]),
        ("step", ONWARD, [6, 3]),
        ("time", AGAIN, [3, 3, 3]),
        ("time", ONWARD, [6, 3]),
        ("time", ([0, 1, 2], [900, 901, 902, 903, 904, 905]), [3, 3, 3]),
        ("done", ([0, 0, 1], [0, 0, 1, 0, 0, 1]), [3, 3, 3]),
        ("is_first", ([1, 0, 0], [1, 0, 0, 1, 0, 0]), [3, 3, 3]),
    ],
)
@pytest.mark.parametrize("name", ["day", "part"])
def test_an_episode_goes_on_only_where_the_data_says_so(tmp_path, name, column, values, expected):
    write_csv(tmp_path / f"{name}_1.csv", episode=[0] * 3, **{column: values[0]})
    write_csv(tmp_path / f"{name}_2.csv", episode=[0] * 3 + [1] * 3, **{column: values[1]})
    dataset = open_dataset(tmp_path)
    assert (lengths(dataset), dataset.warnings) == (expected, [])


def test_with_only_numbers_it_goes_on_if_they_do_not_begin_again(tmp_path):
    for folder, days in ("again", ([0, 0], [0, 0, 1, 1])), ("onward", ([0, 0, 1, 1], [1, 1, 2, 2])):
        for at, episodes in enumerate(days):
            write_csv(tmp_path / folder / f"day_{at}.csv", episode=episodes)
    again = open_dataset(tmp_path / "again")
    assert (lengths(again), lengths(open_dataset(tmp_path / "onward"))) == ([2, 2, 2], [2, 4, 2])
    assert "day_1.csv: the first episode has the number of the last" in again.warnings[0]


@pytest.mark.usefixtures("data")
def test_a_review_of_an_unread_episode_stays_off_another_cut_of_the_same_files(tmp_path):
    write_csv(tmp_path / "set/day_1.csv", episode=[0] * 3, step=[0, 1, 2])
    write_csv(tmp_path / "set/day_2.csv", episode=[0] * 3 + [1] * 3, step=[0, 1, 2] * 2)
    now = Page(tmp_path / "set").dataset_scan.review_store.catalogue
    assert match(Fingerprint(1, now.revision, now.listing), now).episode == 1
    assert match(Fingerprint(1, now.revision, "2-0123456789ab"), now).status == "unconfirmed"


def test_a_column_that_only_a_part_of_the_episode_has_is_named(tmp_path):
    write_csv(tmp_path / "day_1.csv", episode=[0, 0, 1, 1], step=[0, 1, 0, 1], force=[0.5] * 4)
    write_csv(tmp_path / "day_2.csv", episode=[1, 1], step=[2, 3], heat=[0.5] * 2)
    episode = open_dataset(tmp_path)[1]
    assert (len(episode), sorted(episode.extras)) == (4, ["force", "heat"])
    assert "not all of them have force" in episode.warnings[0]


@pytest.mark.parametrize("column", ["episode", "step"])
def test_a_file_of_two_episodes_among_files_of_one_is_an_error(tmp_path, column):
    for at in range(9):
        twice = {"episode": [0] * 3 + [1] * 3, "step": [0, 1, 2] * 2}[column]
        write_csv(tmp_path / f"day_{at}.csv", **{column: twice if at == 6 else twice[:3]})
    kinds = [[warning.kind for warning in episode.read_warnings] for episode in open_dataset(tmp_path)]
    assert kinds == [[]] * 6 + [["length-mismatch"]] + [[]] * 2


def test_reading_one_group_of_an_npz_does_not_read_the_others(tmp_path, monkeypatch):
    reads = []
    for count in 3, 30:
        groups = {f"episode_{at}/{name}": wave(5) + at for at in range(count) for name in ("action", "state")}
        source = CountingFolder(save(tmp_path / str(count) / "all", "npz", groups).parent)
        dataset, opened = loaders.formats.open_dataset(source), []
        monkeypatch.setattr(source, "_open", lambda *given, own=source._open, to=opened: (to.append(1), own(*given))[1])
        assert dataset[2].signals["state"].values.tolist() == (wave(5) + 2).tolist()
        reads.append(len(opened))
    assert reads[0] == reads[1]


def test_a_pickled_array_is_a_field_that_is_not_read_and_no_error(tmp_path):
    np.savez(tmp_path / "a.npz", action=wave(30), infos=np.array([{}] * 30), settings=np.array({}))
    dataset = open_dataset(tmp_path)
    assert (
        list(dataset[0].extras)
        == [each.name for each in dataset.schema if each.kind == "extra"]
        == ["infos", "settings"]
    )
    assert {each.severity for each in check_dataset(dataset) if "pickled" in each.message} == {"note"}


def test_the_index_finger_is_no_counter(tmp_path):
    write_csv(tmp_path / "a.csv", thumb=[1, 2], index=[3, 4], left_index=[0.5, 1], frame_index=[0.0, 1], row_id=[0, 1])
    dataset = open_dataset(tmp_path)
    counters = [name for name, signal in dataset[0].signals.items() if signal.role is Role.COUNTER]
    assert counters == [each.name for each in dataset.schema if each.role is Role.COUNTER] == ["frame_index", "row_id"]
    assert dataset[0].digest == 2095787962657930654  # as release 0.2.0 gave it
    assert open_dataset({"action": wave(3), "index": np.arange(3)})[0].signals["index"].role is Role.COUNTER


@pytest.mark.parametrize("steps", [(1, 30), (30, 1)])
@pytest.mark.parametrize("is_one_file", [True, False])
def test_one_short_episode_decides_neither_clock_nor_rate(tmp_path, steps, is_one_file):
    times = [np.arange(count) / 10 for count in steps]
    if is_one_file:
        write_csv(tmp_path / "a.csv", episode=np.repeat([0, 1], steps), time=np.concatenate(times))
    for at, own in enumerate([] if is_one_file else times):
        write_csv(tmp_path / f"ep_{at}.csv", time=own)
    dataset = open_dataset(tmp_path)
    assert (dataset.fps, [(each.clock.name, each.fps) for each in dataset]) == (10, [("time", 10)] * 2)


def test_a_missing_first_stamp_does_not_change_the_unit():
    stamps = 1.7e12 + 50.0 * np.arange(12)
    dataset = open_dataset([{"action": wave(12), "stamp": each} for each in (stamps, np.r_[np.nan, stamps[1:]])])
    assert [each.signals["stamp"].seconds for each in dataset] == [1e-3, 1e-3]


@pytest.mark.parametrize("stated", [{}, {"fps": 10}])
def test_an_episode_has_the_rate_of_its_own_clock(stated):
    episodes = [{"action": wave(40), "time": np.arange(40) / rate} for rate in (10, 10.3, 30, 200)]
    dataset = open_dataset([episodes[0] | stated, *episodes[1:]])
    assert ([each.fps for each in dataset], dataset[3].times[2]) == ([10, 10, 30, 200], 0.01)
    if not stated:
        assert {2, 3} <= {each.episode for each in check_dataset(dataset) if each.check == "rate"}


def test_each_file_has_its_own_rate_and_task(tmp_path):
    for at, attributes in enumerate([{"fps": 10, "task": "Pour"}, {"fps": 30, "task": "Stir"}, {}]):
        with h5py.File(tmp_path / f"day_{at}.h5", "w") as file:
            file.update({f"episode_{number}/cmd": wave(5) for number in range(2)})
            file.attrs.update(attributes)
    episodes = list(open_dataset(tmp_path))[::2]
    assert [(each.fps, each.task, len(each.warnings)) for each in episodes] == [
        (10, "Pour", 0),
        (30, "Stir", 0),
        (10, None, 1),
    ]
    assert {each.digest for each in episodes} == {5813577468891826740}  # as release 0.2.0 gave it


@pytest.mark.parametrize("layout", [{"roles": {"elapsed_ms": "time"}}, {"clock": "elapsed_ms"}])
@pytest.mark.parametrize("name", ["a.csv", "a.hdf5"])
def test_a_named_clock_has_its_unit_and_gives_the_rate(tmp_path, name, layout):
    if name == "a.csv":
        write_csv(tmp_path / name, elapsed_ms=50 * np.arange(21), t=np.arange(21) / 2)
    else:
        hdf5.write_d4rl(tmp_path / name, elapsed_ms=50 * np.arange(21))
    dataset = open_dataset(tmp_path / name, layout=layout)
    assert (dataset.fps, dataset[0].fps, dataset[0].clock.stamps[3]) == (20, 20, pytest.approx(0.15))


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("1,2,3\n0.5,0.6,0.7\n0.1,0.2,0.3\n", {"1": 0.5, "2": 0.6, "3": 0.7}),
        ("1;2;3\n0,5;0,6;0,7\n0,1;0,2;0,3\n", {"1": 0.5, "2": 0.6, "3": 0.7}),
        ("1,2,3\n512,600,700\n513,602,709\n", {"1": 512, "2": 600, "3": 700}),
        ("11,12\n0.5,0.6\n0.1,0.2\n", {"11": 0.5, "12": 0.6}),
        ("grip,10,20\n0.5,0.6,0.7\n0.1,0.2,0.3\n", {"grip": 0.5, "10": 0.6, "20": 0.7}),
        ("1,2,3\n2,7,9\n3,5,4\n", {"column": 1}),
        ("0,0,0\n0.5,0.6,0.7\n0.1,0.2,0.3\n", {"column": 0}),
    ],
)
def test_columns_that_are_named_by_numbers(tmp_path, text, first):
    (tmp_path / "a.csv").write_text(text)
    episode = open_dataset(tmp_path / "a.csv")[0]
    assert {name: signal.rows[0, 0] for name, signal in episode.signals.items()} == first
    assert any("is taken for the header" in each for each in episode.warnings) == all(map(str.isdecimal, first))


@pytest.mark.parametrize(
    ("start", "first_values"),
    [
        ("0.5,0.6,\n", [0.5]),
        ("0.5,0.6\n", [0.5]),
        ("0.5,,\n0.7,nan,\n", [0.5, 0.7]),
        ("0.5,0.6,\n0,1,2\n", [0.5, 0]),
        ("Run 3\n0.5,0.6,\n", [0.5]),
        ("Run 3\nfps,30.5\n", []),
        ("2024\na,b,c\n", []),
    ],
)
def test_a_step_whose_last_cells_are_empty_is_no_title(tmp_path, start, first_values):
    (tmp_path / "a.csv").write_text(start + "1.5,0.2,0.3\n" * 6)
    signal = next(iter(open_dataset(tmp_path / "a.csv")[0].signals.values()))
    assert signal.rows[:, 0].tolist() == first_values + [1.5] * 6


@pytest.mark.parametrize("rule", ["", "-,-,-\n", "----,:--:,\n", "===,===,===\n"])
@pytest.mark.parametrize("header", ["lift,pan,n\n", "lift,pan,\n", "Run 3,,\n# lift,pan,\n"])
def test_a_header_may_be_underlined_and_lack_its_last_name(tmp_path, header, rule):
    (tmp_path / "a.csv").write_text(f"{header}{rule}0.5,1.5,0\n-,-,-\n2.5,3.5,2\n4.5,5.5,3\n")
    signals = open_dataset(tmp_path / "a.csv")[0].signals
    np.testing.assert_equal(
        [signals["lift"].values, signals["pan"].values], [[0.5, np.nan, 2.5, 4.5], [1.5, np.nan, 3.5, 5.5]]
    )


@pytest.mark.parametrize(
    ("text", "names", "is_doubted"),
    [
        ("lift,\n0.5,0\n0.7,1\n", ["lift", "column 2"], False),
        ("Run 3,\n0.5,0.1\n0.7,0.2\n", ["column"], False),
        ("lift,pan\n0,0.5,0.1\n1,0.7,0.2\n", ["column"], True),
        ("time,joints,,\n0.1,0.5,0.1,0.3\n0.2,0.7,0.2,0.4\n", ["column"], True),
    ],
)
def test_names_that_do_not_fit_the_columns_are_not_dropped_silently(tmp_path, text, names, is_doubted):
    (tmp_path / "a.csv").write_text(text)
    episode = open_dataset(tmp_path / "a.csv")[0]
    assert (list(episode.signals), len(episode)) == (names, 2)
    assert any("line 1 has 2 names" in each for each in episode.warnings) == is_doubted


def test_the_order_of_a_files_columns_changes_nothing(tmp_path):
    columns = {"q_0": [0.5, 1], "q_1": [2.5, 3], "grip": [4.5, 5], "action": [6.5, 7]}
    pd.DataFrame(columns).to_csv(tmp_path / "ep_0.csv", index=False)
    pd.DataFrame(dict(reversed(columns.items()))).to_csv(tmp_path / "ep_1.csv", index=False)
    for episode in open_dataset(tmp_path):
        assert np.hstack([signal.rows[0] for signal in episode.signals.values()]).tolist() == [0.5, 2.5, 4.5, 6.5]


@pytest.mark.parametrize("kind", ["h5", "npz", "zarr3"])
def test_what_lies_beside_the_episodes_is_named(tmp_path, kind):
    names = "episode_0/cmd", "episode_1/cmd", "episode_1_again/cmd", "calibration"
    dataset = open_dataset(save(tmp_path / "all", kind, dict.fromkeys(names, wave(5))))
    assert {each.name for each in dataset.schema if each.kind == "metadata"} == {"episode_1_again", "calibration"}
    assert dataset.warnings[0].endswith("left out: episode_1_again.")


def test_arrays_of_another_length_are_named(tmp_path):
    flat = open_dataset({"action": wave(12), "episode": np.repeat([0, 1], 6), "force": wave(50), "seed": np.arange(2)})
    assert [each.name for each in flat.schema if each.kind == "metadata"] == ["force", "seed"]
    short = open_dataset([{"action": wave(20), "state": wave(rows)} for rows in (20, 9)])[1]
    assert [(each.kind, "state has 9 rows" in each.text) for each in short.read_warnings] == [("length-mismatch", True)]
    hdf5.write_d4rl(tmp_path / "a.hdf5", force=wave(50))
    assert [each.name for each in open_dataset(tmp_path).schema if each.kind == "metadata"] == ["force"]


def test_a_key_that_some_steps_lack_is_an_extra():
    episode = open_dataset({"action": wave(2), "info": [{"force": 1}, {"force": 2, "slip": 3}]})[0]
    assert list(episode.extras["info/slip"]) == [None, 3]


@pytest.mark.parametrize(("joints", "is_swapped"), [("joint_action/vector", True), ("action", False)])
def test_robotwins_jpegs_have_red_and_blue_swapped_back(tmp_path, joints, is_swapped):
    blue = png(np.full((32, 32, 3), (20, 20, 220), np.uint8), "JPEG")
    arrays = {joints: np.sin(np.arange(8.0)).reshape(4, 2), "observation/head_camera/rgb": np.array([blue] * 4)}
    dataset = open_dataset(save(tmp_path / "episode0", "h5", arrays))
    camera = dataset[0].cameras["observation/head_camera/rgb"]
    assert camera[1][9, 9].argmax() == np.argmax(camera.picture(1).getpixel((9, 9))) == (0 if is_swapped else 2)
    assert any("swapped back" in note for note in dataset.notes) == is_swapped
    # Stored reviews know the recording by the picture that release 0.2.0 showed.
    assert np.argmax(camera.fingerprint_picture(1).getpixel((9, 9))) == 2
