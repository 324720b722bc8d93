"""Makes each feature of the fields and dimensions that were chosen for it, and finds the episodes that do not fit."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from ...analysis.checks.outline import CameraForm, SignalForm
from ...loaders.errors import DatasetError, short_list
from .layout import RESERVED, Dimension, Feature, Kind, Part, dimension_name, safe_name
from .proposal import TAKEN_FOR_NUMBERS
from .recipe import Recipe
from .schema import CameraField, Mismatch, Schema
from .selectors import Selection, select
from .vectors import VECTORS

LOSSLESS_PIXELS = 40_000  # a game's screen, whose every pixel counts, and which PNG packs well


def selected_fields(fields: Mapping[str, Sequence[str]], schema: Schema, recipe: Recipe) -> dict[str, list[Selection]]:
    """Looks up a recipe's fields in the schema. Raises DatasetError for what cannot be exported so."""
    labels, obstacles, found = schema.labels, schema.obstacles(is_v2=recipe.is_v2), {}
    for name, selectors in fields.items():
        _check_name(name)
        if not selectors:
            raise DatasetError("The recipe", f"the feature {name} is made of nothing", "Name a field, or remove it.")
        chosen = [select(selector, labels) for selector in selectors]
        chosen = [each for each in chosen if each.field not in recipe.leave_out]
        for field, _ in chosen:
            if field in obstacles:
                raise DatasetError("The recipe", f"{field} cannot be exported", f"{obstacles[field]} Leave it out.")
            if field not in schema.signals and (len(chosen) > 1 or name in VECTORS.values()):
                cause = f"{name} takes numbers, and {field} is a {'camera' if field in schema.cameras else 'text'}"
                raise DatasetError("The recipe", cause, f"Give {field} a feature of its own.")
            if field in schema.texts and field not in schema.signals and name.startswith(TAKEN_FOR_NUMBERS):
                cause = f"LeRobot would take the text {name} for numbers, by its name"
                raise DatasetError("The recipe", cause, f"Call it text.{name}.")
        if chosen:
            found[name] = chosen
    if not found:
        raise DatasetError("The recipe", "it leaves no field to export", "Choose at least one.")
    return found


def _check_name(name: str) -> None:
    if name in RESERVED:
        raise DatasetError("The recipe", f"the export writes {name} itself", "Give that feature another name.")
    # A proposed name may be longer than what `safe_name` keeps.
    if len(name.encode()) > 255 or safe_name(name[:100]) != name[:100] or safe_name(name[-100:]) != name[-100:]:
        remedy = f"Use letters, digits, dots, dashes and underscores, as in {safe_name(name)}."
        raise DatasetError("The recipe", f"{name[:100]!r} cannot be the name of a feature", remedy)


