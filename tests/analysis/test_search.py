"""The search for like vectors."""

import numpy as np

from episode_browser.analysis.search import IndexBuilder, matches, unit


def test_a_stretch_is_found_at_its_place_among_more_rows_than_the_shortlist_holds():
    random, steps, builder = np.random.default_rng(0), np.arange(0, 200, 10), IndexBuilder()
    vectors = unit(random.normal(size=(400, len(steps), 96)))
    vectors[311, 12:16] = unit(vectors[7, 3:7] + random.normal(0, 0.04, (4, 96)))
    vectors[90, 5] = vectors[7, 5]  # One picture alone is a poorer match than all four.
    for position in random.permutation(400).tolist():
        builder.add(position, steps, vectors[position])
    index, is_wanted = builder.index(), np.ones(400, bool)
    found = matches([index], 7, 28, 62, is_wanted)
    assert list(zip(found.positions, found.starts, strict=True))[:3] == [(7, 28), (311, 118), (90, 28)]
    is_wanted[311] = False
    assert 311 not in matches([index], 7, 28, 62, is_wanted).positions
