"""An Atari VLM split. What its columns mean is assumed, since the code that wrote them is not published."""

import re

import numpy as np

from ....errors import ReadWarning, counted
from ....model.dataset import Field
from ....model.episode import Episode
from ....model.signals import Role
from ....readers.tables.columns import strings
from ....sources import Pinned
from ...hub_tables import Table, TableDataset
from ..actions import all_actions, minimal_actions
from .episode import Rows
from .linking import EXPLANATIONS, Rule, link_rows


class AtariVlmDataset(TableDataset):
    format, title = "atari-vlm", "Atari VLM"
    bookkeeping = re.compile("episode_rule|first_row|last_row")

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._linked = linked = link_rows(self.shards, self.gaps)
        self._number_episodes(len(linked.episodes))
        self.total_steps = sum(map(len, linked.episodes))
        self.unit = "page" if linked.rule is Rule.NONE else "episode"
        self.notes.append(f"Rule used to find episodes: {linked.rule}; {EXPLANATIONS[linked.rule]}")
        if linked.ambiguous:
            text = f"{counted(linked.ambiguous, 'row')} could be followed by several others, so episodes stop there."
            self.read_warnings.append(ReadWarning(text))
        self._actions = self._action_names()
        self._reward_role = Role.OTHER if linked.rule is Rule.NONE else Role.REWARD
        frame = "images[-1], taken to be the newest."
        action = "The row's action, numbered as in the game's own set."
        reward = "It may belong to this action or to the one before."
        self.schema = [
            Field("observation", "camera", "image", (None, None, None), description=frame),
            Field("action", "signal", "int64", labels=self._actions, description=action, role=Role.ACTION),
            Field("reward", "signal", "float32", description=reward, role=self._reward_role),
            *(
                Field(column.name, "text", "string")
                if "string" in str(column.type)[:12]
                else Field(column.name, "extra", "list" if column.type.num_fields else str(column.type))
                for column in self.shards.schema
                if column.name not in ("action", "reward")
            ),
        ]

    def listed_lengths(self) -> list[int]:
        return list(map(len, self._linked.episodes))

    def _action_names(self) -> list[str]:
        """Returns the game's own actions, then any others that occur, so that every episode numbers them alike."""
        columns = [name for name in ("action", "game_name") if name in self.shards.schema.names]
        seen: dict[str, set[str]] = {name: set() for name in ("action", "game_name")}
        for _, batch in self.shards.scan(columns, gaps=[]):
            for name in columns:
                seen[name] |= set(strings(batch[name].cast("string")) or ())
        games = sorted(seen["game_name"])
        own = next(filter(None, map(minimal_actions, games + self.names)), None) if len(games) < 2 else None
        known = own or [name for name in all_actions() if name in seen["action"]]
        return known + sorted(seen["action"] - set(known))

    def listed_files(self) -> list[str]:
        return self._files_at([rows[0] for rows in self._linked.episodes])

    def _read(self, position: int, files: Pinned) -> Episode:
        numbers = self._linked.episodes[position]
        episode = Rows(self.shards, np.array(numbers)).as_episode(position, self._actions, self._reward_role)
        episode.metadata = {"episode_rule": str(self._linked.rule), "first_row": numbers[0], "last_row": numbers[-1]}
        is_shuffled = self._linked.rule is Rule.CHAINED
        episode.read_warnings = self._renumbering(len(self.shards) if is_shuffled else numbers[-1] + 1)
        return episode
