"""Prints the errors of saved predictions against the chunks that LeRobot's own loader would train on."""

import json
import sys
from pathlib import Path

import numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset, LeRobotDatasetMetadata

root, folder = sys.argv[1:]
fps, errors = LeRobotDatasetMetadata("local/data", root).fps, []
for file in sorted(Path(folder).glob("*.npy")):
    saved = np.load(file)
    ahead = {"action": [place / fps for place in range(saved.shape[1])]}
    episode = int(file.stem.removeprefix("episode_"))
    steps = LeRobotDataset("local/data", root, [episode], delta_timestamps=ahead, video_backend="pyav")
    for step in np.flatnonzero(~np.isnan(saved[:, 0, 0])).tolist():
        item = steps[step]
        error = np.abs(saved[step] - item["action"].numpy()).astype(np.float64)
        errors.append(np.where(item["action_is_pad"].numpy()[:, None], np.nan, error))
print(json.dumps(np.nanmean(errors, axis=0).tolist()))
