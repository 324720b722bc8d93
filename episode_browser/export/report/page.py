"""The findings as one HTML file, which needs no server and runs no script."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from itertools import groupby
from pathlib import Path

from ...analysis.checks import Assessment, Finding, checks_by_name
from ...analysis.scan import Snapshot
from ...formatting import printable
from ...links import Address
from ...loaders.errors import DatasetError, counted
from ...loaders.model import Dataset, Episode
from ...summary import dataset_name
from ..privacy import is_on_this_machine, without_paths
from .evidence import Exhibit, Picture, evidence_for, grouping_for

PICTURED_OF_A_KIND, LISTED_OF_A_KIND = 5, 500
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def totals(snapshot: Snapshot) -> str:
    assessment, statistics = snapshot.assessment, snapshot.statistics
    counts = Counter(finding.severity for finding in assessment.open_findings)
    found = ", ".join(counted(counts[severity], severity) for severity in ("error", "warning", "note"))
    unseen = " Frames were not scanned; --frames does that." if snapshot.without_frames.any() else ""
    among = f"{statistics.scanned:,} of {counted(len(statistics.ids), 'episode')}"
    return f"{found} in {among}.{_left_out(assessment)}{unseen}"


def _left_out(assessment: Assessment) -> str:
    counts = assessment.left_out()
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts.items() if count)
    total = counted(sum(counts.values()), "finding")
    return f" The reviews leave out {total}: {reasons}." if reasons else ""


def quiet_checks(snapshot: Snapshot) -> Iterator[str]:
    assessment = snapshot.assessment
    for title, was_run in ("Passed", True), ("Not checked", False):
        names = [check.name for check in assessment.quiet_checks() if bool(assessment.checked[check.name]) == was_run]
        if names:
            yield f"{title}: {', '.join(names)}."


def report_page(dataset: Dataset, snapshot: Snapshot, app: str) -> str:
    """It is made to be handed on, so it holds no path of this machine, and no link that would need one."""

    def private(text: str) -> str:
        return without_paths(text, dataset)

    @lru_cache(3)
    def read(episode: int) -> Episode:
        return dataset.try_read(dataset.position_of(episode))[0]

    def article(finding: Finding, *, is_pictured: bool) -> str:
        where = "<b>Dataset:</b>" if finding.episode is None else f"<b>Episode {finding.episode}:</b>"
        message = _text(private(finding.message))
        if not is_on_this_machine(dataset):
            address = Address.of(dataset)
            where = f'<a href="{escape(address.full_link(app, *finding.place or ()))}">{where}</a>'
            if group := grouping_for(finding):
                grouped = f"{address.full_link(app)}&group={group}"
                message += f' <a href="{escape(grouped)}">See the episodes by {group}</a>'
        line = f"<p>{where} {message}</p>"
        try:
            exhibits = "".join(map(_exhibit, evidence_for(finding, snapshot, read))) if is_pictured else ""
        except DatasetError as error:
            exhibits = _muted(private(f"Its pictures could not be read. {error}"))
        return f"<article>{line}{exhibits}</article>" if exhibits else line

    name, sections, contents = _text(dataset_name(dataset)), [], []
    for (severity, kind), group in groupby(snapshot.assessment.open_findings, lambda each: (each.severity, each.check)):
        findings, check = list(group), checks_by_name()[kind]
        pictured = PICTURED_OF_A_KIND if severity != "note" or check.evidence.shows_start_of_other else 1
        articles = [article(each, is_pictured=at < pictured) for at, each in enumerate(findings[:LISTED_OF_A_KIND])]
        rest = len(findings) - LISTED_OF_A_KIND
        heading = f'<span class="{severity}">{severity.title()}:</span> {check.title}'
        contents.append(f'<li><a href="#{kind}-{severity}">{heading}</a> ({len(findings):,})</li>')
        sections.append(
            f'<section id="{kind}-{severity}"><h2>{heading}</h2>{_muted(check.reason)}'
            f"<p><b>What to do:</b> {_text(private(check.remedy_for(findings[0])))}</p>{''.join(articles)}"
            f"{_muted(f'And {rest:,} more; --json lists them all.') if rest > 0 else ''}</section>"
        )
    trainer = [snapshot.trainer.sentence, *map(private, snapshot.trainer.reasons)] if snapshot.trainer else []
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f"<title>Checks of {name}</title><style>{style}</style>"
        f"<h1>Checks of {name}</h1><p>{totals(snapshot)}</p>{_muted(' '.join(trainer))}<ul>{''.join(contents)}</ul>"
        f"{''.join(sections)}<section>{''.join(map(_muted, quiet_checks(snapshot)))}</section></html>\n"
    )


def _text(text: str) -> str:
    return escape(printable(text))


def _muted(text: str) -> str:
    return f'<p class="muted">{_text(text)}</p>'


def _exhibit(exhibit: Exhibit) -> str:
    if not (exhibit["plot"] or exhibit["frames"]):
        return ""
    task = f" · {exhibit['task']}" if exhibit["task"] else ""
    plot = f'<img src="{exhibit["plot"]}" alt="Plot of episode {exhibit["episode"]}">' if exhibit["plot"] else ""
    caption = _muted(f"{exhibit['role']}: episode {exhibit['episode']}{task}")
    frames = "".join(map(_figure, exhibit["frames"]))
    look = "exhibit half" if exhibit["isHalf"] else "exhibit"
    return f'<div class="{look}">{caption}<div class="pictures">{plot}{frames}</div></div>'


def _figure(frame: Picture) -> str:
    caption = _text(frame["caption"])
    picture = (
        f'<img src="{frame["source"]}" alt="{caption}">' if frame["source"] else '<span class="missing">No frame</span>'
    )
    return (
        f'<figure class="{"marked" if frame["isMarked"] else ""}">{picture}<figcaption>{caption}</figcaption></figure>'
    )
