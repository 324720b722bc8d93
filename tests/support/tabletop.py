"""A dataset of a block on a table, whose pictures have known faults."""

import numpy as np

from .lerobot import FRONT, WRIST, v2_video, write_v2
from .stamps import write_video

WIDTH, HEIGHT, BLOCK, STEPS, FPS = 128, 96, 10, 30, 10
EPISODES, CAMERA_MOVES_AT = 22, 12
INTRUDED, INTRUSION = 5, range(8, 22)
HAND = 0.0, 0.0, 0.25, 0.375  # Left, top, right and bottom, as shares of the picture.


def block_of(episode):
    """Returns the left and top of the block at the start. Each episode of a scene has a place of its own."""
    place = episode % CAMERA_MOVES_AT
    return 40 + 20 * (place % 4), 30 + 20 * (place // 4)


def _table(shift):
    tiles = np.random.default_rng(0).integers(40, 200, (HEIGHT // 16, 2 * WIDTH // 16, 1), np.uint8)
    return tiles.repeat(16, axis=0).repeat(16, axis=1).repeat(3, axis=2)[:, shift : shift + WIDTH].copy()


def _front(episode, step):
    frame = _table(40 * (episode >= CAMERA_MOVES_AT))
    start = np.array(block_of(episode))
    left, top = np.round(start + ((70, 50) - start) * min(step / 10, 1)).astype(int)
    frame[top : top + BLOCK, left : left + BLOCK] = 255, 0, 0
    if episode == INTRUDED and step in INTRUSION:
        frame[: int(HAND[3] * HEIGHT), : int(HAND[2] * WIDTH)] = 0, 60, 255
    return frame


def write_tabletop(root, episodes=EPISODES):
    """The wrist camera comes first, and moves."""
    write_v2(root, [STEPS] * episodes, (WRIST, FRONT), FPS, (WIDTH, HEIGHT))
    for episode in range(episodes):
        write_video(v2_video(root, episode, FRONT), [_front(episode, step) for step in range(STEPS)], FPS)
        write_video(v2_video(root, episode, WRIST), [_table(3 * step) for step in range(STEPS)], FPS)
    return root
