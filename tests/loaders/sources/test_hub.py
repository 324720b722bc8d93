import logging
import shutil

import pytest

from episode_browser import DatasetError, open_dataset
from loaders.formats import open_dataset as open_under
from loaders.sources import Policy

from ...support import atari, rlds
from ...support import lerobot as make
from ...support.checks import assert_is_itself
from ...support.hub import TOKEN
from ...support.remote import restart
from ...support.web import Reply, json_reply


def test_the_stand_in_satisfies_the_real_client(hub, v3, tmp_path):
    from huggingface_hub import HfApi, HfFileSystem, errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

    commit, api = hub.push("org/name", v3), HfApi(hub.url, token=False)
    hub.push("org/gated", v3, access="gated")
    hub.page_size = 2
    files = sorted(path.relative_to(v3).as_posix() for path in v3.rglob("*") if path.is_file())
    assert api.dataset_info("org/name", revision="main", expand=["sha"]).sha == commit
    assert sorted(api.list_repo_files("org/name", repo_type="dataset")) == files
    for path in "meta/info.json", "meta/tasks.parquet":
        (listed,) = api.get_paths_info("org/name", [path, "absent"], repo_type="dataset")
        head = get_hf_file_metadata(hf_hub_url("org/name", path, repo_type="dataset"))
        assert (head.commit_hash, head.size) == (commit, (v3 / path).stat().st_size)
        assert head.etag == (listed.lfs.sha256 if listed.lfs else listed.blob_id)
        assert (
            HfFileSystem(endpoint=hub.url).cat_file(f"datasets/org/name/{path}", 3, 9) == (v3 / path).read_bytes()[3:9]
        )
    for name, path, revision, error in [
        ("org/absent", "meta/info.json", "main", errors.RepositoryNotFoundError),
        ("org/gated", "meta/info.json", "main", errors.GatedRepoError),
        ("org/name", "absent", "main", errors.RemoteEntryNotFoundError),
        ("org/name", "meta/info.json", "v9", errors.RevisionNotFoundError),
    ]:
        with pytest.raises(error):
            hf_hub_download(name, path, repo_type="dataset", revision=revision, cache_dir=tmp_path / "hf")


def test_each_spelling_opens_the_same_commit(hub, originals):
    commit = hub.push("org/name", originals / "v3")
    hub.renamed["org/old"], hub.page_size = "org/name", 1
    pages = f"{hub.url}/datasets/org/name"
    for typed in [
        "org/name",
        f" 'org/name@{commit[:7]}' ",
        f"{pages}/tree/main/videos",
        f"{pages}/blob/main/meta/info.json",
        f"{pages}/viewer/default/train",
        "https://huggingface.co/spaces/lerobot/visualize_dataset?path=%2Forg%2Fname%2Fepisode_2",
    ]:
        dataset = open_dataset(typed)
        assert (dataset.location, dataset.revision, len(dataset)) == ("hf://datasets/org/name", commit, 5)
    assert_is_itself(open_dataset("org/old")[3], 3)


def test_a_folder_of_that_name_comes_first(hub, v2, monkeypatch):
    monkeypatch.chdir(v2.parents[1])
    assert open_dataset(f"{v2.parent.name}/v2").location == str(v2)
    assert hub.log == []
    with pytest.raises(DatasetError, match=r"no such dataset.*Did you mean .*v2\?"):
        open_dataset(f"{v2.parent.name}/v22")


def test_a_commit_keeps_its_episodes_after_an_edit(hub, tmp_path):
    first = hub.push("org/name", rlds.write_robot(tmp_path / "one"))
    opened = open_dataset("org/name")
    hub.push("org/name", rlds.write_robot(tmp_path / "two", first=50))
    assert opened[1].task == "task 1"
    restart()
    assert open_dataset("org/name")[1].task == "task 51"
    assert open_dataset("org/name", revision=first)[1].task == "task 1"
    with pytest.raises(DatasetError, match="no revision 'v9'"):
        open_dataset("org/name@v9")
    with pytest.raises(DatasetError, match="names the revision 'main'"):
        open_dataset("org/name@main", revision=first)


def test_the_datasets_in_a_repository_keep_its_commit(hub, originals):
    commit = hub.push("org/name", originals, ref="v1")
    with pytest.raises(DatasetError, match="holds 2 datasets") as raised:
        open_dataset("org/name@v1")
    assert raised.value.choices["v3"] == f"hf://datasets/org/name@{commit}/v3"
    assert_is_itself(open_dataset(raised.value.choices["v3"])[1], 1)


