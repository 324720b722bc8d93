"""Writes predictions whose every value is known."""

import numpy as np


def true_chunks(actions, horizon, every=1):
    """Returns what a perfect policy would predict, asked at every nth step. It holds the last action after the end."""
    actions = np.asarray(actions, np.float64).reshape(len(actions), -1)
    ahead = np.minimum(np.arange(len(actions))[:, None] + np.arange(horizon), len(actions) - 1)
    chunks = actions[ahead]
    chunks[np.arange(len(actions)) % every > 0] = np.nan
    return chunks


def save_predictions(folder, by_episode):
    folder.mkdir(parents=True, exist_ok=True)
    for episode, chunks in by_episode.items():
        np.save(folder / f"episode_{episode:06d}.npy", chunks)
    return folder
