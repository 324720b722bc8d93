"""The Evaluate tab: success rates over the page's dataset and any others, and a further policy's predictions."""

import re
from collections.abc import Sequence
from typing import Any

from starlette.exceptions import HTTPException

from ....curation.evaluation import Group, distinct_names, rates_of, tally
from ....curation.evaluation.evaluating import same_episodes
from ....curation.evaluation.groups import MOST_GROUPS, OUTCOME_COLUMNS
from ....curation.evaluation.rates import ASSUMPTION, group_as_json, percent
from ....curation.table import Column, table_of
from ....links import OTHER_DATASETS, Address, PastedLink, other_datasets_in
from ....loaders.errors import DatasetError
from ....predictions import SEPARATOR, linked_predictions, predictions_text, require_files
from ...state import DatasetScan
from ..endpoint import Call
from .listing import SEARCH_S

BY_DATASET = "-"
POLICY_COLUMN = re.compile(r"checkpoint|ckpt|policy|model", re.IGNORECASE)
LISTED_PAIRS = 200


def rates(call: Call) -> dict[str, Any]:
    """The body has the link's `per`, `among` and `b.source`. It is posted, since it may open datasets."""
    asked = {name: str(value) for name, value in call.json().items()}
    scans, others = _scans_for(call, asked)
    # This is looked at before the results, so that a page which stops asking has them all.
    is_running = any(scan.is_running for scan in scans)
    names = distinct_names([scan.dataset for scan in scans])
    columns = _offered(scans)
    per = asked.get("per") or (_usual_column(columns) if len(scans) == 1 else BY_DATASET)
    answer = {
        "datasets": [{"name": name, "address": scan.address.query()} for name, scan in zip(names, scans, strict=True)],
        "others": others,
        "columns": [{"name": each.name, "family": each.family} for each in columns],
        "per": per,
        "isRunning": is_running,
    }
    try:
        found = rates_of(tally(scans, "" if per == BY_DATASET else per, asked.get("among", "").strip(), SEARCH_S))
    except DatasetError as error:
        return answer | {"problem": str(error), "rates": None}
    listed = sorted(found.differences, key=lambda each: not each.is_told_apart)[:LISTED_PAIRS]
    said = {
        "groups": list(map(_described, found.tally.groups)),
        "sentences": [each for each in found.sentences() if each != ASSUMPTION],
        "pairs": list(map(found.sentence_of, listed)),
        "pairCount": len(found.differences),
        "assumption": ASSUMPTION if any(each.more_trials for each in found.differences) else None,
        "warnings": found.tally.warnings,
        "notes": found.tally.notes,
    }
    return answer | {"problem": None, "rates": said, "isRunning": is_running or found.tally.is_searching}


def _described(group: Group) -> dict[str, Any]:
    plain = group_as_json(group)
    figures = list(map(percent, [plain["rate"] or 0, *plain["interval"]]))
    return plain | {"figures": figures, "condition": group.condition, "outcomes": group.outcomes.tolist()}


def _scans_for(call: Call, asked: dict[str, str]) -> tuple[list[DatasetScan], list[dict[str, Any]]]:
    """Returns the datasets that open, and for each letter of the link, its place among them or its problem."""
    scans, others = [call.scan], list[dict[str, Any]]()
    for letter in OTHER_DATASETS:
        for address in other_datasets_in({name: asked[name] for name in asked if name.startswith(f"{letter}.")}):
            try:
                pasted = PastedLink.parse(address.source)
                dataset = call.workspace.datasets.as_remembered(pasted.address if pasted else address)
                if any(same_episodes(dataset, scan.dataset) for scan in scans):
                    raise DatasetError(address.source, "it is here already", "Its trials are counted once.")
                scan = call.workspace.scans.of(Address.of(dataset), dataset)
                scan.begin()
            except DatasetError as error:
                others.append({"letter": letter, "place": None, "problem": str(error)})
            else:
                others.append({"letter": letter, "place": len(scans), "problem": None})
                scans.append(scan)
    return scans, others


def _offered(scans: Sequence[DatasetScan]) -> list[Column]:
    columns = (column for scan in scans for column in table_of(scan).columns.values())
    useless = {"episode", "scanned", *OUTCOME_COLUMNS}
    return list({each.name: each for each in columns if each.name not in useless and not each.is_blank}.values())


def _usual_column(columns: Sequence[Column]) -> str:
    """Prefers a column that names the policy, and then the task, if it divides the episodes into a few groups."""
    given = [each for each in columns if each.family in ("Yours", "Metadata") and POLICY_COLUMN.search(each.name)]
    for column in given + [each for each in columns if each.name == "task"]:
        if 1 < len(column.words[0]) <= min(MOST_GROUPS, len(column.values) // 2):
            return column.name
    return BY_DATASET


def with_predictions(call: Call) -> dict[str, str | None]:
    """Returns the link's `predictions` with one more folder. A mistake is refused here, so the page stays open."""
    if not (added := str(call.json().get("location") or "").strip()):
        raise HTTPException(400, "Give the folder that holds the predictions.")
    earlier = call.scan.dataset.predictions
    text = SEPARATOR.join(filter(None, [predictions_text(earlier), added]))
    found = linked_predictions(text, call.workspace.settings.policy)
    require_files(found[len(earlier) :])
    return {"predictions": Address("", predictions=predictions_text(found)).query().get("predictions")}
