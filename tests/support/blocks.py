"""Episodes in memory in which a hand carries a block to a tray, with faults that only the pictures show."""

import numpy as np
from PIL import Image, ImageFilter

from loaders.model.dataset import Field

from .recordings import FPS, Recordings

HEIGHT, WIDTH, STEPS = 96, 128, 5 * FPS
COLOURS = {"green": (30, 220, 30), "yellow": (240, 220, 30)}
TRAY, GUEST = (96, 60), (0, 0, 32, 32)  # The guest is an arm that reaches in: left, top, right and bottom.
VISIT = range(35, 66)


def _table(shift):
    tiles = np.random.default_rng(0).uniform(0.7, 1, (HEIGHT // 8, 2 * WIDTH // 8, 1)) * (150, 110, 90)
    return tiles.repeat(8, axis=0).repeat(8, axis=1)[:, shift : shift + WIDTH]


def recording(seed, *, shift=0, steps=STEPS, says=None, lands=TRAY, visit=(), blur=0, frozen=()):
    """Even seeds have a green block. Each episode has its own start, exposure and noise."""
    random, colour = np.random.default_rng(seed), list(COLOURS)[seed % 2]
    start, jitter = random.uniform((20, 50), (36, 70)), random.uniform(-2, 2, 2)
    phases = np.linspace(0, 1, steps)
    hand = np.column_stack(
        [
            np.interp(phases, [0, 0.25, 0.75, 1], [home, at, to, home])
            for home, at, to in zip((64, 20), start, TRAY + jitter, strict=True)
        ]
    )
    block = np.where(phases[:, None] < 0.25, start, np.where(phases[:, None] < 0.75, hand, lands + jitter))
    table = _table(shift) * random.uniform(0.9, 1.1) + random.normal(0, 1, (HEIGHT, WIDTH, 3))
    frames = np.repeat(table.astype(np.uint8)[None], steps, axis=0)
    for step, frame in enumerate(frames):
        (x, y), (left, top) = hand[step].astype(int), block[step].astype(int)
        frame[y - 20 : y - 4, x - 6 : x + 6] = 40
        frame[top - 4 : top + 4, left - 4 : left + 4] = COLOURS[colour]
        if step in visit:
            frame[GUEST[1] : GUEST[3], GUEST[0] : GUEST[2]] = 90, 120, 250
        if blur:
            frame[:] = Image.fromarray(frame).filter(ImageFilter.GaussianBlur(blur))
        if step in frozen:
            frame[:] = frames[frozen[0]]
    action = np.column_stack([hand / 100, hand[:, 0] / 200]).astype(np.float32)
    state = action[np.r_[0, : steps - 1]] + random.normal(0, 1e-4, action.shape).astype(np.float32)
    return {"action": action, "state": state, "frames": frames, "task": f"Move the {says or colour} block"}


class _Blocks(Recordings):
    is_in_memory = True  # Otherwise one would be given the stored scan of another.


def blocks(count, faults=None, shifts=None):
    """`faults` has keywords of `recording` by position. `shifts` says where the camera moves, and how far aside."""
    made, shift = [], 0
    for position in range(count):
        shift = (shifts or {}).get(position, shift)
        made.append(recording(position, **{"shift": shift} | (faults or {}).get(position, {})))
    dataset = _Blocks(made)
    dataset.schema, dataset.episode_ids = [Field("camera", "camera", "uint8")], list(range(count))
    return dataset
