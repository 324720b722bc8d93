"""LeRobot's own commands for training on some episodes, and for deleting the others."""

import os
import re
import shlex
from collections.abc import Sequence

from ..model import Command

FOLDER_PLACEHOLDER = "DATASET_FOLDER"
LONGEST_ARGUMENT = 131_072  # on Linux


def training_commands(
    location: str, revision: str | None, major: int, keep: Sequence[int], drop: Sequence[int]
) -> list[Command]:
    if not keep:  # its tools refuse to delete every episode, and may take an empty list for all
        return []
    hub = re.fullmatch(r"hf://datasets/([^/]+/[^/]+)", location)
    root = None if hub else location if os.path.isabs(location) else FOLDER_PLACEHOLDER
    repository = (
        hub[1] if hub else "local/" + re.sub(r"[^\w.-]+", "_", re.split(r"[/\\]", location)[-1], flags=re.ASCII)
    )
    place = f"Put the dataset's folder in place of {FOLDER_PLACEHOLDER}. " * (root == FOLDER_PLACEHOLDER)
    given = {"repo_id": repository, "root": root, "revision": revision if hub else None}
    options = {name: value for name, value in given.items() if value}

    flags = [f"--dataset.{name}={shlex.quote(value)}" for name, value in (options | {"episodes": _list(keep)}).items()]
    caution = f"{place}Add your policy's options. Dropped episodes still count in meta/stats.json."
    if len(flags[-1]) > LONGEST_ARGUMENT:
        caution += " The list is too long for a shell, so use it from Python."
    arguments = ", ".join(f"{name}={value!r}" for name, value in options.items())
    commands = [
        Command("Train on these episodes", f"lerobot-train {' '.join(flags)}", caution),
        Command("Load them in Python", f"LeRobotDataset({arguments}, episodes={_list(keep)})", place.strip()),
    ]
    if drop and major > 2:
        # Without a new name and folder, the tool moves the original aside before it checks anything.
        words = ["--repo_id", repository, "--new_repo_id", f"{repository}_filtered"]
        words += ["--root", root, "--new_root", f"{root}_filtered"] if root else []
        words += ["--operation.type", "delete_episodes", "--operation.episode_indices", _list(drop)]
        caution = f"{place}The copy's episodes are numbered anew, so links and lists do not carry over."
        if hub:
            caution += f" The tool takes no commit: check that the dataset is still at {(revision or '')[:7]}."
        commands.append(
            Command("Write a copy without the others", shlex.join(["lerobot-edit-dataset", *words]), caution)
        )
    return commands


def _list(episodes: Sequence[int]) -> str:
    return f"[{','.join(map(str, sorted(set(episodes))))}]"
