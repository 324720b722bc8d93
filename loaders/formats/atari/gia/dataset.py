"""A GIA-tokenized split, opened by finding its episodes' boundaries."""

import re
from contextlib import suppress
from dataclasses import replace

from ....errors import DatasetError, ReadWarning, counted
from ....model.dataset import Field
from ....model.episode import Episode
from ....model.signals import Role, Signal
from ....sources import Pinned
from ...hub_tables import Table, TableDataset
from ..actions import action_names
from .boundaries import find_stretches
from .episode import TOKEN_COLUMNS, TokenStream

COLUMNS = ("patches", *TOKEN_COLUMNS)
NOTE = (
    "This format keeps no rewards. A stored sequence may hold a prompt or a second game; "
    "the timeline marks where the pixels show such a join."
)


class GiaDataset(TableDataset):
    format, title = "gia", "GIA-tokenized Atari"
    bookkeeping = re.compile("first_row|tokens_per_step|action_id_shift")

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._stretches = find_stretches(self.shards, self.gaps)
        self._number_episodes(len(self._stretches))
        self.notes.append(NOTE)
        frame, action = "The newest of the four planes in patches.", "The input id after the separator, less the shift."
        tokens = "The entries of the step's tokens."
        self.schema = [
            Field("observation", "camera", "uint8", (None, None), description=frame),
            Field("action", "signal", "int64", description=action, role=Role.ACTION),
            *(Field(name, "extra", "list", (None,), description=tokens) for name in COLUMNS),
        ]
        self._lengths: list[int] | None = None
        with suppress(DatasetError):  # reported when that episode is opened
            first = self._stretches[0]  # two rows are enough to learn the layout of a step
            size = TokenStream(self.shards, replace(first, rows=first.rows[:2])).steps.size
            self._lengths = [stretch.tokens // size for stretch in self._stretches]
            self.total_steps = sum(self._lengths)

    def listed_lengths(self) -> list[int] | None:
        return self._lengths

    def listed_files(self) -> list[str]:
        return self._files_at([stretch.rows.start for stretch in self._stretches])

    def _read(self, position: int, files: Pinned) -> Episode:
        stretch = self._stretches[position]
        stream = TokenStream(self.shards, stretch)
        warnings = self._renumbering(stretch.rows.start)
        if stretch.starts_at_gap:
            text = "The rows just before this one are lost, so it may be only the end of an episode."
            warnings.append(ReadWarning(text, "short"))
        if stretch.ends_at_gap:
            warnings.append(ReadWarning("The rows just after this one are lost, so its end is missing.", "short"))
        if stream.left_over:
            text = f"Tokens that belong to no whole step are left out: {counted(stream.left_over, 'token')}."
            warnings.append(ReadWarning(text))
        actions = stream.steps.actions
        names = action_names(self.names, int(actions.max()))
        if names is None:
            text = f"Actions are shown as numbers: {self.names[0]} is not an Atari game with action {actions.max()}."
            warnings.append(ReadWarning(text))
        return stream.as_episode(position, Signal(actions, Role.ACTION, categories=names), warnings)
