"""`episode-browser evaluate`."""

import json

from ..support.lerobot import LENGTHS, action_of
from ..support.predictions import save_predictions, true_chunks
from ..support.rollouts import write_rollouts
from .test_commands import run


def test_two_sources_are_compared(tmp_path):
    sources = write_rollouts(tmp_path / "new", "s" * 9 + "f"), write_rollouts(tmp_path / "old", "sss" + "f" * 7)
    done = run("evaluate", *sources)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[1].split() == ["new", "9", "10", "90%", "60%", "to", "98%"]
    assert "“new” succeeds more often than “old”, likely by 17 to 81 points." in done.stdout


def test_a_refused_file_fails_the_command_and_the_rest_is_printed(v2, tmp_path):
    chunks = {episode: true_chunks(action_of(episode, length), 4) + 1 for episode, length in enumerate(LENGTHS)}
    folder = save_predictions(tmp_path / "act", chunks | {2: chunks[2][:-5]})
    done = run("evaluate", v2, "--predictions", folder, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["differences"], found["groups"][0]["trials"]) == (2, [], 0)
    assert (found["predictions"][0]["episodes"], found["predictions"][0]["error_by_horizon"]) == (4, [[1] * 3] * 4)
    assert all(part in done.stderr for part in ("episode 2", "26 × 4 × 3", "31"))

    text = run("evaluate", v2, "--predictions", folder).stdout
    assert "act: the mean error of action in 4 episodes" in text
    assert "success rate" not in text
