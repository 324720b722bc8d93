"""Writes meta/origin.json, the dataset card and the licences. None of them holds a local path."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit, urlunsplit

from ...analysis.meanings_json import meaning_rows
from ...loaders.errors import counted
from ...loaders.formats import Licence, licence_of
from ...loaders.model import Dataset
from ...sample import SAMPLES
from ...summary import dataset_name, format_name
from .meanings import corrections_in
from .metadata import write_json
from .notes import omissions
from .plan import Plan
from .statistics import MIN_SAMPLE_ROWS, SAMPLED_VALUES, Summary

EPISODES_ON_THE_CARD = 500
ABOUT_QUANTILES = (
    f"Exact up to {SAMPLED_VALUES:,} values of a feature, or {MIN_SAMPLE_ROWS:,} rows if that is more. "
    "Beyond that, from a uniform sample of that size."
)
SAMPLING = "From frames spread evenly over each episode, or one keyframe near its middle; about 2,000 pixels of each."


def write_origin(root: Path, plan: Plan, totals: dict[str, Summary]) -> None:
    licences = [licence_of(choice.dataset) for choice in plan.choices]
    sources = [_source(choice.dataset, licence) for choice, licence in zip(plan.choices, licences, strict=True)]
    for number, (source, licence) in enumerate(zip(sources, licences, strict=True)):
        if licence.text:
            source["licence_file"] = "LICENSE" if len(sources) == 1 else f"LICENSE-{number}"
            (root / source["licence_file"]).write_text(licence.text, encoding="utf-8")
    episodes: list[dict[str, Any]] = [
        {
            "episode": number,
            "source": each.source,
            "source_episode": each.piece.episode,
            "first": each.covered[0],
            "last": each.covered[-1],
            "spans": each.covered.spans,
            "split": each.split,
        }
        | {"task_edited": bool(each.piece.task), "reencoded": list(each.encoded), "success": each.success}
        | {"outcome": each.piece.outcome, "tags": each.piece.tags}
        | ({"whole_task": each.piece.whole_task} if each.piece.whole_task else {})
        for number, each in enumerate(plan.episodes)
    ]
    dropped = [sorted(set(each.dataset.episode_ids) - {own.episode for own in each.pieces}) for each in plan.choices]
    frames = {feature.name: totals[feature.name].count for feature in plan.layout.cameras}
    origin = {
        "format_version": 1,
        "sources": sources,
        "fields": {each.name: each.field if len(each.parts) == 1 else each.fields for each in plan.layout.features},
        "recipe": plan.recipe.as_json(whole=True),
        "meanings": meaning_rows(plan.meanings),
        "layout": {"meanings": corrections_in(plan.meanings)},
        "left_out": {
            "fields": plan.left_out_fields,
            "episodes": dropped,
            "parts": [f"{name}. {reason}" for name, reason in omissions(plan.choices)],
            # Nobody chose to hand on the names of these files.
            "unused_files": [sum(len(each.paths) for each in listed) for listed in plan.sources.unused],
        },
        "statistics": {"quantiles": ABOUT_QUANTILES, "cameras": SAMPLING, "frames_sampled": frames},
        "notes": plan.notes,
        "episodes": episodes,
    }
    write_json(root / "meta/origin.json", origin)
    (root / "README.md").write_text(_card(plan, sources), encoding="utf-8", errors="replace")


def _source(dataset: Dataset, licence: Licence) -> dict[str, Any]:
    location = None
    if dataset.files.is_remote or dataset.location in SAMPLES:
        parts = urlsplit(dataset.location)
        location = urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))
    return {
        "name": dataset_name(dataset).encode(errors="replace").decode(),
        "location": location,
        "format": format_name(dataset),
        "revision": dataset.revision,
        "subset": dataset.subset,
        "split": dataset.split,
        "licence": licence.name,
    }


def _escape_markdown(text: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|#!&~$])", r"\\\1", " ".join(str(text).split()))


def _table(headings: list[str], rows: list[list[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *([_escape_markdown(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _card(plan: Plan, sources: list[dict[str, Any]]) -> str:
    names = {source["licence"] for source in sources}
    shared = names.pop() if len(names) == 1 else None
    front_matter = [f"license: {json.dumps(shared)}"] if shared and re.fullmatch(r"[a-z0-9.-]+", shared) else []
    front_matter += ["task_categories: [robotics]", "tags: [LeRobot]"]
    front_matter += ["configs:", "- config_name: default", "  data_files: data/*/*.parquet"]
    origins: list[list[object]] = [
        [
            number,
            source["location"] or source["name"],
            source["format"],
            source["revision"] or "",
            source["licence"] or (f"see {source['licence_file']}" if "licence_file" in source else "not stated"),
        ]
        for number, source in enumerate(sources)
    ]
    listed: list[list[object]] = [
        [number, each.source, each.piece.episode, each.covered] for number, each in enumerate(plan.episodes)
    ]
    parts = [
        "---\n" + "\n".join(front_matter) + "\n---",
        f"{counted(len(listed), 'episode')} and {counted(plan.steps, 'step')} at {plan.layout.fps:g} fps, "
        f"in LeRobot's format {plan.recipe.version}. Exported with episode-browser. "
        "`meta/origin.json` has the details, and says what was left out.",
        *map(_escape_markdown, plan.notes),
        "## Sources",
        _table(["Source", "Name", "Format", "Revision", "Licence"], origins),
        "## Fields",
        _table(["Feature", "From", "Stored as"], [list(row) for row in plan.fields()]),
        "## Episodes" if len(listed) <= EPISODES_ON_THE_CARD else f"## The first {EPISODES_ON_THE_CARD} episodes",
        _table(["Episode", "Source", "Its episode", "Its steps"], listed[:EPISODES_ON_THE_CARD]),
    ]
    return "\n\n".join(parts) + "\n"
