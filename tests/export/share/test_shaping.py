"""A clip must draw the derivative, the integral and the normalised curve that the player draws."""

import itertools
import json
import shutil
import subprocess

import numpy as np
import pytest

from episode_browser.export.clips.plots import shaped
from episode_browser.export.scene.view import View
from episode_browser.player.bundle import bundle

IN_THE_BROWSER = """
const { shaped } = %s("player/plots/shaping.js");
const results = %s.map(({ values, times, view }) => {
  const time = (step) => (times ? times[step] : NaN);
  const curve = { signal: { type: "real", role: "state" }, values: () => Float64Array.from(values), time };
  return Array.from(shaped(curve, view).values(), String);
});
console.log(JSON.stringify(results));
"""
VIEWS = [
    {"curves": curves, "normalise": normalise}
    for curves, normalise in itertools.product(["values", "derivative", "integral"], [0, 1])
]


def series():
    random = np.random.default_rng(0)
    yield from ([3.0], [1.0, 2.0], [0.1] * 7, [101.569] * 30, [np.nan] * 3, [np.inf, 1.0, 2.0, -np.inf])
    for length in random.integers(2, 50, 20):
        values = random.normal(random.choice([0, 1000]), 1, length)
        values[random.random(length) < 0.1] = random.choice([np.nan, np.inf, -np.inf])
        yield values.tolist()


def ours(values, times, view):
    shaping = View([(name, str(value)) for name, value in view.items()]).shaping
    return shaped(np.array(values), times and np.array(times), shaping)


def test_values_worked_out_by_hand():
    values, times = [1.0, 3.0, 2.0], [0.0, 0.5, 2.5]
    assert ours(values, times, {"curves": "derivative"}).tolist() == [4, 4, -0.5]
    assert ours(values, times, {"curves": "integral"}).tolist() == [0, 0.5, 6.5]
    assert ours([1.0, 5.0], None, {"normalise": 1}).tolist() == [-1, 1]
    assert ours([0.1] * 7, None, {"normalise": 1}).tolist() == [0] * 7


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_every_shape_agrees_with_the_player():
    random = np.random.default_rng(1)
    cases = [
        {"values": values, "times": times, "view": view}
        for values in series()
        for times in (None, np.cumsum(random.uniform(0.02, 0.05, len(values))).tolist())
        for view in VIEWS
    ]
    script = IN_THE_BROWSER % (bundle("player/plots/shaping.js"), json.dumps(cases))
    results = json.loads(subprocess.run(["node"], input=script, capture_output=True, text=True, check=True).stdout)
    for case, theirs in zip(cases, results, strict=True):
        # Both leave a gap wherever a value is not finite.
        drawn = (np.where(np.isfinite(each), each, np.nan) for each in (ours(**case), list(map(float, theirs))))
        np.testing.assert_allclose(*drawn, rtol=1e-9, atol=1e-9, err_msg=str(case))
