"""What a user has changed in a dataset's recipe. Lines for single episodes follow their recordings, as reviews do."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, field
from typing import Any

from ...corrections import Corrections
from ...curation.reviews.catalogue import Catalogue, Fingerprint, Place
from ...curation.reviews.matching import Status, match
from ...curation.reviews.on_demand import read_until_matched
from ...export.lerobot import Recipe
from ...loaders.errors import DatasetError

Json = dict[str, Any]
OF_THE_PAGE = ("allow", "only_kept")
"""An error must be allowed anew each time, and the link says which episodes are meant."""

_EDITING = threading.RLock()


@dataclass
class Line:
    """An item of `for_episodes`."""

    recordings: list[Fingerprint]
    changes: Json


@dataclass
class Draft:
    """The recipe as JSON, with its `for_episodes` apart."""

    catalogue: Catalogue
    keys: Json = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)

    def episodes_of(self, line: Line) -> list[int]:
        """Returns the present numbers of those of its recordings that are found for certain."""
        found = (match(seen, self.catalogue).episode for seen in line.recordings)
        return sorted({episode for episode in found if episode is not None})

    def as_json(self) -> Json:
        lines = [{"episodes": found} | line.changes for line in self.lines if (found := self.episodes_of(line))]
        return self.keys | ({"for_episodes": lines} if lines else {})

    def add_line(self, episodes: list[int], changes: Json) -> None:
        """Raises DatasetError for a number that the dataset does not have."""
        if not (self.lines and self.lines[-1].changes == changes):
            self.lines.append(Line([], changes))
        for episode in sorted(set(episodes) - set(self.episodes_of(self.lines[-1]))):
            self.catalogue.read(episode)
            self.lines[-1].recordings.append(self.catalogue.fingerprint(episode))

    def find_recordings(self) -> None:
        """Reads as many episodes as it takes to tell where the lines' recordings are now."""
        recordings, catalogue = [seen for line in self.lines for seen in line.recordings], self.catalogue

        def statuses() -> Iterator[Status]:
            return (match(seen, catalogue).status for seen in recordings)

        read_until_matched(catalogue, [seen.episode for seen in recordings], statuses, len(catalogue.dataset))


class RememberedRecipe:
    """Each split has its own, which all tabs share."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._stored = Corrections("recipes", ascii((catalogue.dataset.identity, catalogue.dataset.split)))

    def read(self) -> Draft:
        """Raises DatasetError."""
        return self.draft_of(self._stored.read())

    def draft_of(self, stored: Json) -> Draft:
        keys = dict(stored)
        try:
            lines = [Line(list(map(_fingerprint, rows)), dict(own)) for rows, own in keys.pop("recordings", [])]
        except (TypeError, ValueError) as error:
            raise DatasetError("The remembered recipe", "it is damaged", "Go back to the proposal.") from error
        draft = Draft(self._catalogue, keys, lines)
        Recipe.from_json(draft.as_json(), "The remembered recipe")
        return draft

    def edit(self, change: Callable[[Draft], object]) -> None:
        """Raises DatasetError, and stores nothing, if the result is no recipe. It need not fit the dataset."""
        with _EDITING:
            change(draft := self.read())
            self.replace(draft)

    def replace(self, draft: Draft) -> Json:
        """Returns what was stored before, which `draft_of` takes."""
        keys = Recipe.from_json(draft.as_json()).as_json() | dict.fromkeys((*OF_THE_PAGE, "for_episodes"))
        keys["recordings"] = [(list(map(astuple, line.recordings)), line.changes) for line in draft.lines] or None
        with _EDITING:
            before = self._stored.read()
            self._stored.update(dict.fromkeys(before) | keys)
        return before


def _fingerprint(row: list[Any]) -> Fingerprint:
    episode, revision, listing, content, length, pictures, places = row
    return Fingerprint(episode, revision, listing, content, length, pictures, tuple(Place(*each) for each in places))
