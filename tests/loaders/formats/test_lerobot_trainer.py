"""Will LeRobot load this as it is?"""

import shutil

import pytest

from episode_browser import open_dataset
from episode_browser.analysis.scan import Scanner

from ...support.trainable import LOADS, STOPS, write_trainable


@pytest.fixture(scope="module")
def trainable(tmp_path_factory):
    return write_trainable(tmp_path_factory.mktemp("trainable") / "set")


def answer_after(edit, trainable, folder):
    edit(root := shutil.copytree(trainable, folder / "set"))
    scanner = Scanner(open_dataset(root))
    for position in range(len(scanner.dataset)):
        scanner.scan_one(position)
    return scanner.results.snapshot().trainer


@pytest.mark.parametrize("case", LOADS)
def test_what_lerobot_forgives(trainable, tmp_path, case):
    answer = answer_after(LOADS[case], trainable, tmp_path)
    assert (answer.loads, answer.reasons) == (True, [])


@pytest.mark.parametrize("case", STOPS)
def test_what_stops_or_misleads_lerobot(trainable, tmp_path, case):
    edit, reason = STOPS[case]
    answer = answer_after(edit, trainable, tmp_path)
    assert answer.loads is False
    assert reason in " ".join(answer.reasons)
