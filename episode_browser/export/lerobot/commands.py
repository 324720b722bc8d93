"""The commands that train on an export, and upload it."""

import re
import shlex
from pathlib import Path

from ...loaders import Command
from .choices import Options

NEEDS_OLDER_LEROBOT = "v2.1 needs a LeRobot that reads it, such as 0.3.3."


def commands_for(folder: Path, options: Options) -> list[Command]:
    name = re.sub(r"[^A-Za-z0-9_]+", "-", folder.name).strip("-_")[:90] or "dataset"
    train = [
        "lerobot-train",
        f"--dataset.repo_id=local/{name}",
        f"--dataset.root={folder}",
        "--policy.type=act",
        "--policy.push_to_hub=false",
    ]
    upload = ["hf", "upload", f"YOUR_NAME/{name}", str(folder), "--repo-type", "dataset", "--private"]
    tag = ["hf", "repos", "tag", "create", f"YOUR_NAME/{name}", options.version, "--repo-type", "dataset"]
    return [
        Command(
            "Train on it",
            shlex.join(train),
            f"ACT is one of several policies. {NEEDS_OLDER_LEROBOT * options.is_v2}".strip(),
        ),
        Command(
            "Upload it",
            f"{shlex.join(upload)} && {shlex.join(tag)}",
            "Put your Hub name in place of YOUR_NAME. LeRobot needs the tag.",
        ),
    ]
