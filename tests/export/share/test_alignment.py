"""A clip of a comparison must pair the steps that the page pairs."""

import json
import shutil
import subprocess

import numpy as np
import pytest

from episode_browser.export.scene import alignment
from episode_browser.player.bundle import bundle

IN_THE_BROWSER = """
const load = %s;
const { byStep, byTime, byShare, byMatches } = load("compare/alignment.js"), { warp } = load("compare/warping.js");
const results = %s.map(({ times, anchors, poses }) => {
  const episodes = times.map((own) => ({ length: own.length, time: (step) => own[step] }));
  const matches = [times[0].map((_, step) => step), warp(poses[0], poses[1])];
  return [byStep(episodes, anchors), byTime(episodes, anchors), byShare(episodes), byMatches(matches)].map(
    ({ length, placings }) => placings.map(({ stepAt, place }, at) =>
      [Array.from({ length }, (_, tick) => stepAt(tick)), times[at].map((_, step) => place(step))]));
});
console.log(JSON.stringify(results));
"""


def case(seed):
    random = np.random.default_rng(seed)
    lengths = random.integers(2, 60, 2)
    times = [np.cumsum(random.uniform(0.9, 1.1, length)) / random.choice([10, 15, 30]) for length in lengths]
    poses = [random.normal(size=(3, length)).cumsum(axis=1) for length in lengths]
    return {"times": times, "anchors": [int(random.integers(length)) for length in lengths], "poses": poses}


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_every_method_agrees_with_the_page():
    cases = list(map(case, range(40)))
    script = IN_THE_BROWSER % (bundle("compare/alignment.js", "compare/warping.js"), json.dumps(cases, default=list))
    results = json.loads(subprocess.run(["node"], input=script, capture_output=True, text=True, check=True).stdout)
    for given, theirs in zip(cases, results, strict=True):
        times, anchors, poses = given.values()
        lengths = list(map(len, times))
        ours = (
            alignment.by_step(lengths, anchors),
            alignment.by_time(times, anchors),
            alignment.by_share(lengths),
            alignment.by_matches([np.arange(lengths[0]), alignment.warp(poses[0].T, poses[1].T)]),
        )
        for aligned, expected in zip(ours, theirs, strict=True):
            assert [own.tolist() for own in aligned.steps] == [steps for steps, _ in expected]
            for own, (_, places) in zip(aligned.places, expected, strict=True):
                np.testing.assert_allclose(own, places, atol=0.5)
