"""The tables that turn `task_index` and `subtask_index` into text."""

from collections.abc import Mapping

from ...errors import DatasetError, ReadWarning, counted
from ...readers.json_files import REPAIR, parse_object, read_lines, whole_number
from ...readers.steps import Array
from ...readers.tables.columns import strings
from ...readers.tables.parquet import ParquetFile
from ...sources import Source


def read_texts(source: Source, kind: str, major: int, warnings: list[ReadWarning]) -> dict[int, str] | None:
    """Returns the table of `kind` ("task" or "subtask"), or None if the dataset has no such file."""
    paths = [f"meta/{kind}s.jsonl", f"meta/{kind}s.parquet"]
    path = next(filter(source.exists, paths if major == 2 else reversed(paths)), None)
    if path is None:
        return None
    try:
        return _from_lines(source, path, kind, warnings) if path.endswith(".jsonl") else _from_table(source, path, kind)
    except DatasetError as error:
        warnings.append(ReadWarning(str(error)))
        return {}


def _from_lines(source: Source, path: str, kind: str, warnings: list[ReadWarning]) -> dict[int, str]:
    file, texts, broken = source.name(path), dict[int, str](), []
    for number, line in read_lines(source, path):
        try:
            entry = parse_object(line, file, number)
            index, text = whole_number(entry.get(f"{kind}_index")), entry.get(kind)
            if index is None or not isinstance(text, str):
                raise DatasetError(file, f"line {number} lacks a {kind}_index or the {kind}'s text", REPAIR)
            if texts.setdefault(index, text) != text:
                raise DatasetError(file, f"line {number} gives {kind} {index} a second text; the first is used", REPAIR)
        except DatasetError as error:
            broken.append(str(error))
    if broken:
        more = f" (It has {counted(len(broken) - 1, 'more broken line')}.)" if broken[1:] else ""
        warnings.append(ReadWarning(broken[0] + more))
    return texts


def _from_table(source: Source, path: str, kind: str) -> dict[int, str]:
    file = ParquetFile(source, path)
    table = file.read()
    # Some writers keep the text as the pandas index, which has no name of its own.
    candidates = (strings(table[name]) for name in sorted(table.column_names, key=lambda name: name != kind))
    texts = next((found for found in candidates if found is not None), None)
    if texts is None or f"{kind}_index" not in table.column_names:
        raise DatasetError(file.name, f"it lacks a {kind}_index column or the {kind}s' text", "Convert it again.")
    indexes = map(whole_number, table[f"{kind}_index"].to_pylist())
    return {index: text for index, text in zip(indexes, texts, strict=True) if index is not None}


def look_up(indexes: Array, texts: Mapping[int, str]) -> list[str] | None:
    """Returns each step's text, which is empty where the table lacks it, or None if the table lacks them all."""
    found = [texts.get(index) for index in indexes.ravel().tolist()]
    if len(found) != len(indexes) or all(text is None for text in found):
        return None
    return [text or "" for text in found]
