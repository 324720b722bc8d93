"""GR00T's meta/modality.json, which names the parts of the state and the action."""

from dataclasses import dataclass, field

from ...errors import DatasetError, ReadWarning
from ...model.signals import Role
from ...readers.json_files import as_object, read_object, whole_number
from ...sources import Source

MODALITY = "meta/modality.json"
DEFAULT_COLUMNS = {Role.STATE: "observation.state", Role.ACTION: "action"}


@dataclass
class Modality:
    groups: dict[str, dict[str, range]] = field(default_factory=dict)
    """Maps a column to its named parts, and each part to its dimensions."""
    roles: dict[str, Role] = field(default_factory=dict)
    stored: dict[str, object] = field(default_factory=dict)

    def indexes_tasks(self, column: str, dtype: str) -> bool:
        return bool(self.stored) and column.startswith("annotation.") and dtype.startswith(("int", "uint"))


def read_modality(source: Source, warnings: list[ReadWarning]) -> Modality:
    if not source.exists(MODALITY):
        return Modality()
    try:
        modality = Modality(stored=read_object(source, MODALITY))
    except DatasetError as error:
        warnings.append(ReadWarning(str(error)))
        return Modality()
    for role, default_column in DEFAULT_COLUMNS.items():
        for name, part in as_object(modality.stored.get(role)).items():
            start, end = (whole_number(as_object(part).get(edge)) for edge in ("start", "end"))
            if start is None or end is None or start >= end:
                text = f"{source.name(MODALITY)}: {role}.{name} has no usable start and end, so it is ignored."
                warnings.append(ReadWarning(text))
                continue
            column = str(part.get("original_key") or default_column)
            modality.groups.setdefault(column, {})[name] = range(start, end)
            modality.roles.setdefault(column, role)
    return modality
