"""The colours and the typeface of charts, clips and pictures."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from PIL import ImageDraw, ImageFont

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

PAGE, GRID, MUTED, TEXT, ACCENT, HIGHLIGHT = "#ffffff", "#e3e8ee", "#5b6675", "#1b2330", "#0b69b3", "#f6dfdd"
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a4fb3", "#4d5560")  # as the player's
IN_THE_DARK = {GRID: "#2c343f", MUTED: "#98a3b3", HIGHLIGHT: "#45282b"} | dict(
    zip(PALETTE, ("#6cb6ff", "#f0b74e", "#4fd1b0"), strict=False)
)
LONGEST_LINE = 400


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height


@cache
def font(size: int, weight: int = 400) -> Font:
    """Returns the app's own typeface, which comes with Streamlit, or else Pillow's."""
    package = find_spec("streamlit")
    if not package or not package.origin:
        return ImageFont.load_default(size)
    for file in Path(package.origin).parent.glob("static/static/media/SourceSansVF-Upright*"):
        made = ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)
        made.set_variation_by_axes([weight])
        return made
    return ImageFont.load_default(size)


def fitted(text: str, face: Font, width: float, *, keep_end: bool = False) -> str:
    """Puts the text on one line, and cuts it short if it is wider than `width`."""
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
    """Draws the text, and returns where it ends."""
    text = fitted(text, face, width)
    draw.text((left, baseline), text, colour, face, "ls")
    return left + face.getlength(text)
