"""A scan of the frames, while episodes arrive."""

import shutil
import threading

import pytest

from episode_browser.analysis.scan import engine
from episode_browser.export.report.page import totals
from loaders.errors import EditedError

from ...support import lerobot as make
from ...support.overview import CLIENT, WORKSPACE, Page
from ...support.recordings import write_arms

pytestmark = pytest.mark.usefixtures("data")


def write_joints(root, count):
    """They have no gripper, whose closed side could change with one more episode and so start the scan again."""
    write_arms(root, count, (make.FRONT,))
    for column in "action", "observation.state":
        make.edit_feature(root, column, names=["shoulder", "elbow", "wrist"])
    return root


@pytest.fixture
def live(tmp_path):
    return write_joints(tmp_path / "live", 3)


def add_episode(root):
    """As a recorder does: the episode's files, then the metadata."""
    later = write_joints(root.with_name("later"), 4)
    shutil.copytree(make.v2_rows(later, 3).parent, make.v2_rows(root, 3).parent)
    shutil.copytree(make.v2_video(later, 3).parent, make.v2_video(root, 3).parent)
    shutil.copytree(later / "meta", root / "meta", dirs_exist_ok=True)


@pytest.fixture
def pause(monkeypatch):
    """Holds the first scan before its second episode, until `pause.resume` is set; then raises `pause.error`."""

    class Pause:
        reached, resume, error = threading.Event(), threading.Event(), None

    def measure(*arguments, **options):
        calls.append(None)
        if len(calls) == 2:
            Pause.reached.set()
            assert Pause.resume.wait(60)
            if Pause.error:
                raise Pause.error
        return unpaused(*arguments, **options)

    calls, unpaused = [], engine.measure
    monkeypatch.setattr(engine, "measure", measure)
    monkeypatch.setattr(engine, "WORTH_SPAWNING_S", float("inf"))
    yield Pause
    Pause.resume.set()


def start_on_frames(root, pause):
    page = Page(root)
    CLIENT.post(f"{page.url}/scan", json={"do": "frames"})
    assert pause.reached.wait(60)
    return page


def test_an_episode_that_arrives_does_not_end_the_scan_of_frames(live, pause):
    page = start_on_frames(live, pause)
    add_episode(live)
    progress = page.wait()
    assert (progress["count"], progress["framesScanned"], progress["failure"]) == (4, 4, None)


def test_it_goes_on_although_no_page_is_open(live, pause):
    first = start_on_frames(live, pause).dataset_scan
    add_episode(live)
    pause.error = EditedError(str(live), "a worker finds other episodes here", "Check it again.")
    pause.resume.set()
    assert first.job.ended.wait(60)
    second = WORKSPACE.scans.of_subset(first.address, None)
    assert second is not first
    assert second.job.ended.wait(60)
    assert second.snapshot().without_frames.tolist() == [False] * 4


def test_an_edit_that_starts_no_new_scan_is_reported(live, pause):
    page = start_on_frames(live, pause)
    pause.error = EditedError("episode_000001.mp4", "the file changed after it was opened", "Reload.")
    pause.resume.set()
    assert "episode_000001.mp4: the file changed" in page.wait()["failure"]


def test_frames_that_were_asked_for_are_also_scanned_in_later_episodes_and_again(live):
    page = Page(live)
    page.scan("frames")
    add_episode(live)
    assert page.wait()["framesScanned"] == 4
    assert page.scan("again")["framesScanned"] == 4


def test_the_reports_totals_say_when_frames_were_not_scanned(live):
    page = Page(live)
    page.scan()
    assert "Frames were not scanned" in totals(page.dataset_scan.snapshot())
    page.scan("frames")
    assert totals(page.dataset_scan.snapshot()).endswith("in 3 of 3 episodes.")


def test_a_scan_that_was_stopped_stays_stopped_and_the_page_is_told_what_it_left_out(live, pause):
    page = start_on_frames(live, pause)
    CLIENT.post(f"{page.url}/scan", json={"do": "stop"})
    pause.resume.set()
    page.wait()
    add_episode(live)
    assert (page.wait()["framesScanned"], page.get("overview")["withoutFrames"]) == (2, 2)
    assert page.get("episodes", finding="none")["isPartial"]
    *first, newest = (row["isWithoutFrames"] for row in page.get("episodes")["rows"])
    assert (sorted(first), newest) == ([False, False, True], True)
