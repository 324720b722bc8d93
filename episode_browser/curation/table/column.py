"""One column of the table of episodes."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...loaders.readers import Array
from ...loaders.sources import natural_order

Family = Literal["Episode", "Yours", "Predictions", "Look", "Motion", "Findings", "Review", "Metadata"]
Kind = Literal["number", "boolean", "date", "text", "list"]


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    family: Family
    about: str
    load: Callable[[], pa.Array]
    choices: Sequence[str] = ()
    """All the words that it can hold, in their order, if they are fixed."""

    @cached_property
    def values(self) -> pa.Array:
        """They are indexed by position, and null where nothing is known."""
        return self.load()

    @property
    def kind(self) -> Kind:
        stored = self.values.type
        if pa.types.is_integer(stored) or pa.types.is_floating(stored):
            return "number"
        if pa.types.is_temporal(stored):
            return "date"
        return "boolean" if pa.types.is_boolean(stored) else "list" if pa.types.is_list(stored) else "text"

    def commonest_items(self, most: int) -> dict[str, int]:
        """Returns the words in a column of lists, each with the number of episodes that have it."""
        pairs = zip(pc.list_parent_indices(self.values).to_pylist(), self.values.flatten().to_pylist(), strict=True)
        return dict(Counter(word for _, word in dict.fromkeys(pairs) if word).most_common(most))

    def as_floats(self) -> Array:
        """Returns a column of numbers with NaN for null."""
        return np.asarray(self.values.to_numpy(zero_copy_only=False), np.float64)

    @cached_property
    def is_blank(self) -> bool:
        """Whether no episode has anything in it."""
        if self.kind == "list":
            return not len(self.values.flatten())
        if self.family == "Review" and self.kind != "text":
            return not pc.any(self.values.cast(pa.bool_())).as_py()
        return bool(self.values.null_count == len(self.values))

    @cached_property
    def words(self) -> tuple[list[str], Array]:
        """Returns its distinct values as text, in order, and each episode's index among them, or -1."""
        texts = pc.binary_join(self.values, ", ") if self.kind == "list" else self.values
        encoded = (texts.cast(pa.date32(), safe=False) if self.kind == "date" else texts).cast(pa.string())
        encoded = encoded.dictionary_encode()
        found = encoded.dictionary.to_pylist()
        is_chosen = self.choices and self.kind == "text"
        keys = [self.choices.index(word) if is_chosen else natural_order(word.casefold()) for word in found]
        order = sorted(range(len(found)), key=keys.__getitem__)
        places = np.append(np.argsort(np.array(order, np.int64)), -1)
        return [found[at] for at in order], places[encoded.indices.fill_null(-1).to_numpy()]

    @cached_property
    def ranks(self) -> pa.Array:
        """It sorts as people expect: `run 2` before `Run 10`, a warning before an error, and a list by its length."""
        if self.kind == "list":
            return pc.list_value_length(self.values)
        return pa.array(self.words[1], mask=self.words[1] < 0) if self.kind == "text" else self.values


def numbers(values: Array, *, are_whole: bool = False) -> pa.Array:
    """NaN becomes null, since SQL takes it for greater than every number."""
    is_missing = np.isnan(values) if values.dtype.kind == "f" else None
    if is_missing is None or not is_missing.any():
        return pa.array(values.astype(np.int64) if are_whole else values)
    return pa.array(np.nan_to_num(values).astype(np.int64) if are_whole else values, mask=is_missing)


def coded(words: Sequence[str], indexes: Array) -> pa.Array:
    """A negative index stands for null."""
    return pa.array(words, pa.string()).take(pa.array(indexes, mask=indexes < 0))
