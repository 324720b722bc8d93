"""A dataset's licence, wherever it states one."""

from dataclasses import dataclass

from ..errors import suppress_damage
from ..model.dataset import Dataset
from ..readers.json_files import as_object
from ..readers.text_files import read_text
from ..sources import Pinned
from .hub_tables.card import read_card

FILES = ("LICENSE", "LICENSE.txt", "LICENSE.md", "LICENCE")


@dataclass(frozen=True)
class Licence:
    name: str | None = None
    """The name is spelt as in the Hub's cards, such as apache-2.0."""
    text: str | None = None


def licence_of(dataset: Dataset) -> Licence:
    """Reads the licence from the dataset's card, its licence file or its own metadata."""
    files, name, text = Pinned(dataset.files), None, None
    if not dataset.is_one_file or files.is_remote:  # the files beside a local one may be of anything
        with suppress_damage():
            text = next((read_text(files, path) for path in FILES if files.exists(path)), None)
            given = read_card(files).get("license")
            name = ", ".join(map(str, given)) if isinstance(given, list) else given
    stated = as_object(dataset.metadata.get("redistributionInfo")).get("license") or dataset.metadata.get("license")
    return Licence(
        name if isinstance(name, str) and name else None,
        text or (stated if isinstance(stated, str) and stated else None),
    )
