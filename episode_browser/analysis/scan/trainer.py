"""Answers "Will LeRobot load this as it is?"."""

from dataclasses import dataclass, field

from ...loaders.errors import counted

KINDS_NAMED = 3


@dataclass(frozen=True)
class TrainerAnswer:
    loads: bool | None  # It is None while some episodes are unread, and the others give no reason against it.
    reasons: list[str]

    @property
    def sentence(self) -> str:
        if self.loads is None:
            return "Nothing that has been read so far would stop LeRobot."
        return "LeRobot will load this as it is." if self.loads else "LeRobot will not load this as it is."


@dataclass
class TrainerFaults:
    """Counts the episodes' faults, and keeps one example for each wording."""

    examples: dict[str, tuple[int, str]] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)

    def add(self, episode: int, fault: str | None) -> None:
        if fault:
            kind = " ".join(fault.split()[:3])
            self.examples[kind] = min(self.examples.get(kind, (episode, fault)), (episode, fault))
            self.counts[kind] = self.counts.get(kind, 0) + 1

    def sentences(self) -> list[str]:
        sentences = []
        for kind, (episode, fault) in sorted(self.examples.items(), key=lambda item: item[1])[:KINDS_NAMED]:
            others = self.counts[kind] - 1
            more = f" The same goes for {counted(others, 'other episode')}." if others else ""
            sentences.append(f"Episode {episode} {fault}.{more}")
        return sentences


def answer(of_dataset: list[str] | None, of_episodes: list[str], *, is_all_read: bool) -> TrainerAnswer | None:
    """Returns None for data that is not in LeRobot's format."""
    if of_dataset is None:
        return None
    reasons = of_dataset + of_episodes
    return TrainerAnswer(False if reasons else is_all_read or None, reasons)
