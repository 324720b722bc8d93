"""The nearest demonstration is the one that a rollout repeats, and the words say what is new."""

import shutil

import pytest
from starlette.testclient import TestClient

from episode_browser.links import Address
from episode_browser.server.routes import api_app
from episode_browser.server.state import Workspace
from episode_browser.settings import Settings
from loaders.sources import Policy, Root

from ...support import demonstrations as known
from ...support.overview import CLIENT, Page, forbid_reviews
from ...support.remote import restart, web  # noqa: F401 (a fixture)

pytestmark = pytest.mark.usefixtures("data")
CAMERA = "cameras.Front (against observation.images.front)"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nearest")
    known.write_demonstrations(folder / "training")
    known.write_rollouts(folder / "rollouts")
    return folder


def choose(rollouts, **body):
    return CLIENT.post(f"{Page(rollouts).player(0)}/training", json=body)


def search(rollouts, training, episode=0, steps="57-57"):
    body = {"address": {"source": str(training)}, "steps": steps}
    return CLIENT.post(f"{Page(rollouts).player(episode)}/nearest", json=body)


def verdicts(found):
    return {each["name"]: each["verdict"] for each in found["aspects"]}


@pytest.mark.parametrize(
    ("episode", "steps", "expected", "words"),
    [
        (known.SAME, "57-57", ("near", "near"), "Step 57 is about as close"),
        (known.SAME, "47-67", ("near", "near"), "Steps 47–67 are about as close"),
        (known.MOVED_CAMERA, "57-57", ("far", "near"), f"is from the others, in {CAMERA}."),
        (known.OTHER_POSE, "47-67", ("near", "far"), "is from the others, in motion."),
    ],
)
def test_the_match_is_the_repeated_moment_and_what_is_new_is_called_far(folder, episode, steps, expected, words):
    Page(folder / "training").scan()
    found = search(folder / "rollouts", folder / "training", episode, steps).json()
    assert verdicts(found) == dict(zip([CAMERA, "motion"], expected, strict=True))
    assert words in found["headline"]
    assert "from 7 of 7 episodes" in found["remarks"][0]
    if episode != known.OTHER_POSE:
        assert (found["episode"], found["at"]) == (known.REPEATED, [57, 57 - known.DELAY])


@pytest.mark.parametrize("step", [21, 33, 46, 62])
def test_a_moment_between_two_samples_is_found_in_a_copy_of_its_episode(folder, step):
    copy = shutil.copytree(folder / "training", folder / "copy", dirs_exist_ok=True)
    Page(folder / "training").scan()
    found = search(copy, folder / "training", 2, f"{step}-{step}").json()
    assert (found["episode"], found["at"], found["verdict"]) == (2, [step, step], "near")


def test_resting_where_a_demonstration_ends_is_near(folder):
    Page(folder / "training").scan()
    found = search(folder / "rollouts", folder / "training", steps="120-120").json()
    assert (found["episode"], found["verdict"]) == (known.REPEATED, "near")
    assert found["at"][1] in (0, known.STEPS - 1)  # It ends where it began.


def test_only_what_is_named_alike_is_compared(folder, tmp_path):
    Page(folder / "training").scan()
    partly = known.write_rollouts(tmp_path / "partly", names=["pan", "lift", "elbow", "a", "b", "gripper"])
    found = search(partly, folder / "training").json()
    assert (found["episode"], verdicts(found)["motion"]) == (known.REPEATED, "near")
    assert "no value for observation.state[flex], observation.state[roll]." in " ".join(found["remarks"])
    refusal = search(known.write_rollouts(tmp_path / "other", "side", list("abcdef")), folder / "training")
    assert (refusal.status_code, "no camera and no dimension" in refusal.text) == (422, True)


def test_a_bad_request_is_refused_in_words(folder):
    rollouts, training = folder / "rollouts", folder / "training"
    assert "this dataset itself" in choose(rollouts, typed=str(rollouts)).text
    assert "no such folder" in choose(rollouts, typed=str(folder / "missing")).text
    assert choose(rollouts, address={"source": 3}).status_code == 400
    assert "does not fit steps 0 to 126" in search(rollouts, training, steps="90-127").text
    assert choose(rollouts).json() is None


def test_the_choice_is_remembered_unless_a_visitor_made_it(folder, tmp_path, monkeypatch):
    rollouts, training = folder / "rollouts", str(folder / "training")
    assert choose(rollouts, typed=f" http://elsewhere:1/dataset?source={training}&tab=export ").json()["mayStore"]
    restart()
    assert choose(rollouts).json()["address"] == {"source": training}
    forbid_reviews(monkeypatch)
    other = choose(rollouts, typed=str(shutil.copytree(training, tmp_path / "copy"))).json()
    assert (other["name"], other["mayStore"]) == ("copy", False)
    assert choose(rollouts).json()["address"] == {"source": training}


def test_a_shared_server_opens_only_its_roots_and_hides_a_remembered_path(folder):
    choose(folder / "rollouts", typed=str(folder / "training"))
    workspace = Workspace(Settings(policy=Policy(restricted=True, roots=(Root("runs", str(folder / "rollouts")),))))
    client = TestClient(api_app(workspace), headers={"X-Episode-Browser": "1"})
    dataset = workspace.datasets.at(address := Address("root://runs"))
    url, outside = f"/episodes/{workspace.datasets.open_episode(address, dataset, 0).token}", str(folder / "training")
    remembered = client.post(f"{url}/training", json={})
    assert (remembered.status_code, str(folder) in remembered.text) == (422, False)
    assert client.post(f"{url}/training", json={"typed": outside}).status_code == 422
    assert client.post(f"{url}/nearest", json={"address": {"source": outside}, "steps": "1-1"}).status_code == 422


def test_a_remote_set_is_not_read_unasked_and_the_words_say_how_much_has_been(folder, tmp_path, web):  # noqa: F811
    shutil.copytree(folder / "training", tmp_path / "training")
    rollouts, training = folder / "rollouts", f"{web.url}/training"
    assert choose(rollouts, typed=training).json()["progress"]["isCostly"]
    assert "none of its episodes has been read" in search(rollouts, training).text
    assert web.asked("chunk-0") == []
    Page(training).scan("rows")
    found = search(rollouts, training).json()
    assert (found["episode"], verdicts(found)) == (known.REPEATED, {"motion": "near"})
    assert found["headline"].endswith("in motion. Not all of it has been looked at.")
    assert "a new scene would not show" in found["remarks"][1]
