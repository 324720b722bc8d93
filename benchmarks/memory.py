"""Extra memory for a 25 MB RLDS episode and a 27,000-step GIA episode.

Extra memory is a process's peak resident size above its size before the work. The GIA episode lies in shards of one row
group, and its screens hold noise, so they fill the cache of patches faster than a game's would.
"""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.request import urlopen

from episode_browser import open_dataset
from tests.support.browser import episode_url, expect_frame

from .figures import COMPARISON, Comparison, Row, size, times
from .processes import in_new_process, peak_from_now
from .viewing import new_app
from .workshop import Workshop

GIA_STEPS, STEPS_A_REQUEST = 27_000, 60


def memory(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    ours, eager = (in_new_process(_extra, work, shop.rlds()) for work in (_first_step, _every_frame))
    work = "Open a 25 MB RLDS episode and decode one step"
    yield Comparison(work, ours, "Decoding all its frames", eager, is_memory=True).gain()
    long, short = (_extra_in_the_app(shop, steps) for steps in (GIA_STEPS, GIA_STEPS // 10))
    work = f"Serve every frame of a {GIA_STEPS:,}-step GIA episode"
    yield work, size(long), "One a tenth as long", size(short), f"{times(long / short)} as much", ""


def _extra(work: Callable[[Path], object], folder: Path) -> float:
    peak = peak_from_now(os.getpid())
    work(folder)
    return peak()


def _first_step(folder: Path) -> object:
    return [camera[0] for camera in open_dataset(folder)[3].cameras.values()]


def _every_frame(folder: Path) -> object:
    return [list(camera) for camera in open_dataset(folder)[3].cameras.values()]


def _extra_in_the_app(shop: Workshop, steps: int) -> float:
    warm_up, folder = shop.gia([30]), shop.gia([steps])
    with new_app() as app:
        page = app.page(episode_url(app.url, warm_up))
        expect_frame(page, 0, 0, ["observation"])
        page.goto("about:blank")
        peak = peak_from_now(app.pid)
        with page.expect_request("**/frames/0?*") as request:
            page.goto(episode_url(app.url, folder))
        # Every frame, by the player's own route, while the page looks for joins.
        for start in range(0, steps, STEPS_A_REQUEST):
            wanted = ",".join(map(str, range(start, start + STEPS_A_REQUEST)))
            with urlopen(f"{request.value.url.partition('?')[0]}?steps={wanted}") as response:
                assert response.read().count(b"\x89PNG\r\n") == STEPS_A_REQUEST
        page.keyboard.press("End")
        expect_frame(page, 0, steps - 1, ["observation"])
        page.get_by_text("joins: none").wait_for()
        return peak()
