"""Parts and joins of arrays that have not been read."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ...errors import DatasetError
from ...readers.steps import Array
from ..inference.assembly import Stored

Rows = range | Array


def picked(array: Stored, rows: Rows) -> Stored:
    """Returns a view of these rows, which must ascend."""

    def read(span: range) -> Array:
        own = rows[span.start : span.stop]
        if isinstance(own, range):
            return array.rows(own)
        return np.asarray(array.rows(range(own[0], own[-1] + 1))[own - own[0]])

    return replace(array, shape=(len(rows), *array.shape[1:]), read=read)


def inner(array: Stored, row: int) -> Stored:
    """Returns a view of one row, whose own first axis is time."""
    whole = cache(lambda: array.rows(range(row, row + 1))[0])
    return replace(array, shape=array.shape[1:], read=lambda span: whole()[span.start : span.stop])


def joined(pieces: Sequence[Stored]) -> Stored:
    """Returns a view of the pieces, one after another."""
    first, starts = pieces[0], np.cumsum([0, *(piece.shape[0] for piece in pieces)]).tolist()
    if other := next((piece for piece in pieces if piece.shape[1:] != first.shape[1:]), None):
        cause = f"{first.name} has another shape than in {first.file}"
        raise DatasetError(other.file, cause, "Move one of the two files out of this folder.")

    def read(span: range) -> Array:
        spans = (
            range(max(span.start - start, 0), min(span.stop - start, piece.shape[0]))
            for piece, start in zip(pieces, starts, strict=False)
        )
        return np.concatenate([piece.rows(own) for piece, own in zip(pieces, spans, strict=True) if own])

    return replace(first, shape=(starts[-1], *first.shape[1:]), read=read)


def side_by_side(name: str, columns: Sequence[Stored], labels: list[str]) -> Stored:
    first, dtype = columns[0], np.result_type(*(column.dtype for column in columns))
    shape = first.shape[0], len(columns)

    def read(span: range) -> Array:
        return np.column_stack([column.rows(span) for column in columns])

    return Stored(name, first.file, shape, dtype, read, labels=labels)
