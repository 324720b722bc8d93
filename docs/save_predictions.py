"""Saves what a LeRobot policy predicts. Run it in LeRobot's environment:

python save_predictions.py CHECKPOINT/pretrained_model DATASET_FOLDER OUT_FOLDER EPISODE...
"""

import sys
from pathlib import Path

import numpy as np
import torch
from lerobot.configs.policies import PreTrainedConfig
from lerobot.datasets.factory import resolve_delta_timestamps
from lerobot.datasets.lerobot_dataset import LeRobotDataset, LeRobotDatasetMetadata
from lerobot.policies.factory import get_policy_class, make_pre_post_processors

EVERY = 5  # The policy is asked at every fifth step.

checkpoint, root, out, *episodes = sys.argv[1:]
config = PreTrainedConfig.from_pretrained(checkpoint)
policy = get_policy_class(config.type).from_pretrained(checkpoint, config=config).eval()
on_device = {"device_processor": {"device": config.device}}
before, after = make_pre_post_processors(config, checkpoint, preprocessor_overrides=on_device)
history = resolve_delta_timestamps(config, LeRobotDatasetMetadata("local/data", root))
Path(out).mkdir(parents=True, exist_ok=True)

for episode in map(int, episodes):
    steps = LeRobotDataset("local/data", root, [episode], delta_timestamps=history, video_backend="pyav")
    chunks = []
    for batch in torch.utils.data.DataLoader(steps, sampler=range(0, len(steps), EVERY)):
        seen = {key: value for key, value in batch.items() if not key.startswith("action")}
        policy.reset()
        with torch.no_grad():
            chunks.append(after(policy.predict_action_chunk(before(seen)))[0].float().cpu().numpy())
    saved = np.full((len(steps), *chunks[0].shape), np.nan, np.float32)
    saved[::EVERY] = chunks
    np.save(Path(out, f"episode_{episode:06d}.npy"), saved)
