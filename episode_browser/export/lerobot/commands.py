"""The commands that train on an export, and upload it."""

import re
import shlex
from pathlib import Path

from ...formatting import shape_text
from ...loaders.model import Command
from .layout import Layout
from .plan import Plan
from .recipe import TRAIN, VALIDATION

ENVIRONMENT_STATE = "observation.environment_state"
NEEDS_OLDER_LEROBOT = "v2.1 needs a LeRobot that reads it, such as 0.3.3."


def commands_for(folder: Path, plan: Plan) -> list[Command]:
    """A command that would not run has no text, and its caution says why."""
    name = re.sub(r"[^A-Za-z0-9_]+", "-", folder.name).strip("-_")[:90] or "dataset"
    train = [
        "lerobot-train",
        f"--dataset.repo_id=local/{name}",
        f"--dataset.root={folder}",
        "--policy.type=act",
        "--policy.push_to_hub=false",
    ]
    if VALIDATION in plan.splits:
        episodes = ",".join(map(str, plan.splits.get(TRAIN, ())))
        train.append(
            f"--dataset.eval_split={plan.eval_split}" if plan.eval_split else f"--dataset.episodes=[{episodes}]"
        )
    caution = f"ACT is one of several policies. {NEEDS_OLDER_LEROBOT if plan.recipe.is_v2 else ''}".strip()
    training = Command("Train on it", shlex.join(train), caution)
    if obstacle := _why_act_cannot_train(plan.layout):
        training = Command("No training command", "", f"LeRobot's ACT policy cannot train on it: {obstacle}.")
    upload = ["hf", "upload", f"YOUR_NAME/{name}", str(folder), "--repo-type", "dataset", "--private"]
    tag = ["hf", "repos", "tag", "create", f"YOUR_NAME/{name}", plan.recipe.version, "--repo-type", "dataset"]
    return [
        training,
        Command(
            "Upload it",
            f"{shlex.join(upload)} && {shlex.join(tag)}",
            "Put your Hub name in place of YOUR_NAME. LeRobot needs the tag.",
        ),
    ]


def _why_act_cannot_train(layout: Layout) -> str | None:
    """These limits were found with lerobot 0.7.1, which does train on integers and on grey pictures."""
    environment = layout.feature(ENVIRONMENT_STATE)
    for name in "action", "observation.state", *([ENVIRONMENT_STATE] if environment else []):
        if (feature := layout.feature(name)) is None:
            return f"there is no {name}"
        if len(feature.shape) > 1 or feature.shape == (1,):
            found = "a single value" if feature.shape == (1,) else shape_text(feature.shape)
            return f"it takes a vector of several values as {name}, and this one is {found}"
    if not layout.cameras and not environment:
        return f"it needs a camera or {ENVIRONMENT_STATE}, and there is neither"
    for camera in layout.cameras:
        if camera.depth:
            return f"it takes no depth camera, such as {camera.name}"
    return None
