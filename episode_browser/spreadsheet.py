"""Keeps a spreadsheet from running text that looks like a formula."""

FORMULA_STARTS = ("=", "+", "-", "@")


def _needs_quote(text: str) -> bool:
    bare = text.lstrip("'")
    return bare.startswith(("\t", "\r")) or bare.lstrip().startswith(FORMULA_STARTS)


def as_cell(text: str) -> str:
    return "'" * _needs_quote(text) + text


def from_cell(cell: str) -> str:
    return cell.removeprefix("'") if _needs_quote(cell) else cell
