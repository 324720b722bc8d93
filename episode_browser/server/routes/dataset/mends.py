"""The lines of a recipe that findings offer."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ....analysis.checks import Finding, Mend, checks_by_name
from ....analysis.meaning import Meanings
from ....analysis.scan import Snapshot
from ....export.lerobot.selectors import spell
from ....loaders.errors import counted, short_list
from ...state.recipes import Draft, Json
from .payloads import MendSpec

FLIPS = {"vertical": "flip {} top to bottom", "horizontal": "flip {} left to right", "both": "turn {} by 180°"}


@dataclass(frozen=True)
class Offer:
    check: str
    changes: Json
    """These keys of a recipe mend the findings."""
    episodes: list[int]
    """If there are any, the changes are for these alone."""

    @property
    def spec(self) -> MendSpec:
        """Its id covers the episodes, so that a page which showed others cannot have it applied to these."""
        return {
            "id": id_of(self),
            "label": in_words(self.changes, self.episodes),
            "title": checks_by_name()[self.check].title,
        }

    def is_in(self, draft: Draft) -> bool:
        if not self.episodes:
            return _joined(draft.keys, self.changes) == draft.keys
        lines = (line for line in draft.lines if line.changes == self.changes)
        return set(self.episodes) <= {episode for line in lines for episode in draft.episodes_of(line)}

    def add_to(self, draft: Draft) -> None:
        if not self.episodes:
            draft.keys = _joined(draft.keys, self.changes)
        elif not self.is_in(draft):
            draft.add_line(self.episodes, self.changes)


def id_of(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def offers_of(snapshot: Snapshot, findings: Iterable[Finding]) -> list[Offer]:
    """Findings with the same mends make one offer. Those of dropped episodes make none."""
    assessment, episodes = snapshot.assessment, defaultdict[tuple[str, tuple[Mend, ...]], set[int | None]](set)
    for listed in findings:
        for finding in assessment.members.get(listed, [listed]):
            if finding.mends and finding not in assessment.handled:
                is_for_all = any(mend.is_for_all for mend in finding.mends)
                episodes[finding.check, finding.mends].add(None if is_for_all else finding.episode)
    offers = []
    for (check, mends), own in episodes.items():
        changes: Json = {}
        for mend in mends:
            changes = _joined(changes, _as_keys(mend, snapshot.statistics.meanings))
        offers.append(Offer(check, changes, [] if None in own else sorted(each for each in own if each is not None)))
    return offers


def _as_keys(mend: Mend, meanings: Meanings) -> Json:
    if mend.key == "rate":
        return {"rate": mend.value}
    if mend.key in ("leave_out", "swap_red_blue"):
        return {mend.key: [mend.field]}
    selectors = [mend.field]
    if mend.columns:
        labels = meanings.fields[mend.field].labels
        selectors = spell(mend.field, labels, mend.columns)
    return {mend.key: dict.fromkeys(selectors, mend.value)}


def _joined(keys: Json, changes: Json) -> Json:
    joined = dict(keys)
    for key, value in changes.items():
        own: Any = keys.get(key)
        if isinstance(value, dict):
            joined[key] = (own or {}) | value
        elif isinstance(value, list):
            joined[key] = list(dict.fromkeys([*(own or []), *value]))
        else:
            joined[key] = value
    return joined


def in_words(changes: Json, episodes: list[int]) -> str:
    shifted = defaultdict[int, list[str]](list)
    for selector, steps in changes.get("shift", {}).items():
        shifted[steps].append(selector)
    phrases = [
        *(f"shift {short_list(names, 3)} by {steps:+d}" for steps, names in shifted.items()),
        *(FLIPS[way].format(name) for name, way in changes.get("flip", {}).items()),
        *(f"exchange red and blue in {name}" for name in changes.get("swap_red_blue", ())),
        *(f"leave out {name}" for name in changes.get("leave_out", ())),
        *([f"resample to {changes['rate']:g} steps a second"] if "rate" in changes else []),
    ]
    text = " and ".join(phrases) or "change nothing"
    if len(episodes) > 3:
        text += f" in {counted(len(episodes), 'episode')}"
    elif episodes:
        text += f" in episode{'s' if episodes[1:] else ''} {', '.join(map(str, episodes))}"
    return text[0].upper() + text[1:]
