"""Writes and reads links. The view within an episode is the browser's to keep: see web/player/view-link.js."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Self
from urllib.parse import parse_qsl, urlencode

from .loaders.errors import DatasetError
from .loaders.model import Dataset
from .predictions import predictions_text

MOST_COMPARED = 4
OTHER_DATASETS = "bcdefgh"
PAGES = ("episode", "embed", "dataset", "compare", "judge")
USUAL_APP = "http://127.0.0.1:8501"
# A file's name may have bytes that are not UTF-8, which Python holds as surrogates. Browsers and Streamlit would
# replace them, so a link spells each one out: the byte E9 is U+FFFD and "xE9".
RAW_BYTE, ESCAPED_BYTE = re.compile("[\udc80-\udcff]"), re.compile("\ufffdx([89A-F][0-9A-F])")
FIRST_SURROGATE = 0xDC00


def escape_bytes(text: str) -> str:
    """Returns text that a link or a widget can hold. `unescape_bytes` gives it back."""
    return RAW_BYTE.sub(lambda found: f"\ufffdx{ord(found[0]) - FIRST_SURROGATE:X}", text)


def unescape_bytes(text: str) -> str:
    return ESCAPED_BYTE.sub(lambda found: chr(FIRST_SURROGATE + int(found[1], 16)), text)


@dataclass(frozen=True)
class Address:
    """It says which dataset to open."""

    source: str
    subset: str | None = None
    split: str | None = None
    revision: str | None = None
    version: str | None = None
    """It names the version's folder in an RLDS dataset with several configs."""
    layout: str | None = None
    """It is JSON."""
    predictions: str | None = None
    """It has NAME=LOCATION for each policy, with a bar between two."""

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Self | None:
        if not query.get("source"):
            return None
        return cls(**{field.name: unescape_bytes(query[field.name]) for field in fields(cls) if query.get(field.name)})

    def query(self, episode: int | None = None, step: int | None = None) -> dict[str, str]:
        parts = asdict(self) | {"episode": episode, "step": step}
        return {name: escape_bytes(str(value)) for name, value in parts.items() if value is not None}

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """Returns the address that links carry. It does not depend on the working directory or the defaults."""
        parts = dataset.linked_subset, dataset.split, dataset.revision, dataset.linked_version
        return cls(dataset.location, *parts, dataset.layout.text, predictions_text(dataset.predictions))

    def full_link(self, app: str, episode: int | None = None, step: int | None = None) -> str:
        """Links to the episode, or to the dataset if there is no episode."""
        return f"{app.rstrip('/')}/{self.dataset_link() if episode is None else self.episode_link(episode, step)}"

    def dataset_link(self) -> str:
        return f"dataset?{urlencode(self.query(), safe='/:')}"

    def episode_link(self, episode: int | None = None, step: int | None = None) -> str:
        """The link is relative to the app's root."""
        return f"episode?{urlencode(self.query(episode, step), safe='/:')}"


@dataclass(frozen=True)
class PastedLink:
    """A link to this app on any server, so that a colleague's link can be opened here."""

    page: str
    address: Address
    view: list[tuple[str, str]]
    """These are its other parameters, some of which may repeat."""

    @classmethod
    def parse(cls, text: str) -> Self | None:
        place, _, query = text.strip().partition("#")[0].partition("?")
        pairs = parse_qsl(query, keep_blank_values=True, errors="surrogateescape")
        parameters = [(escape_bytes(name), escape_bytes(value)) for name, value in pairs]
        page = place.rstrip("/").rpartition("/")[2]
        address = Address.from_query(dict(parameters))
        if not (address and place.startswith(("http://", "https://")) and page in PAGES):
            return None
        return cls(
            page.replace("embed", "episode"),
            address,
            [(name, value) for name, value in parameters if name not in asdict(address)],
        )

    def leading_to(self, address: Address) -> str:
        return f"{self.page}?{urlencode([*address.query().items(), *self.view], safe='/:')}"


def identity(query: Mapping[str, str]) -> dict[str, str]:
    """Returns the parameters that say which episode, as the link wrote them."""
    names = [*(field.name for field in fields(Address)), "episode"]
    return {name: query[name] for name in names if query.get(name)}


def episode_in(query: Mapping[str, str]) -> int | None:
    """Raises ValueError if the link's episode is not a whole number."""
    return int(query["episode"]) if query.get("episode") else None


def _address_under(prefix: str, query: Mapping[str, str]) -> Address | None:
    return Address.from_query({name.removeprefix(prefix): query[name] for name in query if name.startswith(prefix)})


def other_datasets_in(query: Mapping[str, str]) -> list[Address]:
    """Reads the datasets that `b.source`, `c.source` and so on name, such as the rollouts of other checkpoints."""
    found = (_address_under(f"{letter}.", query) for letter in OTHER_DATASETS)
    return list(dict.fromkeys(filter(None, found)))


@dataclass(frozen=True)
class Compared:
    address: Address
    episode: int


def compared_in(query: Mapping[str, str]) -> list[Compared]:
    """Reads `episodes=2,4,b:7`, where `b.source` and its like name another dataset. Repeats are left out."""
    found = []
    for item in filter(None, re.split(r"[\s,;]+", query.get("episodes", ""))):
        parts = re.fullmatch(r"(?:([b-e]):)?([0-9]{1,18})", item.lower())
        if parts is None:
            raise DatasetError("The link's episodes", f"{item[:40]!r} is not a number", "Write them as episodes=2,4.")
        prefix = f"{parts[1]}." if parts[1] else ""
        if (address := _address_under(prefix, query)) is None:
            raise DatasetError(
                "The link's episodes",
                f"the link does not say which dataset {item} is in",
                f"Add {prefix}source to the link.",
            )
        found.append(Compared(address, int(parts[2])))
    return list(dict.fromkeys(found))
