"""A recipe: plain data that says what an export is made of."""

import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ...loaders.errors import DatasetError
from ...loaders.readers import decode_text, parse_object, read_text
from ...loaders.sources import Folder
from . import recipe_values as values

FORMATS = ("lerobot-v3.0", "lerobot-v2.1")
TRAINERS = ("act", "openpi", "gr00t")
TRAIN, VALIDATION = "train", "validation"
ALWAYS_SHOWN: dict[str, object] = {"fields": None, "shift": {}, "rate": None, "size": None, "validation": None}


@dataclass(frozen=True)
class Recipe:
    """Every key is optional. docs/recipes.md describes them."""

    fields: Mapping[str, tuple[str, ...]] | None = None
    """It gives the selectors of each feature. With None, the features are proposed from the source."""
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    leave_out: tuple[str, ...] = ()
    shift: Mapping[str, int] = field(default_factory=dict)
    flip: Mapping[str, str] = field(default_factory=dict)
    swap_red_blue: tuple[str, ...] = ()
    for_episodes: tuple["Recipe", ...] = ()
    """Each has `episodes`, and the shifts, flips and swaps that only those get."""
    episodes: tuple[int, ...] = ()
    rate: float | None = None
    size: tuple[int, int] | None = None
    fit: str | None = None
    validation: float | None = None
    splits: Mapping[str, str] = field(default_factory=dict)
    trainer: str | None = None
    scores: Mapping[str, str] = field(default_factory=dict)
    format: str | None = None
    fps: float | None = None
    """This is the rate at which the source was recorded. Only `rate` resamples."""
    task: str | None = None
    """Only episodes that have no task get this one."""
    only_kept: bool = False
    by_segment: bool = False
    reencode: bool = False
    cut_missing: bool = False
    allow: tuple[str, ...] = ()
    """The errors of these checks do not stop the export."""
    sources: tuple["Recipe", ...] = ()
    """If there are any, each source has one, with the keys in which it differs."""

    @classmethod
    def from_json(cls, value: object, where: str = "The recipe") -> "Recipe":
        """Raises DatasetError. Whether the recipe fits a source is not known until it is laid out."""
        try:
            return _read(value, READERS)
        except ValueError as error:
            cause, _, hint = str(error).partition(". Did you mean ")
            remedy = f"Did you mean {hint}" if hint else "Correct it, and try again."
            raise DatasetError(where, f"it {cause}".removeprefix("it has an error: ").rstrip("."), remedy) from None

    def as_json(self, *, whole: bool = False) -> dict[str, Any]:
        """Leaves out what is unset, unless `whole` asks for the main keys in any case."""
        written = {key: _plain(value) for key, value in self._given().items()}
        if self.fields is not None:
            written["fields"] = {name: own[0] if len(own) == 1 else list(own) for name, own in self.fields.items()}
        return (ALWAYS_SHOWN if whole else {}) | written

    def _given(self) -> dict[str, Any]:
        unset = Recipe()
        keys = (each.name for each in fields(self))
        return {key: getattr(self, key) for key in keys if getattr(self, key) != getattr(unset, key)}

    def with_options(self, **options: object) -> "Recipe":
        """Lays a command's options over it. One that is None, false or empty was not given."""
        recipe = self
        for key, value in options.items():
            if value is None or value is False or (isinstance(value, str | tuple) and not value):
                continue
            try:
                read: Any = READERS[key](value)
            except ValueError as error:
                raise DatasetError(f"--{key.replace('_', '-')}", f"it {error}", "Give another.") from None
            if isinstance(read, tuple):
                read = (*getattr(recipe, key), *read)
            recipe = replace(recipe, **{key: read})
        return recipe

    def of_source(self, number: int) -> "Recipe":
        """Returns it as it holds for one of the sources."""
        if not self.sources:
            return self
        own = self.sources[number]._given()
        own["leave_out"] = (*self.leave_out, *own.get("leave_out", ()))
        return replace(self, sources=(), **own)

    @property
    def is_v2(self) -> bool:
        return self.format == FORMATS[1]

    @property
    def version(self) -> str:
        return (self.format or FORMATS[0]).removeprefix("lerobot-")


