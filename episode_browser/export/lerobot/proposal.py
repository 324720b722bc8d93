"""Proposes the features of an export whose recipe names none."""

import re
from collections.abc import Callable, Iterable, Sequence

from ...analysis.meaning import Meanings
from ...loaders.errors import short_list
from ...loaders.model import Dataset, Role
from .layout import CAMERA_PREFIX, INDEX_COLUMNS, RESERVED, SUBTASK_INDEX, group_by_reason, safe_name
from .recipe import Recipe
from .schema import CameraField, Mismatch, Schema, SignalField
from .selectors import Selection
from .vectors import VECTORS, Hints, Vector, choose

REDUNDANT_PREFIX = re.compile(r"^(?:(?:observations?|obs|images?|videos?|cameras?)\.)+")
SIMULATOR_SETTINGS = {"env_args", "env_info", "env"}
TAKEN_FOR_NUMBERS = ("observation", "action")
"""LeRobot expects numbers or pictures in a feature whose name begins so."""


class Proposal:
    """An episode that differs in what a policy trains on is a mismatch. Any other field that differs is left out."""

    def __init__(
        self,
        schema: Schema,
        datasets: Sequence[Dataset],
        meanings: Meanings,
        recipe: Recipe,
        name_episodes: Callable[[list[int]], str],
    ) -> None:
        self._schema, self._datasets, self._name_episodes = schema, datasets, name_episodes
        self._relations, self._meanings = schema.relations(), meanings
        self.fields: dict[str, list[Selection]] = {}
        self.left_out = schema.obstacles(is_v2=recipe.is_v2)
        self.mismatches: list[Mismatch] = []
        """These are about fields that too few episodes have to be proposed."""
        self.notes: list[str] = []
        signals = {name: signal for name, signal in schema.signals.items() if name not in recipe.leave_out}
        joined = [name for role in VECTORS for name in self._add_vector(role, signals)]
        passed = {*joined, *recipe.leave_out, *self.left_out}
        for name, signal in signals.items():
            if name not in passed:
                self._add_signal(signal)
        for name, camera in schema.cameras.items():
            if name not in passed and self._is_common(camera):
                self._add(CAMERA_PREFIX + REDUNDANT_PREFIX.sub("", safe_name(name)), name)
        for name, text in sorted(schema.texts.items()):
            if name not in passed and self._is_uniform(name, schema.absences(name, text.present)):
                self._add(("text." if name.startswith(TAKEN_FOR_NUMBERS) else "") + safe_name(name), name)

    def _add(self, name: str, field: str) -> None:
        while name in RESERVED or name in VECTORS.values() or name in self.fields:
            name += "_"
        self.fields[name] = [Selection(field)]

    def _differences(self, source: SignalField | CameraField) -> list[Mismatch]:
        return [*self._schema.absences(source.name, source.present), *source.mismatches()]

    def _is_common(self, source: SignalField | CameraField) -> bool:
        """Returns whether at least half of all episodes have the field. If not, those that do are mismatches."""
        if is_rare := self._schema.is_rare(source.present):
            self.mismatches += self._differences(source)
        return not is_rare

    def _is_uniform(self, name: str, differences: Iterable[Mismatch]) -> bool:
        """Leaves the field out if any episode differs."""
        for first in differences:
            episodes = self._name_episodes(first.indices)
            self.left_out[name] = f"It is not alike in all episodes. See {episodes}: {first.message}"
            return False
        return True

    def _add_vector(self, role: Role, signals: dict[str, SignalField]) -> list[str]:
        """Returns the fields that need no column of their own."""
        name, datasets = VECTORS[role], self._datasets
        widths = {own: each.form.width for own, each in signals.items() if each.role is role and each.form.width}
        hints = Hints(
            self._relations,
            datasets[0].layout.roles,
            {own for own, known in self._meanings.fields.items() if all(each.is_gripper for each in known.meanings)},
            is_simulated=any(SIMULATOR_SETTINGS & each.metadata.keys() for each in datasets),
            has_lerobot_state=VECTORS[Role.STATE] in self._schema.signals,
        )
        vector = choose(role, widths, hints)
        joined = [own for own in vector.parts if self._is_common(signals[own])]
        chosen = [Selection(own) if own == name else self._without_clocks(signals[own]) for own in joined]
        self._add_vector_notes(role, vector, chosen)
        if not chosen:
            return []
        self.fields[name] = chosen
        if any("modality" in each.metadata for each in datasets):  # GR00T finds the parts by their own columns
            return [name]
        return [each.field for each in chosen if each.columns is None]

    def _without_clocks(self, signal: SignalField) -> Selection:
        labels = signal.form.labels
        kept = tuple(at for at, label in enumerate(labels) if (signal.name, label) not in self._relations.clocks)
        has_clocks = 0 < len(kept) < len(labels) and len(set(labels)) == len(labels)
        return Selection(signal.name, kept if has_clocks else None)

    def _add_vector_notes(self, role: Role, vector: Vector, chosen: list[Selection]) -> None:
        name, passed_over = VECTORS[role], dict(vector.passed_over)
        for field, columns in chosen:
            labels = self._schema.signals[field].form.labels
            lost = [label for at, label in enumerate(labels) if columns and at not in columns]
            passed_over |= {f"{field}[{label}]": "a clock" for label in lost}
        if not chosen:
            self.notes.append(f"No signal was recognised as the {role}, so the export has no {name}.")
        if vector.is_guess:
            self.notes.append(f"What goes into {name} is a guess. To change it, give the recipe's fields.")
        if passed_over:
            listed = "; ".join(f"{short_list(names, 4)} ({why})" for why, names in group_by_reason(passed_over).items())
            effect = "learn" if role is Role.ACTION else "see"
            self.notes.append(f"Not in {name}, so a policy will not {effect} it: {listed}.")

    def _add_signal(self, signal: SignalField) -> None:
        name, form, role = signal.name, signal.form, signal.role
        if role in (Role.COUNTER, Role.TIME) and name in (*INDEX_COLUMNS, SUBTASK_INDEX):
            if "episode_index" not in self._schema.signals:  # in LeRobot's own rows, the new ones mean the same
                self.left_out[name] = "It is renumbered, and the timestamps are evenly spaced on the frame grid."
        elif role is Role.TIME:
            self.left_out[name] = "It is replaced by timestamps that are evenly spaced on the frame grid."
        elif form.is_stream and role in (Role.COUNTER, Role.CALIBRATION):
            self.left_out[name] = "It is only the stamp or the calibration of a log's messages."
        elif self._is_uniform(name, self._differences(signal)):
            self._add("next.reward" if name in ("reward", "rewards") else safe_name(name), name)
