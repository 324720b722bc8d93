"""The small HTML tables that notebooks show for a dataset or an episode."""

from collections.abc import Sequence
from html import escape

MOST_ROWS = 40


def card(title: str, about: Sequence[str | None], headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Returns a titled table. A cell under the heading "link" is shown as a link."""

    def cell(heading: str, value: object) -> str:
        text = "" if value is None else escape(str(value))
        return f'<a href="{text}" target="_blank">open</a>' if heading == "link" and text.startswith("http") else text

    lines = [[f"<b>{escape(each)}</b>" for each in headings]]
    lines += [[cell(*pair) for pair in zip(headings, row, strict=True)] for row in rows[:MOST_ROWS]]
    table = "".join(
        "<tr>" + "".join(f'<td style="text-align: left">{each}</td>' for each in line) + "</tr>" for line in lines
    )
    more = f"<p>and {len(rows) - MOST_ROWS:,} more</p>" if len(rows) > MOST_ROWS else ""
    heading = " · ".join([f"<b>{escape(title)}</b>", *map(escape, filter(None, about))])
    # The classes keep a dollar sign from being read as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{heading}</p><table>{table}</table>{more}</div>'
