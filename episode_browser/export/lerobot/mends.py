"""Gives features the shifts, flips and swaps of a recipe."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ...loaders.errors import DatasetError, counted
from .layout import Feature, Layout
from .recipe import Recipe
from .selectors import Labels, select

Places = list[tuple[int, int]]
"""Each is the number of a feature, and of one of its dimensions."""

FLIPS = {"vertical": "flipped top to bottom", "horizontal": "flipped left to right", "both": "turned by 180°"}


class Mender:
    """A mend names a source's field or dimensions, or else an exported feature or its dimensions."""

    def __init__(self, features: Sequence[Feature], labels: Labels) -> None:
        self._features, self._labels = features, labels
        self._exported: Labels = {each.name: each.labels for each in features}
        self.unused: list[str] = []
        """These are named by a mend, but not exported."""

    def mend(self, layout: Layout, recipe: Recipe) -> None:
        layout.features = self._mended(layout.features, recipe)
        lines = defaultdict[int, list[int]](list)
        for number, line in enumerate(recipe.for_episodes):
            for episode in set(line.episodes):
                lines[episode].append(number)
        mended: dict[tuple[int, ...], list[Feature]] = {}
        for episode, numbers in lines.items():
            if (key := tuple(numbers)) not in mended:
                mended[key] = layout.features
                for number in numbers:
                    mended[key] = self._mended(mended[key], recipe.for_episodes[number])
            layout.by_episode[episode] = mended[key]

    def _mended(self, features: list[Feature], recipe: Recipe) -> list[Feature]:
        dimensions = [feature.dimensions for feature in features]
        shifts = [(self._places(selector), steps) for selector, steps in recipe.shift.items()]
        # The shift of a dimension overrides that of its field, in whichever order they are written.
        for places, steps in sorted(shifts, key=lambda each: -len(each[0])):
            for number, at in places:
                dimensions[number][at] = replace(dimensions[number][at], shift=steps)
        features = [feature.with_dimensions(own) for feature, own in zip(features, dimensions, strict=True)]
        for name, flip in recipe.flip.items():
            for number in self._cameras(name):
                features[number] = replace(features[number], flip=flip)
        for name in recipe.swap_red_blue:
            for number in self._cameras(name):
                features[number] = replace(features[number], swaps_red_blue=True)
        return features

    def _cameras(self, name: str) -> Iterator[int]:
        for number, _ in self._places(name):
            if not self._features[number].is_camera or self._features[number].depth:
                cause = f"{name} is not a colour camera, so it cannot be flipped, nor its colours exchanged"
                raise DatasetError("The recipe", cause, "Name a camera.")
            yield number

    def _places(self, selector: str) -> Places:
        used = {name for feature in self._features for name in feature.fields}
        labels = {**self._labels, **{name: own for name, own in self._exported.items() if name not in used}}
        try:
            field, columns = select(selector, labels)
        except DatasetError as error:
            # A feature may have the name of its field, and dimensions that are named anew.
            try:
                return self._in_feature(*select(selector, self._exported))
            except DatasetError:
                raise error from None
        if field in self._exported and field not in used:
            return self._in_feature(field, columns)
        places = [
            (number, at)
            for number, feature in enumerate(self._features)
            for at, (own, column) in enumerate(feature.origins)
            if own == field and (columns is None or column in columns)
        ]
        if not places:
            self.unused.append(selector)
        return places

    def _in_feature(self, name: str, columns: tuple[int, ...] | None) -> Places:
        number = list(self._exported).index(name)
        return [(number, at) for at in columns or range(len(self._features[number].dimensions))]


def described_mends(recipe: Recipe, unused: Collection[str]) -> list[str]:
    """Returns a phrase for each shift, flip and swap."""
    shifts = [
        f"{name} is taken from {counted(abs(steps), 'step')} {'later' if steps > 0 else 'earlier'}"
        for name, steps in recipe.shift.items()
        if steps and name not in unused
    ]
    flips = [f"{name} is {FLIPS[flip]}" for name, flip in recipe.flip.items() if name not in unused]
    swaps = [f"{name} has red and blue exchanged" for name in recipe.swap_red_blue if name not in unused]
    return [*shifts, *flips, *swaps]