class FeatureMaker:
    def __init__(self, schema: Schema, recipe: Recipe) -> None:
        self._schema, self._recipe = schema, recipe
        self.mismatches: list[Mismatch] = []
        self.notes: list[str] = []

    def make(self, name: str, chosen: Sequence[Selection]) -> Feature:
        schema, field = self._schema, chosen[0].field
        if field in schema.signals:
            return self._numbers(name, chosen)
        if field in schema.cameras:
            return self._camera(name, schema.cameras[field])
        self.mismatches += schema.lacks(field, schema.texts[field].present)
        return Feature(name, "text", (Part(field),), "string")

    def _numbers(self, name: str, chosen: Sequence[Selection]) -> Feature:
        signals, dtypes = self._schema.signals, set[str]()
        parts = tuple(self._part(field, list(run), dtypes) for field, run in groupby(chosen, lambda each: each.field))
        forms, is_vector = [signals[part.field].form for part in parts], name in VECTORS.values()
        dtype = _common_dtype(dtypes)
        if len(parts) > 1:
            names = tuple(label for part, form in zip(parts, forms, strict=True) for label in _joined_names(part, form))
            return Feature(name, "numbers", parts, dtype, (len(names),), names)
        (part,), (form,) = parts, forms
        if not part.is_whole:
            names = tuple(form.labels[each.column] for each in part.dimensions)
            return Feature(name, "numbers", parts, dtype, (part.width,), names)
        if is_vector:
            return Feature(name, "numbers", parts, dtype, (part.width,), form.names)
        if form.is_task_index:
            return Feature(name, "task number", parts, "int64")
        return Feature(name, "numbers", parts, dtype, form.shape, form.names if len(form.shape) == 1 else None)

    def _part(self, field: str, chosen: Sequence[Selection], dtypes: set[str]) -> Part:
        """Adds the types in which the field is stored to `dtypes`."""
        signal = self._schema.signals[field]
        form, every = signal.form, range(signal.form.width)
        columns = [column for each in chosen for column in each.columns or every]
        names = [form.labels[column] if form.has_unique_names else None for column in columns]
        # An episode that differs only in dimensions that are not taken still fits.
        is_by_name = form.has_unique_names and all(each.columns for each in chosen)
        fitting = signal.forms_with(set(filter(None, names))) if is_by_name else signal.usual
        self.mismatches += [*self._schema.lacks(field, signal.present), *signal.mismatches(fitting)]
        dtypes.update(each.dtype for each in fitting)
        if len({each.names for each in signal.usual}) > 1 and form.width > 1:
            self.notes.append(f"Episodes order the dimensions of {field} differently, so they are matched by name.")
        dimensions = tuple(map(Dimension, columns, names))
        return Part(field, dimensions, columns == list(every), _groups_within(form, columns))

    def _camera(self, name: str, camera: CameraField) -> Feature:
        recipe, forms, parts = self._recipe, camera.usual, (Part(camera.name),)
        scale = forms[0].depth_scale if forms else None
        if recipe.size and forms and scale is None:
            forms = camera.of_any_size
        self.mismatches += [*self._schema.lacks(camera.name, camera.present), *camera.mismatches(forms)]
        if not forms:  # its frames are unreadable in every episode, which the mismatches report
            return Feature(name, "video", parts, shape=(0, 0, 3))
        height, width, storages = forms[0].height, forms[0].width, {form.storage for form in forms}
        if scale is not None:
            if recipe.size not in (None, (height, width)):
                self.notes.append(f"{camera.name} keeps its size, since scaling depth would invent distances.")
            kind: Kind = "video" if "video" in storages else "image"
            return Feature(name, kind, parts, shape=(height, width, 1), depth={"is_depth_map": True, **dict(scale)})
        self.notes += _conversion_notes(camera.name, forms)
        height, width = recipe.size or (height, width)
        fit = (recipe.fit or "pad") if any((form.height, form.width) != (height, width) for form in forms) else None
        channels = 3 if any(form.channels >= 3 for form in forms) else 1
        has_no_files = storages == {"arrays"} or fit is not None
        is_large = has_no_files and height * width > LOSSLESS_PIXELS
        # GR00T reads cameras only from video files.
        if "video" in storages or recipe.is_v2 or (channels == 3 and (recipe.reencode or is_large)):
            return Feature(name, "video", parts, shape=(height, width, 3), fit=fit)
        return Feature(name, "image", parts, shape=(height, width, channels), fit=fit)


def _common_dtype(dtypes: set[str]) -> str:
    dtype = np.result_type(*dtypes)
    return "float32" if dtype == np.float16 else dtype.name


def _groups_within(form: SignalForm, columns: Sequence[int]) -> tuple[tuple[str, range], ...]:
    """Returns the runs of these columns that belong to one of the field's groups, counted among the columns."""
    if list(columns) == list(range(form.width)):
        return form.groups
    group_of = {column: name for name, span in form.groups for column in span}
    if not group_of.keys() >= set(columns):
        return ()
    runs = ((name, list(run)) for name, run in groupby(range(len(columns)), lambda at: group_of[columns[at]]))
    return tuple((name, range(run[0], run[-1] + 1)) for name, run in runs)


def _joined_names(part: Part, form: SignalForm) -> list[str]:
    labels = form.labels if form.width > 1 or form.names else None
    return [dimension_name(part.field, labels[each.column] if labels else None) for each in part.dimensions]


def _conversion_notes(name: str, forms: list[CameraForm]) -> list[str]:
    notes, channels = [], {form.channels for form in forms}
    if min(channels) < 3 <= max(channels):
        notes.append(f"{name} is grey in some episodes and colour in others. All are written as colour.")
    if channels & {2, 4}:
        notes.append(f"The last channel of {name}, which is assumed to be transparency, is left out.")
    if dtypes := sorted({form.dtype for form in forms} - {"uint8"}):
        notes.append(f"The {short_list(dtypes)} pixels of {name} are written in 8 bits, as they are shown.")
    return notes
