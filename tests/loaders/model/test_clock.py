import numpy as np
import pytest

from episode_browser import open_dataset
from loaders.model.episode import Episode
from loaders.model.signals import Role, Signal

from ...support import lerobot as make


@pytest.mark.parametrize(
    ("stamps", "fps", "times"),
    [
        ([0, 0.1, 0.5], 10, [0, 0.1, 0.5]),
        ([1712345678.5, 1712345678.75, 1712345679], None, [0, 0.25, 0.5]),
        (None, 4, [0, 0.25, 0.5]),
        ([0, 250, 500], 4, [0, 0.25, 0.5]),  # milliseconds
        ([0, 0.5, 0.25], 4, [0, 0.25, 0.5]),
        ([0, np.nan, 1], 4, [0, 0.25, 0.5]),
        ([3, 3, 3], None, None),
        (None, None, None),
    ],
)
def test_times_follow_the_stamps_else_the_rate(stamps, fps, times):
    signals = {"timestamp": Signal(np.array(stamps, float), Role.TIME)} if stamps else {}
    found = Episode(0, 3, fps=fps, signals=signals).times
    assert (found if found is None else found.tolist()) == times


def test_a_later_episode_starts_at_zero(originals):
    np.testing.assert_allclose(open_dataset(originals / "v3")[3].times, np.arange(make.LENGTHS[3]) / 30, atol=1e-6)
