"""LeRobot's own commands for training on some episodes, and for deleting the others."""

import glob
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from ...model.dataset import Command

FOLDER_PLACEHOLDER = "DATASET_FOLDER"
LONGEST_ARGUMENT = 131_072  # on Linux
NEEDS_OLDER_LEROBOT = "Current LeRobot refuses v2 data, so this needs a release that reads it, such as 0.3.3."


@dataclass(frozen=True)
class LocalCopy:
    """The folder that the commands work on."""

    repository: str
    root: str
    download: Command | None = None
    caution: str = ""
    revision: str | None = None
    """LeRobot fetches from this revision any file that the folder lacks."""

    @property
    def options(self) -> dict[str, str]:
        return {"repo_id": self.repository, "root": self.root} | ({"revision": self.revision} if self.revision else {})


def training_commands(
    copy: LocalCopy, major: int, keep: Sequence[int], drop: Sequence[int], statistics: str | None
) -> list[Command]:
    """`statistics` is the path of the whole dataset's statistics, if it has them."""
    if not keep:  # its tools refuse to delete every episode, and may take an empty list for all
        return []
    commands = [copy.download] if copy.download else []
    if major > 2:
        commands.append(_train(copy, keep, statistics))
    arguments = ", ".join(f"{name}={value!r}" for name, value in copy.options.items())
    code = f"LeRobotDataset({arguments}, episodes={_list(keep)})"
    caution = _joined(copy.caution, NEEDS_OLDER_LEROBOT if major == 2 else "")
    commands.append(Command("Load them in Python", code, caution))
    if drop and major > 2:
        commands.append(_delete(copy, drop))
    return commands


def local_copy(location: str, revision: str | None) -> LocalCopy:
    """A Hub dataset is fetched first: the edit tool takes no revision, and the others prefer any copy they have."""
    if hub := re.fullmatch(r"hf://datasets/([^/]+/([^/]+))(?:/(.+))?", location):
        repository, folder, inner = hub[1], f"{hub[2]}-{(revision or '')[:7]}", hub[3]
        words = ["hf", "download", repository, "--repo-type", "dataset", "--revision", revision or "main"]
        words += ["--local-dir", folder, *(["--include", f"{glob.escape(inner)}/*"] if inner else [])]
        caution = "A later commit may number the episodes differently. Run the other commands from the same folder."
        download = Command("Fetch the commit that was reviewed", shlex.join(words), caution)
        return LocalCopy(repository, f"{folder}/{inner}" if inner else folder, download, revision=revision)
    repository = "local/" + re.sub(r"[^\w.-]+", "_", re.split(r"[/\\]", location)[-1], flags=re.ASCII)
    if os.path.isabs(location):
        return LocalCopy(repository, location)
    return LocalCopy(
        repository, FOLDER_PLACEHOLDER, caution=f"Put the dataset's folder in place of {FOLDER_PLACEHOLDER}."
    )


def _train(copy: LocalCopy, keep: Sequence[int], statistics: str | None) -> Command:
    options = copy.options | {"episodes": _list(keep)}
    flags = [f"--dataset.{name}={shlex.quote(value)}" for name, value in options.items()]
    caution = _joined(
        copy.caution,
        "Add your policy's options.",
        f"Dropped episodes still count in {statistics}." if statistics else "",
        "The list is too long for a shell, so use it from Python." if len(flags[-1]) > LONGEST_ARGUMENT else "",
    )
    return Command("Train on these episodes", f"lerobot-train {' '.join(flags)}", caution)


def _delete(copy: LocalCopy, drop: Sequence[int]) -> Command:
    # Without a new name and folder, the tool moves the original aside before it checks anything.
    words = ["lerobot-edit-dataset", "--repo_id", copy.repository, "--new_repo_id", f"{copy.repository}_filtered"]
    words += ["--root", copy.root, "--new_root", f"{copy.root}_filtered"]
    words += ["--operation.type", "delete_episodes", "--operation.episode_indices", _list(drop)]
    caution = _joined(copy.caution, "The copy's episodes are renumbered, so links and lists do not carry over.")
    return Command("Write a copy without the others", shlex.join(words), caution)


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _list(episodes: Sequence[int]) -> str:
    return f"[{','.join(map(str, sorted(set(episodes))))}]"
