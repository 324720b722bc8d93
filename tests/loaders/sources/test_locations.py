"""Locations as people type them."""

import pickle

import pytest

from episode_browser import DatasetError, open_dataset

from ...support import lerobot as make
from ...support.checks import assert_is_itself

AWKWARD = "my data [v2] 100% #1 ü$x {a}?"


@pytest.fixture
def root(v2, monkeypatch):
    monkeypatch.chdir(v2.parent)
    monkeypatch.setenv("HOME", str(v2.parent))
    return v2.rename(v2.with_name(AWKWARD))


@pytest.mark.parametrize(
    "spell",
    [
        lambda root: root,
        lambda root: f"{root}/",
        lambda root: f'  "{root}"\n',
        lambda root: f"'~/{root.name}/'",
        lambda root: f"$HOME/{root.name}",
        lambda root: f"./{root.name}",
        lambda root: root.as_uri(),
        lambda root: str(root).replace(" ", "\\ "),
        lambda root: root / "meta",
        lambda root: root / "meta/info.json",
        lambda root: make.v2_video(root, 4),
        lambda root: root.parent,
    ],
)
def test_each_spelling_finds_the_dataset(root, spell):
    dataset = open_dataset(spell(root))
    assert dataset.location == str(root)
    assert_is_itself(dataset[3], 3)


def test_a_hub_cache_snapshot(v3, tmp_path):
    repository = tmp_path / "hub/datasets--org--name"
    snapshot = repository / "snapshots" / ("a" * 40)
    (repository / "blobs").mkdir(parents=True)
    for number, path in enumerate(path for path in sorted(v3.rglob("*")) if path.is_file()):
        link = snapshot / path.relative_to(v3)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path.rename(repository / "blobs" / str(number)))
    for typed in snapshot, snapshot / "meta/info.json", repository, repository.parent:
        assert_is_itself(open_dataset(typed)[4], 4)


def test_a_folder_of_datasets_offers_them(originals):
    with pytest.raises(DatasetError, match=r"holds 2 datasets.*v2, v3") as raised:
        open_dataset(originals)
    assert raised.value.choices == {"v2": str(originals / "v2"), "v3": str(originals / "v3")}


def test_a_typo_gets_a_suggestion(v2):
    v2.rename(v2.with_name("pick-cubes"))
    with pytest.raises(DatasetError, match=r"no such folder.*Did you mean .*pick-cubes\?"):
        open_dataset(v2.with_name("pick-cube") / "meta")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "no location"),
        ("a\0b", "no such folder"),
        ("x" * 5000, "no such folder"),
        ("ftp://127.0.0.1/data", "ftp:// locations cannot be opened"),
        ("empty", "the folder is empty"),
        ("other", r"no dataset in a known format.*notes\.txt.*LeRobot"),
        ("other/notes.txt", "not part of a dataset"),
    ],
    ids=lambda value: ascii(value[:15]),
)
def test_what_is_not_a_dataset(tmp_path, monkeypatch, typed, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "other").mkdir()
    (tmp_path / "other/notes.txt").write_text("hello")
    with pytest.raises(DatasetError, match=message):
        open_dataset(typed)


def test_errors_survive_a_worker_process(originals, v2):
    """Process pools and data loaders pickle what a worker raises."""
    make.v2_rows(v2, 1).unlink()
    attempts = [
        lambda: open_dataset(originals),
        lambda: open_dataset(v2, split="x"),
        lambda: open_dataset(v2).episode(77),
        lambda: open_dataset(v2)[1],
    ]
    for attempt in attempts:
        with pytest.raises(DatasetError) as raised:
            attempt()
        assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)
