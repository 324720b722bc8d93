"""The names of Atari actions. Agents number them within each game's own minimal set."""

import json
import re
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def _table() -> dict[str, Any]:
    table: dict[str, Any] = json.loads(files(__package__).joinpath("atari_actions.json").read_text(encoding="utf-8"))
    return table


def all_actions() -> list[str]:
    return str(_table()["full"]).split()


def minimal_actions(game: str) -> list[str] | None:
    """Returns a game's actions. It may be spelt `atari-ms_pacman`, `ALE/MsPacman-v5` or `MsPacman_run_1`."""
    bare = re.sub(r"^(ale/|atari[-_])|(noframeskip|deterministic)?-v\d+$|_run_\d+$", "", game.strip().lower())
    names = _table()["minimal"].get(re.sub(r"[^a-z0-9]", "", bare))
    return names.split() if names else None


def action_names(games: list[str], highest: int) -> list[str] | None:
    """Returns the actions of the first known game, unless `highest` lies outside them and so proves it wrong."""
    names = next(filter(None, map(minimal_actions, games)), None)
    return names if names and highest < len(names) else None
