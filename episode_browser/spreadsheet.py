"""Keeps a spreadsheet from interpreting text, by the leading apostrophe that marks a cell as text."""

from collections.abc import Callable

FORMULA_STARTS = ("=", "+", "-", "@")


def is_formula(text: str) -> bool:
    return text.startswith(("\t", "\r")) or text.lstrip().startswith(FORMULA_STARTS)


def as_cell(text: str, is_at_risk: Callable[[str], bool] = is_formula) -> str:
    return f"'{text}" if is_at_risk(text.lstrip("'")) else text


def from_cell(cell: str, is_at_risk: Callable[[str], bool] = is_formula) -> str:
    return cell.removeprefix("'") if is_at_risk(cell.lstrip("'")) else cell
