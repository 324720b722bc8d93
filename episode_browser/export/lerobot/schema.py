"""One schema for all chosen episodes: the form that most give each field, and the episodes that differ from it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from ...analysis.checks.outline import CameraForm, Outline, SignalForm
from ...analysis.checks.relations import Relations
from ...formatting import shape_text
from ...loaders.errors import counted, short_list
from ...loaders.model import Role
from ...loaders.readers import PictureKind
from .layout import MAX_AXES

Form = TypeVar("Form", bound=Hashable)


class Mismatch(NamedTuple):
    field: str
    indices: list[int]
    """These episodes differ from the rest. They are counted among the chosen ones."""
    message: str


@dataclass
class SourceField(Generic[Form]):
    """One field of the sources, with the episodes that have it in each form."""

    name: str
    episodes: dict[Form, list[int]] = field(default_factory=lambda: defaultdict(list))

    @property
    def present(self) -> set[int]:
        return {index for indices in self.episodes.values() for index in indices}

    def grouped(self, key: Callable[[Form], Hashable]) -> list[list[Form]]:
        """Groups its forms by `key`. The group with most episodes comes first, and in a tie the earliest."""
        groups = defaultdict[Hashable, list[Form]](list)
        for form in self.episodes:
            groups[key(form)].append(form)
        return sorted(groups.values(), key=lambda forms: -len(self.episodes_with(forms)))

    def episodes_with(self, forms: Iterable[Form]) -> list[int]:
        return sorted(index for form in forms for index in self.episodes[form])


class SignalField(SourceField[SignalForm]):
    @property
    def usual(self) -> list[SignalForm]:
        """Returns the forms that can be written as one. They may differ in type and in the order of their names."""
        return self.grouped(_signal_key)[0]

    @property
    def form(self) -> SignalForm:
        return self.usual[0]

    @property
    def role(self) -> Role:
        return self.grouped(lambda form: form.role)[0][0].role

    def forms_with(self, names: set[str]) -> list[SignalForm]:
        """Returns the forms in which these named dimensions can be found."""
        comparable = (form for form in self.episodes if form.categories == self.form.categories)
        return [form for form in comparable if form.has_unique_names and names.issubset(form.names or ())]

    def mismatches(self, fitting: Collection[SignalForm] = ()) -> Iterator[Mismatch]:
        """Yields the episodes whose form is neither the usual one nor among the `fitting`."""
        usual, *others = self.grouped(_signal_key)
        for group in others:
            if forms := [form for form in group if form not in fitting]:
                own, wanted = _difference(forms[0], usual[0])
                message = f"Its {self.name} has {own}, but {wanted} in {_others(self.episodes_with(usual))}."
                yield Mismatch(self.name, self.episodes_with(forms), message)


class CameraField(SourceField[CameraForm | str]):
    @property
    def usual(self) -> list[CameraForm]:
        groups = ([form for form in forms if isinstance(form, CameraForm)] for forms in self.grouped(_camera_key))
        return next(filter(None, groups), [])

    @property
    def of_any_size(self) -> list[CameraForm]:
        """Returns the usual forms, and then those that differ from them only in size."""
        usual = self.usual
        others = (form for form in self.episodes if isinstance(form, CameraForm) and form not in usual)
        return [*usual, *(form for form in others if form.kind is usual[0].kind)]

    def mismatches(self, fitting: Sequence[CameraForm] = ()) -> Iterator[Mismatch]:
        usual = fitting or self.usual
        for form, indices in self.episodes.items():
            if isinstance(form, str):
                yield Mismatch(self.name, indices, form)
            elif form not in usual:
                own, wanted = _described(form), _described(usual[0])
                if own == wanted:
                    own, wanted = "stored with one depth scale", "with another"
                message = f"Its {self.name} is {own}, but {wanted} in {_others(self.episodes_with(usual))}."
                yield Mismatch(self.name, indices, message)


class Schema:
    """Takes the outlines in order, and keeps only what differs between them."""

    def __init__(self) -> None:
        self.readable: list[int] = []
        self.signals: dict[str, SignalField] = {}
        self.cameras: dict[str, CameraField] = {}
        self.texts: dict[str, SourceField[None]] = {}
        self.unusable: dict[str, str] = {}
        self._inside, self._clocks = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        self._timed, self._moving = Counter[str](), set[str]()

    def add(self, index: int, outline: Outline) -> None:
        self.readable.append(index)
        for name, signal in outline.signals.items():
            self.signals.setdefault(name, SignalField(name)).episodes[signal].append(index)
        for name, camera in outline.cameras.items():
            self.cameras.setdefault(name, CameraField(name)).episodes[camera].append(index)
        for name in outline.texts:
            self.texts.setdefault(name, SourceField(name)).episodes[None].append(index)
        self.unusable |= outline.unusable
        self._inside.update(outline.relations.inside)
        self._clocks.update(outline.relations.clocks)
        self._timed.update(outline.relations.timed)
        self._moving |= outline.relations.moving

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.cameras, *self.signals, *self.texts, *self.unusable]))

    @property
    def labels(self) -> dict[str, tuple[str, ...]]:
        """Returns the labels of each field's dimensions. Only signals have any."""
        return {name: self.signals[name].form.labels if name in self.signals else () for name in self.names}

    def obstacles(self, *, is_v2: bool) -> dict[str, str]:
        """Returns the fields that no recipe can export, each with the reason."""
        readable = {*self.signals, *self.cameras, *self.texts}
        found = {name: reason for name, reason in self.unusable.items() if name not in readable}
        for name, signal in self.signals.items():
            if not signal.form.width or len(signal.form.shape) > MAX_AXES:
                found[name] = "LeRobot has no column of its shape."
        for name, camera in self.cameras.items():
            if camera.usual and (reason := _why_unsupported(camera.usual[0], is_v2=is_v2)):
                found[name] = reason
        return found

    def relations(self) -> Relations:
        """Returns the relations that hold in every episode that has the signal. A signal moves if it does in any."""
        counts = {name: len(signal.present) for name, signal in self.signals.items()}
        return Relations(
            frozenset(pair for pair, count in self._inside.items() if count == counts[pair[0]]),
            frozenset(self._moving),
            frozenset(pair for pair, count in self._clocks.items() if count == counts[pair[0]]),
            frozenset(name for name, count in self._timed.items() if count == counts[name]),
        )

    def is_rare(self, present: set[int]) -> bool:
        return 2 * len(present) < len(self.readable)

    def absences(self, name: str, present: set[int]) -> Iterator[Mismatch]:
        """Blames the episodes with the field or those without it, whichever are fewer and so the ones to drop."""
        if self.is_rare(present):
            lacking = [index for index in self.readable if index not in present]
            yield Mismatch(name, sorted(present), f"It has {name}, which is missing from {_others(lacking)}.")
        else:
            yield from self.lacks(name, present)

    def lacks(self, name: str, present: set[int]) -> Iterator[Mismatch]:
        if lacking := [index for index in self.readable if index not in present]:
            yield Mismatch(name, lacking, f"It lacks {name}, which is in {_others(list(present))}.")


