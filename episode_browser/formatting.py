"""Writes figures and texts for people to read."""


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def size_text(size: float) -> str:
    for unit in ("kB", "MB", "GB", "TB"):
        if (size := size / 1000) < 999.5 or unit == "TB":
            break
    return f"{size:.1f} {unit}" if 0 < size < 9.95 else f"{size:.0f} {unit}"


def shape_text(shape: tuple[int | None, ...]) -> str:
    return " × ".join("?" if side is None else str(side) for side in shape) or "scalar"


def printable(text: object) -> str:
    """Replaces the control characters by which a dataset's text could drive a terminal."""
    return "".join(char if char.isprintable() or char == "\n" else "?" for char in str(text))
