"""The colours and the type of clips and pictures."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import ImageDraw, ImageFont

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont
Box = tuple[int, int, int, int]
"""Left, top, width and height."""

PAGE, CARD, GRID, MUTED, TEXT, ACCENT = "#ffffff", "#f3f5f8", "#e3e8ee", "#5b6675", "#1b2330", "#0b69b3"
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a4fb3", "#4d5560")  # the plots'
LONGEST_LINE = 400


@cache
def font(size: int, weight: int = 400) -> Font:
    """The app's own, which comes with Streamlit."""
    package = find_spec("streamlit")
    if not package or not package.origin:
        return ImageFont.load_default(size)
    for file in Path(package.origin).parent.glob("static/static/media/SourceSansVF-Upright*"):
        made = ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)
        made.set_variation_by_axes([weight])
        return made
    return ImageFont.load_default(size)


def fitted(text: str, face: Font, width: float, *, keep_end: bool = False) -> str:
    """On one line, and cut short if need be."""
    text = "".join(char if char.isprintable() else " " for char in " ".join(text[:LONGEST_LINE].split()))
    if face.getlength(text) <= width:
        return text
    for count in range(min(len(text), int(1.5 * len(text) * width / face.getlength(text))), 0, -1):
        if face.getlength(cut := f"…{text[-count:]}" if keep_end else f"{text[:count].rstrip()}…") <= width:
            return cut
    return ""


def write(
    draw: ImageDraw.ImageDraw, left: float, baseline: float, text: str, face: Font, colour: str, width: float
) -> float:
    """Returns where it ends."""
    text = fitted(text, face, width)
    draw.text((left, baseline), text, colour, face, "ls")
    return left + face.getlength(text)