def test_a_large_repository_is_not_listed(hub, v2, tmp_path):
    robot = rlds.write_robot(tmp_path / "robot")
    for number in range(60):
        (robot / f"other-{number}").touch()
        atari.write_shards(tmp_path / f"games/game-{number}", atari.jat_table([2], number), count=1)
    configs = "".join(f"- config_name: game-{n}\n  data_files: game-{n}/train-*\n" for n in range(60))
    (tmp_path / "games/README.md").write_text(f"---\nconfigs:\n{configs}---\n")
    shutil.copytree(tmp_path / "games", tmp_path / "bare", ignore=shutil.ignore_patterns("README.md"))
    for number in range(60):  # folders that differ only in their numbers would be the takes of one dataset
        (tmp_path / f"bare/game-{number}").rename(tmp_path / f"bare/game-{'x' * number}")
    for name in "v2", "robot", "games", "bare":
        hub.push(f"org/{name}", tmp_path / name)
    open_dataset("org/v2")[4].cameras[make.FRONT][0]
    open_dataset("org/robot")[3]
    assert hub.asked("/tree/.*/(data|videos)|robot/tree") == []
    assert open_dataset("hf://datasets/org/games/game-41")[0].signals["reward"].values[0] == 41
    assert open_dataset(f"{hub.url}/datasets/org/games/viewer/game-7/train").subset == "game-7"
    assert len(hub.asked("games/tree")) < 10
    with pytest.raises(DatasetError, match="holds 60 folders"):
        open_dataset("org/bare")
    assert len(hub.asked("/bare/")) < 10


@pytest.mark.parametrize(
    ("access", "token", "message"),
    [
        ("private", None, r"no such dataset, or it is private.*hf auth login"),
        ("gated", None, r"is gated\. Ask for access at .*/datasets/org/name.*hf auth login"),
        ("closed", TOKEN, r"is gated\..*your token may read it"),
        ("public", "hf_wrong", "rejects your token"),
    ],
)
def test_refusals_say_what_to_do(hub, v3, monkeypatch, access, token, message):
    hub.push("org/name", v3, access=access)
    monkeypatch.setenv("HF_TOKEN", token or "")
    with pytest.raises(DatasetError, match=message):
        open_dataset("org/name")
    assert len(hub.log) < 12  # none of these is tried again


@pytest.mark.parametrize("access", ["private", "gated"])
def test_the_token_goes_to_the_hub_alone(hub, v3, cold, monkeypatch, caplog, access):
    caplog.set_level(logging.DEBUG)
    hub.push("org/name", v3, access=access)
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    dataset = open_dataset("org/name")
    assert_is_itself(dataset[2], 2)
    assert {request.headers.get("authorization") for request in hub.log} == {f"Bearer {TOKEN}"}
    assert {request.headers.get("authorization") for request in hub.storage.log} == {None}
    assert TOKEN not in caplog.text
    assert not any(TOKEN.encode() in file.read_bytes() for file in cold.rglob("*.sqlite*"))
    # Nor does what it fetched reach a visitor through the cache.
    visitor = Policy(restricted=True, allowed=(f"localhost:{hub.storage.host.split(':')[1]}",), hub_token=False)
    with pytest.raises(DatasetError, match="--use-hub-token"):
        open_under("org/name", revision=dataset.revision, policy=visitor)


def test_an_expired_address_is_renewed(hub, tmp_path):
    hub.push("org/name", make.write_v3(tmp_path / "v3"))
    episode = open_dataset("org/name")[4]
    hub.storage.signature = "signature-2"
    assert_is_itself(episode, 4)
    assert {request.query["Signature"] for request in hub.storage.asked("mp4")} == {"signature-1", "signature-2"}


def test_a_signed_address_is_in_no_message(hub, v3):
    hub.push("org/name", v3)
    hub.storage.fail("", Reply(403))
    with pytest.raises(DatasetError, match="refused the address") as raised:
        open_dataset("org/name")
    assert "ignature" not in str(raised.value)


@pytest.mark.parametrize("route", ["revision", "paths-info", "tree"])
@pytest.mark.parametrize("reply", [json_reply([{"sha": 1}]), json_reply(None), Reply(200, body=b"<html>")])
def test_a_strange_answer_is_an_error(hub, v3, route, reply):
    hub.push("org/name", v3)
    hub.fail(f"/{route}/", reply)
    with pytest.raises(DatasetError, match=r"not laid out as expected|other than JSON"):
        open_dataset("org/name")


def test_offline_mode_asks_nothing(hub, v3, monkeypatch):
    commit = hub.push("org/name", v3)
    assert_is_itself(open_dataset("org/name")[1], 1)
    restart()
    hub.forget()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert_is_itself(open_dataset("org/name", revision=commit)[1], 1)
    dataset = open_dataset("org/name")
    assert_is_itself(dataset[1], 1)
    assert dataset.files.remarks() == ["Shown from the cache, which may be out of date: HF_HUB_OFFLINE is set."]
    with pytest.raises(
        DatasetError, match=r"HF_HUB_OFFLINE is set\. Unset it to fetch this, which is not in the cache"
    ):
        dataset[4]
    assert hub.everything() == []