def _plain(value: object) -> object:
    if isinstance(value, Recipe):
        return value.as_json()
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, tuple) else value


def _read(value: object, readers: Mapping[str, values.Reader[object]]) -> Recipe:
    given: dict[str, Any] = values.keys_of(value, readers)
    return Recipe(**given)


def _for_episodes(value: object) -> Recipe:
    entry = _read(value, MEND_READERS | {"episodes": values.list_of(values.episode)})
    if not entry.episodes:
        raise ValueError("has an entry that names no episodes")
    return entry


TEXTS = values.list_of(values.text)
MEND_READERS: dict[str, values.Reader[object]] = {
    "shift": values.by_name(values.shift),
    "flip": values.by_name(values.one_of("vertical", "horizontal", "both")),
    "swap_red_blue": TEXTS,
}
SOURCE_READERS = MEND_READERS | {
    "fields": values.by_name(TEXTS),
    "leave_out": TEXTS,
    "for_episodes": values.list_of(_for_episodes),
    "splits": values.by_name(values.one_of(TRAIN, VALIDATION)),
    "fps": values.rate,
    "task": lambda value: values.text(value).strip() or None,
}
"""Each source of a merge may have these keys for itself."""
READERS = SOURCE_READERS | {
    "names": values.by_name(TEXTS),
    "rate": values.rate,
    "size": values.size,
    "fit": values.one_of("pad", "crop"),
    "validation": values.share,
    "trainer": values.one_of(*TRAINERS),
    "scores": values.by_name(values.text),
    "format": values.one_of(*FORMATS),
    "allow": TEXTS,
    "sources": values.list_of(lambda value: _read(value, SOURCE_READERS)),
    **dict.fromkeys(("only_kept", "by_segment", "reencode", "cut_missing"), values.flag),
}


def read_recipe(path: str | os.PathLike[str]) -> Recipe:
    folder, name = os.path.split(os.path.abspath(os.path.expanduser(path)))
    return _from_text(read_text(Folder(folder), name), os.fspath(path))


def parse_recipe(data: bytes, name: str) -> Recipe:
    return _from_text(decode_text(data, name), name)


def _from_text(text: str, name: str) -> Recipe:
    def refuse_repeats(pairs: list[tuple[str, object]]) -> None:
        for key, count in Counter(key for key, _ in pairs).most_common(1):
            if count > 1:
                raise DatasetError(name, f"the key {key!r} is there twice", "Keep one, or join the two.")

    given = parse_object(text, name)
    # JSON keeps only the last value of a repeated key, which would lose a line of the recipe unnoticed.
    json.loads(text, object_pairs_hook=refuse_repeats)
    return Recipe.from_json(given, name)


def one_for_all(recipes: Sequence[Recipe]) -> Recipe:
    """Joins a recipe for each source. What concerns the whole export may be given in any of them, or alike in all."""
    if len(recipes) < 2:
        return recipes[0] if recipes else Recipe()
    shared: dict[str, Any] = {}
    sources = []
    for recipe in recipes:
        if recipe.sources:
            raise DatasetError("--recipe", "a recipe with `sources` is for all sources", "Give it alone.")
        given = recipe._given()
        sources.append(Recipe(**{key: value for key, value in given.items() if key in SOURCE_READERS}))
        for key in given.keys() - SOURCE_READERS.keys():
            if shared.setdefault(key, given[key]) != given[key]:
                cause = f"the recipes differ in {key}, which holds for the whole export"
                raise DatasetError("--recipe", cause, "Give it in one of them, or alike in all.")
    return Recipe(**shared, sources=tuple(sources))
