"""Writes what `lerobot-eval` leaves. The shapes are those of lerobot 0.7.1's own output, and of two earlier forms."""

import json

from .stamps import stamp, write_video


def has_succeeded(number):
    """Each video is stamped with its trial's seed, from which the outcome follows."""
    return number % 3 == 0


def write_evaluation(root, tasks=("pusht_0",), trials=4, videos=4, first=0, form="current"):
    per_task = []
    for at, name in enumerate([""] if form == "one task" else tasks):
        seeds = [first + 20 * at + trial for trial in range(max(trials, videos))]
        paths = [f"videos/{name}/eval_episode_{trial}.mp4".replace("//", "/") for trial in range(videos)]
        for path, seed in zip(paths, seeds, strict=False):
            write_video(root / path, [stamp(seed, step) for step in range(6)], rate=10)
        rows = [
            {"episode_ix": ix, "sum_reward": seed / 2, "max_reward": 1.0, "success": has_succeeded(seed), "seed": seed}
            for ix, seed in enumerate(seeds[:trials])
        ]
        metrics = {"video_paths": [f"outputs/eval/2026-01-01/run/{path}" for path in paths]}
        if form != "lists":
            metrics["per_episode"] = rows
        if form != "one task":
            for key, own in ("successes", "success"), ("sum_rewards", "sum_reward"), ("max_rewards", "max_reward"):
                metrics[key] = [row[own] for row in rows]
        group, _, number = name.rpartition("_")
        per_task.append({"task_group": group, "task_id": int(number or 0), "metrics": metrics})
    totals = {"pc_success": 50.0, "eval_s": 1.5}
    info = metrics | {"aggregated": totals} if form == "one task" else {"per_task": per_task, "overall": totals}
    root.mkdir(parents=True, exist_ok=True)
    (root / "eval_info.json").write_text(json.dumps(info, indent=2))
    return root


def edit_evaluation(root, change):
    """`change` gets the metrics of the first task."""
    info = json.loads((root / "eval_info.json").read_text())
    change(info["per_task"][0]["metrics"])
    (root / "eval_info.json").write_text(json.dumps(info))
