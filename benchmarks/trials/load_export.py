"""Run by a LeRobot's own interpreter: takes a shuffled batch with delta_timestamps, and each episode's two ends."""

import sys

import torch
from lerobot.datasets.lerobot_dataset import LeRobotDataset, LeRobotDatasetMetadata


def load(root: str) -> str:
    meta = LeRobotDatasetMetadata("local/exported", root=root)
    deltas = {name: [-1 / meta.fps, 0] for name in meta.camera_keys[:1]}
    deltas |= {"action": [step / meta.fps for step in range(4)]}
    dataset = LeRobotDataset("local/exported", root=root, delta_timestamps=deltas, video_backend="pyav")
    start = 0
    for episode in range(meta.total_episodes):
        length = meta.episodes[episode]["length"]
        for row in start, start + length - 1:
            assert dataset[row]["episode_index"] == episode
        start += length
    collate = None
    if "language_persistent" in meta.features:  # which only LeRobot's own collation takes
        from lerobot.utils.collate import lerobot_collate_fn as collate
    batch = next(iter(torch.utils.data.DataLoader(dataset, 4, shuffle=True, collate_fn=collate)))
    return f"{len(dataset)} rows, actions {tuple(batch['action'].shape)}"


if __name__ == "__main__":
    failed = False
    for folder in sys.argv[1:]:
        try:
            print(folder, load(folder))
        except Exception as error:  # noqa: BLE001 (the other folders are tried too)
            print(folder, f"FAILED {error!r}"[:300])
            failed = True
    sys.exit(int(failed))
