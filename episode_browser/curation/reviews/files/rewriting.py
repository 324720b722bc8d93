"""Recognises text that a spreadsheet takes for a number, a date or a time, and saves in its own way: 007 as 7."""

import math
import re

WORDS = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}|[ap]m?|[etz]"
VALUE = re.compile(rf"(?:[\d\s.,:/()%$€£¥+-]|(?<![a-z])(?:{WORDS})(?![a-z])){{1,40}}", re.IGNORECASE)
TRUTHS = ("true", "false")


def is_value(text: str) -> bool:
    return text.lower() in TRUTHS or bool(VALUE.fullmatch(text) and re.search(r"\d", text))


def is_rewriting(cell: str, original: str) -> bool:
    """Whether the cell may be what a spreadsheet has made of the original, and not what someone has typed there."""
    if cell == original or not (is_value(cell) and is_value(original)):
        return False
    if cell.lower() in TRUTHS or original.lower() in TRUTHS:
        return cell.lower() == original.lower()
    if before := _numbers(original):
        # Spreadsheets keep 15 digits, and as few as three once they write an exponent.
        tolerance = 1e-2 if "e" in cell.lower() else 1e-14
        if after := _numbers(cell):
            return any(math.isclose(one, other, rel_tol=tolerance) for one in before for other in after)
        if original.isdecimal():
            return False
    # A date or a time comes back in any of many forms, but an edit of one keeps its form.
    return re.sub(r"\d", "0", cell) != re.sub(r"\d", "0", original)


def _numbers(text: str) -> list[float]:
    """Returns the numbers that it may mean, since a comma or a point may mark either decimals or thousands."""
    bare, scale = text.strip("$€£¥% "), 0.01 if text.endswith("%") else 1
    readings = bare.replace(",", ""), bare.replace(".", "").replace(",", ".")
    if not re.fullmatch(r"[+-]?[1-9]\d{0,2}([.,]\d{3})+([.,]\d+)?", bare):
        readings = (bare.replace(",", "."),) * 2
    number = r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?"
    return [float(each) * scale for each in readings if re.fullmatch(number, each, re.IGNORECASE)]
