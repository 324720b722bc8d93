"""The flags that say where an episode begins and ends."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ....loaders.model import Role
from ....loaders.readers import Array, name_words
from .. import thresholds
from ..check import Check, Evidence
from ..episode_data import EpisodeData
from ..finding import Finding
from ..statistics import DatasetStatistics

EXACT: dict[tuple[str, ...], int] = {("is", "first"): 0, ("is", "last"): -1}
ENDINGS = {"done", "dones", "terminal", "terminals", "terminated", "terminations"}
ENDINGS |= {"truncated", "truncations", "timeouts"}


@dataclass(frozen=True, slots=True)
class Doubt:
    finding: Finding
    pattern: str | None
    """It is a fault only if few episodes show this pattern. None means that it breaks the format's rules."""


class EndFlags(Check[list[Doubt]]):
    """`is_first` and `is_last` have one meaning. `done` may also mark a lost life, or only a success."""

    name = "end-flags"
    title = "End flags misplaced"
    reason = "Loaders that divide steps by these flags run one episode into the next, or cut it short."
    remedy = "Export the dataset, whose episodes need no flags, or drop the episode."
    common_remedy = "Export the dataset, whose episodes need no flags, or set them in your loader."
    needs = "flags for the first or last step"
    evidence = Evidence(plots_whole_episode=True)
    CONVENTION_SHARE = 0.25  # An early or missing `done` is the dataset's convention if more episodes have it.

    def measure(self, data: EpisodeData) -> list[Doubt] | None:
        flags = {
            name: signal.values.ravel() > 0
            for name, signal in data.episode.signals.items()
            if signal.role is Role.FLAG and signal.width == 1 and len(signal)
        }
        words = {name: tuple(name_words(name)) for name in flags}
        exact = {name: EXACT[words[name]] for name in flags if words[name] in EXACT}
        endings = [name for name in flags if ENDINGS & set(words[name][-1:])]
        if doubts := [doubt for name, step in exact.items() for doubt in self._exact(name, flags[name], step)]:
            return doubts
        for name in endings:
            if (np.diff(flags[name].astype(np.int8)) < 0).any():
                step = int(flags[name].argmax())
                message = f"{name} is raised at step {step}, but the episode goes on to step {len(data.episode) - 1}."
                if flags[name][-1]:
                    message = f"{name} is raised at step {step} too, and then lowered again."
                doubts.append(Doubt(self.finding(message, name, step), f"early {name}"))
        if endings and not (doubts or -1 in exact.values() or any(flags[name][-1] for name in endings)):
            message = f"Its last step is not marked by {' or '.join(endings)}, as it is in most episodes."
            doubts.append(Doubt(self.finding(message, endings[0], len(data.episode) - 1), "missing"))
        return doubts if exact or endings else None

    def _exact(self, name: str, flag: Array, place: int) -> list[Doubt]:
        right, end = place % len(flag), "last" if place else "first"
        raised = np.flatnonzero(flag).tolist()
        if wrong := [step for step in raised[:1] + raised[-1:] if step != right]:
            message = f"{name} is raised at step {wrong[0]}, but the {end} step is {right}."
        elif not flag[right]:
            message = f"{name} is not raised at its {end} step, or at any other."
        else:
            return []
        return [Doubt(self.finding(message, name, wrong[0] if wrong else right), None)]

    def assess(self, measurements: Mapping[int, list[Doubt]], dataset: DatasetStatistics) -> Iterable[Finding]:
        patterns = Counter(doubt.pattern for doubts in measurements.values() for doubt in doubts)
        most = self.CONVENTION_SHARE * dataset.readable if dataset.readable >= thresholds.FEWEST_TO_COMPARE else 0
        for episode, doubts in measurements.items():
            rare = (doubt for doubt in doubts if doubt.pattern is None or patterns[doubt.pattern] <= most)
            yield from (replace(doubt.finding, episode=episode) for doubt in rare)
