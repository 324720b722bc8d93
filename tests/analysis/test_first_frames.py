import numpy as np

from episode_browser.analysis.first_frames import Overlay

TABLE = np.random.default_rng(0).integers(60, 160, (5, 5, 1), np.uint8).repeat(15, 0).repeat(20, 1).repeat(3, 2)


def test_only_what_moves_is_cut_out_whatever_the_exposure_and_a_shake():
    frames, expected = [], np.zeros(TABLE.shape[:2], int)
    for episode, left in enumerate([5, 25, 45, 65, 85, 85, None]):
        frame = np.roll(TABLE, int(left is None), axis=1)
        if left:
            frame[30:40, left : left + 10] = 200, 0, 0
            expected[30:40, left : left + 10] += 1
        frames.append((frame * (0.7 if episode == 1 else 1)).astype(np.uint8))
    overlay = Overlay(frames)
    assert all(overlay.add(100 + episode, frame) for episode, frame in enumerate(frames))
    assert not overlay.add(7, np.zeros_like(TABLE))
    assert not overlay.add(8, TABLE[:50])
    counts, episodes = overlay.lookup()
    assert np.array_equal(counts, expected)
    assert episodes[35, [10, 30, 50, 70]].tolist() == [100, 101, 102, 103]
    assert overlay.stacked().getpixel((50, 35)) == (200, 0, 0)
    once, twice = (overlay.blended().getpixel((x, 35)) for x in (50, 90))
    assert twice == (200, 0, 0)
    assert once[1] > 0
