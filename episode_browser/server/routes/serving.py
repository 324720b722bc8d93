"""What every route shares."""

from collections.abc import Callable
from typing import TypeVar

import anyio.to_thread
from starlette.responses import PlainTextResponse, Response

from ...loaders.errors import FREE_MEMORY, DatasetError
from ...loaders.sources import Activity

Result = TypeVar("Result")

NO_STORE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
UNCOMPRESSED = {"Content-Encoding": "identity"}  # keeps Streamlit from compressing it


def unknown_token() -> Response:
    """A page that gets this answer opens its dataset again."""
    return PlainTextResponse("The dataset has changed, or the server has restarted.", 404, NO_STORE)


async def answer_in_thread(respond: Callable[[], Response], limiter: anyio.CapacityLimiter) -> Response:
    try:
        return await run_in_thread(respond, limiter)
    except DatasetError as error:
        return PlainTextResponse(str(error).encode(errors="replace"), 422, NO_STORE)
    except MemoryError:
        return PlainTextResponse(f"This does not fit the server's memory. {FREE_MEMORY}", 422, NO_STORE)


async def run_in_thread(work: Callable[[], Result], limiter: anyio.CapacityLimiter) -> Result:
    """Runs the work in a thread. It reports a rate limit at once, since the page asks again and shows the reason."""
    return await anyio.to_thread.run_sync(Activity(is_patient=False).run, work, limiter=limiter)
