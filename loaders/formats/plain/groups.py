"""Finds the groups of a container that are episodes."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ...model.meaning import guess_role, split_words
from ...model.signals import Role
from .boundaries import EPISODE_WORDS
from .containers import Container

PART_WORDS = {
    *("cam", "camera", "view", "image", "depth", "sensor", "robot", "arm", "joint", "agent", "player", "left", "right"),
    *("obs", "observation", "observations", "action", "actions", "state", "states", "info", "infos", "next", "meta"),
    *("metadata", "layer", "dense", "conv", "block"),
}
NUMBER = re.compile(r"[0-9]+")
MOST_PARENTS, DEEPEST = 64, 2


def episode_groups(container: Container, parent: str = "", depth: int = DEEPEST) -> list[str]:
    """Their paths; empty if it has none. They may lie in several folders, such as one for each task."""
    names = container.groups_in(parent)
    paths = {name: f"{parent}/{name}".lstrip("/") for name in names if not PART_WORDS & set(split_words(name)[:1])}
    series = defaultdict(list)
    for name, path in paths.items():
        series[NUMBER.sub("#", name)].append(path)
    pattern, members = max(series.items(), key=lambda item: (_says_episode(item[0]), len(item[1])), default=("", []))
    if _says_episode(pattern):
        return members
    is_series, groups = len(members) > 1 and "#" in pattern, list(paths.values())
    if is_series and _acts(container, members[0], is_direct=True):
        return members
    parents = groups if depth and len(groups) <= MOST_PARENTS else []
    if below := [group for path in parents for group in episode_groups(container, path, depth - 1)]:
        return below
    if is_series and 2 * len(members) > len(groups):
        return members
    return groups if len(groups) > 1 and all(_acts(container, path) for path in groups[:3]) else []


def _says_episode(pattern: str) -> bool:
    return "#" in pattern and bool(EPISODE_WORDS & set(split_words(pattern)))


def _acts(container: Container, group: str, *, is_direct: bool = False) -> bool:
    """Whether it holds actions; if `is_direct`, other than in episodes of its own."""
    if is_direct and any(_says_episode(NUMBER.sub("#", name)) for name in container.groups_in(group)):
        return False
    return any(guess_role(name, "float", 1) is Role.ACTION for name in container.contents(group).arrays)


def own_numbers(names: Sequence[str]) -> list[int] | None:
    """The number in each name, if just one place differs among them, so that adding an episode renumbers none."""
    found = [NUMBER.findall(name) for name in names]
    if len({NUMBER.sub("#", name) for name in names}) != 1 or not found[0]:
        return None
    columns = [column for column in zip(*found, strict=True) if len(set(column)) > 1] or [
        tuple(each[-1] for each in found)
    ]
    if len({tuple(column) for column in columns}) > 1 or max(map(len, columns[0])) > 7:  # longer ones are dates
        return None
    numbers = list(map(int, columns[0]))
    return numbers if len(set(numbers)) == len(names) else None
