"""`datasets` knows no episodes, so it is told the rows, and the tokens of a step."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from datasets import load_dataset

from .trial import run

PATCHES, BINS = 36, 1024


def _rows(folder: str, first: int, count: int, **options: Any) -> Any:
    rows = load_dataset("parquet", data_files=f"{folder}/*.parquet", split="train", streaming=True, **options)
    return (rows.with_format("arrow") if options else rows).skip(first).take(count)


def _actions(ids: Iterable[int | None]) -> list[float]:
    separators, actions = np.array([each for each in ids if each is not None]).reshape(-1, 2).T
    return list(actions - separators + BINS)


def _newest_planes(patches: Iterable[np.ndarray]) -> list[float]:
    sums = np.concatenate([row.reshape(-1, 4, 256)[:, -1].sum(axis=1) for row in patches])
    return list(sums.reshape(-1, PATCHES).sum(axis=1))


def gia_actions(folder: str, _: int, first: int, count: int) -> list[float]:
    return _actions(each for row in _rows(folder, first, count) for each in row["input_ids"])


def gia_frames(folder: str, _: int, first: int, count: int) -> list[float]:
    rows = _rows(folder, first, count)
    return _newest_planes(np.array([patch for patch in row["patches"] if patch], np.uint8) for row in rows)


def tuned_gia_actions(folder: str, _: int, first: int, count: int) -> list[float]:
    rows = _rows(folder, first, count, columns=["input_ids"])
    return _actions(each for row in rows for each in row["input_ids"][0].as_py())


def tuned_gia_frames(folder: str, _: int, first: int, count: int) -> list[float]:
    rows = _rows(folder, first, count, columns=["patches"], batch_size=2)
    return _newest_planes(row["patches"].chunk(0).flatten(recursive=True).to_numpy() for row in rows)


if __name__ == "__main__":
    run(gia_actions, gia_frames, tuned_gia_actions, tuned_gia_frames)
