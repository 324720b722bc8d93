"""Merged statistics against NumPy on the whole array."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from episode_browser.analysis.checks import check_episode, evenly_spaced
from episode_browser.analysis.checks.moments import quantiles

from ...support.recordings import Recordings, settled, statistics_of

LEVELS = [0, 0.01, 0.37, 0.5, 0.99, 1]


@settings(max_examples=30)
@given(st.lists(st.integers(1, 300), min_size=1, max_size=12), st.sampled_from([0, 101.569, -1e6]), st.randoms())
def test_any_split_and_order_gives_numpys_figures(lengths, offset, random):
    values = np.random.default_rng(len(lengths)).normal(offset, [0.0002, 1, 500], (sum(lengths), 3)).astype(np.float32)
    values[1::7, 1] = np.nan
    dataset = Recordings([{"action": part} for part in np.split(values, np.cumsum(lengths)[:-1])])
    results = settled(dataset)
    for position in random.sample(range(len(lengths)), len(lengths)) * 2:  # a repeated report must not count twice
        results.add({position: check_episode(dataset, position, results.meanings)[0]})
    merged, whole = results.snapshot().statistics.distributions["action"], values.astype(np.float64)
    for name, ours in merged.moments.named().items():
        np.testing.assert_allclose(ours, getattr(np, f"nan{name}")(whole, axis=0), rtol=1e-7, atol=1e-12)
    assert merged.rank_error == 0
    np.testing.assert_allclose(quantiles(merged.columns(), LEVELS), np.nanquantile(whole, LEVELS, axis=0), rtol=1e-9)
    (episode, step) = merged.extremes[1, :, 2]
    assert dataset.episode(episode).signals["action"].values[step, 2] == values[:, 2].max()


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_shared_extreme_is_placed_in_its_first_episode_in_any_order(order):
    dataset = Recordings([{"action": np.array(values)} for values in ([2.0, 0, 3], [1.0, 4, 9], [0.0, 9, 5])])
    results = settled(dataset)
    for position in order:
        results.add({position: check_episode(dataset, position, results.meanings)[0]})
    lowest, highest = results.snapshot().statistics.distributions["action"].extremes[:, :, 0].tolist()
    assert (lowest, highest) == ([0, 1], [10, 2])  # these episodes are numbered 0, 10 and 20


def test_sampled_quantiles_keep_their_stated_error():
    random = np.random.default_rng(0)
    parts = [random.lognormal(episode / 20, 1, (2500, 2)) for episode in range(80)]  # drifting, so order would show
    merged = statistics_of(Recordings([{"action": part} for part in parts])).distributions["action"]
    ranks = (np.vstack(parts)[:, None] <= quantiles(merged.columns(), LEVELS)).mean(axis=0)
    assert len(merged.columns()[0]) == 40_000
    assert np.abs(ranks.T - LEVELS).max() < merged.rank_error < 0.01


def test_counts_and_returns():
    recordings = [
        {"action": np.array([0, 3, 3]), "reward": np.array([1, 0, 2.5])},
        {"action": np.array([3, 1]), "reward": np.zeros(2)},
    ]
    statistics = statistics_of(Recordings(recordings))
    assert statistics.distributions["action"].counts == {0: 1, 1: 1, 3: 3}
    assert (statistics.returns.tolist(), statistics.lengths.tolist()) == ([3.5, 0], [3, 2])


@given(st.integers(1, 10**6), st.integers(1, 500))
def test_a_sample_is_spread_out(count, most):
    chosen = evenly_spaced(count, most)
    assert len(set(chosen)) == len(chosen) == min(count, most)
    assert np.diff([*sorted(chosen), count]).max() <= 2 * count / len(chosen) + 1
