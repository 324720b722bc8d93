"""The search of a training set for the demonstration that is nearest to a moment of a rollout."""

from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.routing import BaseRoute

from ...corrections import Corrections
from ...curation.training import Found, check_comparable, nearest_demonstration
from ...export.scene.view import View
from ...links import Address, PastedLink
from ...loaders.errors import DatasetError
from ...loaders.model import Dataset
from ...sample import ROLLOUTS_SOURCE, SAMPLE_SOURCE
from ...summary import dataset_name
from ..state import DatasetScan, Workspace
from .dataset.state import progress
from .endpoint import Call, routes_for
from .reviews.serialisers import why_not_review


def training_routes(workspace: Workspace) -> list[BaseRoute]:
    return routes_for(workspace, {}, {"episodes/{token}/training": training_set, "episodes/{token}/nearest": nearest})


def training_set(call: Call) -> dict[str, object] | None:
    """Opens the one that was `typed`, and remembers it; else that at `address`; else the remembered one, if any."""
    given, rollouts, datasets = call.json(), call.scan.dataset, call.workspace.datasets
    stored, may_store = Corrections("training-sets", rollouts.identity), not why_not_review(call)
    if typed := str(given.get("typed") or "").strip():
        link = PastedLink.parse(typed)
        dataset = datasets.as_remembered(link.address if link else Address(typed))
    elif given.get("address"):
        dataset = datasets.at(_address(given["address"]))
    elif known := stored.read().get("address") or _of_sample(rollouts):
        try:
            dataset = datasets.at(_address(known))
        except DatasetError:
            if not call.workspace.settings.is_shared:
                raise
            # It may have been chosen on the owner's own server, and its path is not for visitors.
            raise DatasetError("The remembered training set", "this server cannot open it", "Name another.") from None
    else:
        return None
    scan = _scan_of(call, dataset)
    if typed and may_store:
        stored.update({"address": scan.address.query()})
    return {
        "address": scan.address.query(),
        "name": dataset_name(dataset),
        "token": datasets.token_for(scan.address),
        "mayStore": may_store,
        "progress": progress(scan),
    }


def nearest(call: Call) -> Found:
    """It searches what has been looked at so far, and starts no scan."""
    given, opened = call.json(), call.opened
    span = View([("range", str(given.get("steps")))]).steps(len(opened.episode))
    scan = _scan_of(call, call.workspace.datasets.at(_address(given.get("address"))))

    def search() -> Found:
        return nearest_demonstration(opened.episode, span, scan.dataset, scan.results.snapshot().statistics)

    # The Compare page asks again for what the player has just been told.
    return scan.cached("nearest demonstration", (opened.token, span, scan.results.version), search)


def _of_sample(rollouts: Dataset) -> dict[str, str] | None:
    return {"source": SAMPLE_SOURCE} if rollouts.location == ROLLOUTS_SOURCE else None


def _address(given: object) -> Address:
    is_query = isinstance(given, Mapping) and all(isinstance(value, str) for value in given.values())
    if not (address := Address.from_query(given) if is_query and isinstance(given, Mapping) else None):
        raise HTTPException(400, "The training set's address needs a source, and only text.")
    return address


def _scan_of(call: Call, training: Dataset) -> DatasetScan:
    check_comparable(call.scan.dataset, training)
    scan = call.workspace.scans.of(Address.of(training), training)
    scan.restore()
    return scan