def _why_unsupported(form: CameraForm, *, is_v2: bool) -> str | None:
    if form.kind is PictureKind.MASK:
        return "It is a mask, and LeRobot would take its numbers for colours."
    if form.kind is PictureKind.DEPTH and is_v2:
        return "It is depth, which v2.1 cannot hold."
    if form.kind is PictureKind.DEPTH and form.depth_scale is None:
        return "It is depth, which can be exported only if the source stores it as LeRobot does."
    return None


def _others(indices: list[int]) -> str:
    return counted(len(indices), "other episode")


def _signal_key(form: SignalForm) -> Hashable:
    names: Hashable = form.names if form.width > 1 else None
    if form.has_unique_names and len(form.shape) == 1:
        names = frozenset(form.names or ())
    return form.shape, names, form.categories, form.is_task_index


def _difference(own: SignalForm, usual: SignalForm) -> tuple[str, str]:
    if own.names and usual.names and (extra := set(own.names) ^ set(usual.names)):
        only_own, only_usual = ([name for name in form.names or () if name in extra] for form in (own, usual))
        if only_own and only_usual:
            return f"the dimensions {short_list(only_own)}", short_list(only_usual)
        return (
            f"{own.width} dimensions",
            f"{usual.width}, {'without' if only_own else 'with'} {short_list(sorted(extra))},",
        )
    if own.shape != usual.shape:
        return f"the shape {shape_text(own.shape)}", shape_text(usual.shape)
    if own.names != usual.names and own.width > 1:
        return f"the dimensions {short_list(own.names or ['unnamed'])}", short_list(usual.names or ["unnamed ones"])
    return f"values that mean {short_list(own.categories or ['numbers'])}", short_list(usual.categories or ["numbers"])


def _camera_key(form: CameraForm | str) -> Hashable:
    if isinstance(form, str):
        return None
    # Depth video holds codes and depth images hold distances, so the two cannot share a feature.
    is_coded = form.depth_scale is not None and form.storage == "video"
    return form.kind, form.height, form.width, form.depth_scale, is_coded


def _described(form: CameraForm) -> str:
    return f"{form.width} × {form.height} {form.kind}"
