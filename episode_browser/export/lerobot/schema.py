"""One schema for all chosen episodes: the form that most give each field, and the episodes that differ from it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ...loaders.errors import short_list
from ...loaders.model import Role
from ...summary import counted
from .outline import CameraForm, Outline, SignalForm
from .relations import Relations

Form = TypeVar("Form", bound=Hashable)

Misfit = tuple[list[int], str]
"""Some episodes, by their places among the chosen ones, and a sentence about each of them."""


@dataclass
class Column(Generic[Form]):
    """One field of the sources, with the episodes that have it in each form."""

    name: str
    episodes: dict[Form, list[int]] = field(default_factory=lambda: defaultdict(list))

    @property
    def present(self) -> set[int]:
        return {place for places in self.episodes.values() for place in places}

    def alike(self, key: Callable[[Form], Hashable]) -> list[list[Form]]:
        """Its forms, grouped by `key`. The group of most episodes comes first, and in a tie the earliest."""
        groups = defaultdict[Hashable, list[Form]](list)
        for form in self.episodes:
            groups[key(form)].append(form)
        return sorted(groups.values(), key=lambda forms: -len(self.having(forms)))

    def having(self, forms: Iterable[Form]) -> list[int]:
        return sorted(place for form in forms for place in self.episodes[form])


class SignalColumn(Column[SignalForm]):
    @property
    def usual(self) -> list[SignalForm]:
        """The forms that can be written as one. They may differ in their type and in the order of their names."""
        return self.alike(_signal_key)[0]

    @property
    def form(self) -> SignalForm:
        return self.usual[0]

    @property
    def role(self) -> Role:
        return self.alike(lambda form: form.role)[0][0].role

    def misfits(self) -> Iterator[Misfit]:
        usual, *others = self.alike(_signal_key)
        for forms in others:
            own, wanted = _told_apart(forms[0], usual[0])
            yield self.having(forms), f"Its {self.name} has {own}, but {wanted} in {_others(self.having(usual))}."


class CameraColumn(Column[CameraForm | str]):
    @property
    def usual(self) -> list[CameraForm]:
        groups = ([form for form in forms if isinstance(form, CameraForm)] for forms in self.alike(_camera_key))
        return next(filter(None, groups), [])

    def misfits(self) -> Iterator[Misfit]:
        usual = self.usual
        for form, places in self.episodes.items():
            if isinstance(form, str):
                yield places, form
            elif form not in usual:
                own, wanted = _described(form), _described(usual[0])
                if own == wanted:
                    own, wanted = "stored with one depth scale", "with another"
                yield places, f"Its {self.name} is {own}, but {wanted} in {_others(self.having(usual))}."


class Schema:
    """Takes the outlines in order, and keeps only what differs between them."""

    def __init__(self) -> None:
        self.readable: list[int] = []
        self.signals: dict[str, SignalColumn] = {}
        self.cameras: dict[str, CameraColumn] = {}
        self.texts: dict[str, Column[None]] = {}
        self.unusable: dict[str, str] = {}
        self._inside, self._clocks = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        self._timed, self._moving = Counter[str](), set[str]()

    def add(self, place: int, outline: Outline) -> None:
        self.readable.append(place)
        for name, signal in outline.signals.items():
            self.signals.setdefault(name, SignalColumn(name)).episodes[signal].append(place)
        for name, camera in outline.cameras.items():
            self.cameras.setdefault(name, CameraColumn(name)).episodes[camera].append(place)
        for name in outline.texts:
            self.texts.setdefault(name, Column(name)).episodes[None].append(place)
        self.unusable |= outline.unusable
        self._inside.update(outline.relations.inside)
        self._clocks.update(outline.relations.clocks)
        self._timed.update(outline.relations.timed)
        self._moving |= outline.relations.moving

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.cameras, *self.signals, *self.texts, *self.unusable]))

    def relations(self) -> Relations:
        """Those that hold in every episode that has the signal. A signal moves if it does in any."""
        counts = {name: len(column.present) for name, column in self.signals.items()}
        return Relations(
            frozenset(pair for pair, count in self._inside.items() if count == counts[pair[0]]),
            frozenset(self._moving),
            frozenset(pair for pair, count in self._clocks.items() if count == counts[pair[0]]),
            frozenset(name for name, count in self._timed.items() if count == counts[name]),
        )

    def is_rare(self, present: set[int]) -> bool:
        return 2 * len(present) < len(self.readable)

    def absences(self, name: str, present: set[int]) -> Iterator[Misfit]:
        """Names the smaller side, since that is the one to drop."""
        lacking = [place for place in self.readable if place not in present]
        if self.is_rare(present):
            yield sorted(present), f"It has {name}, which is missing from {_others(lacking)}."
        elif lacking:
            yield lacking, f"It lacks {name}, which is in {_others(list(present))}."


def _others(places: list[int]) -> str:
    return counted(len(places), "other episode")


def _signal_key(form: SignalForm) -> Hashable:
    names: Hashable = form.names if form.width > 1 else None
    if form.has_unique_names and len(form.shape) == 1:
        names = frozenset(form.names or ())
    return form.shape, names, form.categories, form.has_texts


def _told_apart(own: SignalForm, usual: SignalForm) -> tuple[str, str]:
    if own.names and usual.names and (extra := set(own.names) ^ set(usual.names)):
        only_own, only_usual = ([name for name in form.names or () if name in extra] for form in (own, usual))
        if only_own and only_usual:
            return f"the dimensions {short_list(only_own)}", short_list(only_usual)
        return (
            f"{own.width} dimensions",
            f"{usual.width}, {'without' if only_own else 'with'} {short_list(sorted(extra))},",
        )
    if own.shape != usual.shape:
        return f"the shape {' × '.join(map(str, own.shape))}", " × ".join(map(str, usual.shape))
    if own.names != usual.names and own.width > 1:
        return f"the dimensions {short_list(own.names or ['unnamed'])}", short_list(usual.names or ["unnamed ones"])
    return f"values that mean {short_list(own.categories or ['numbers'])}", short_list(usual.categories or ["numbers"])


def _camera_key(form: CameraForm | str) -> Hashable:
    if isinstance(form, str):
        return None
    # Depth video holds codes and depth images hold distances, so the two cannot share a feature.
    is_coded = form.depth_scale is not None and form.storage == "video"
    return form.kind, form.size, form.depth_scale, is_coded


def _described(form: CameraForm) -> str:
    return f"{form.size[1]} × {form.size[0]} {form.kind}"
