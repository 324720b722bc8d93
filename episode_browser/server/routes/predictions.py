"""Gives the player an episode's predictions, and the Dataset page their errors."""

from typing import Any, TypedDict

from starlette.responses import Response
from starlette.routing import BaseRoute

from ...analysis.predictions import Summary, comparison_notes
from ...loaders.errors import DatasetError
from ...player.predictions import packed, predicted_in
from ...predictions import column_name
from ..state import Workspace
from .endpoint import Call, Handler, routes_for
from .serving import NO_STORE, UNCOMPRESSED


class PolicyRow(TypedDict):
    name: str
    location: str
    column: str
    problem: str | None
    figures: dict[str, Any] | None
    """With neither these nor a problem, it is still being measured."""


class PolicyRows(TypedDict):
    policies: list[PolicyRow]
    notes: list[str]
    working: str | None


def prediction_routes(workspace: Workspace) -> list[BaseRoute]:
    reading: dict[str, Handler] = {"episodes/{token}/predictions": chunks, "datasets/{token}/predictions": errors}
    return routes_for(workspace, reading, {})


def chunks(call: Call) -> Response:
    episode = call.opened.episode
    evaluators = call.scan.policies.evaluators.current() if call.opened.as_read else ()
    content = packed(predicted_in(episode, evaluators), range(len(episode)))
    return Response(content, media_type="application/octet-stream", headers=NO_STORE | UNCOMPRESSED)


def errors(call: Call) -> PolicyRows:
    policies = call.scan.policies
    policies.current()
    # The job is looked at before its results, so that a page which stops asking has them all.
    job, is_running = policies.job, policies.is_running
    known, rows = policies.current().by_name, list[PolicyRow]()
    for each in call.scan.dataset.predictions:
        result = known[each.name]
        problem = str(result) if isinstance(result, DatasetError) else None
        if result is None and job:
            problem = job.failure
        figures = result.as_json() if isinstance(result, Summary) else None
        column = column_name(each.name)
        rows.append(
            {"name": each.name, "location": each.location, "column": column, "problem": problem, "figures": figures}
        )
    return {
        "policies": rows,
        "notes": comparison_notes([each for each in known.values() if isinstance(each, Summary)]),
        "working": f"{job.phase}: {job.done:,} of {job.total:,}" if job and is_running else None,
    }
