"""Tasks that are missing, or that the dataset gives in two ways."""

from collections.abc import Iterable, Mapping

from ....loaders.model import naming
from ....loaders.readers import name_words
from ..check import Check, EpisodeCheck, Evidence
from ..episode_data import EpisodeData
from ..finding import Finding, Fix
from ..statistics import DatasetStatistics

PLACEHOLDERS = {"", "n a", "na", "nan", "none", "null", "unknown", "todo", "tbd", "dummy", "dummy task", "no task"}
PLACEHOLDERS |= {"task", "placeholder", "no instruction", "no action", "not provided"}


def _says_nothing(task: str | None) -> bool:
    return " ".join(name_words(task or "")) in PLACEHOLDERS


class ListedTaskCheck(EpisodeCheck):
    """Reports the loader's warnings whose kind is its name."""

    common_remedy = ""
    offers_task_of_rows = False
    is_mended_by_dropping = False
    is_mended_by_any_task = True
    needs = "tasks that are numbered in the rows"
    evidence = Evidence(plots_motion=False)
    explains = ("blank-task",)

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        findings = []
        for warning in data.episode.read_warnings:
            if warning.kind == self.name:
                offered = [Fix("rows-task", task=data.episode.task or "")] if self.offers_task_of_rows else []
                offered.append(Fix("listed-task", task=warning.alternative or ""))
                fixes = tuple(fix for fix in offered if not _says_nothing(fix.task))
                findings.append(self.finding(warning.text, fixes=fixes))
        return findings if self.name in data.dataset.verifies else None


class TaskConflict(ListedTaskCheck):
    name = "task-conflict"
    title = "Tasks disagree"
    reason = "Training reads the task stored with the steps, but viewers read the one in the list of episodes."
    remedy = "Watch the episode, and choose the task that it shows. An export then writes that one in both places."
    offers_task_of_rows = True


class UnknownTask(ListedTaskCheck):
    name = "unknown-task"
    title = "Unknown task"
    reason = "A loader that looks up the task's number fails, or gets the wrong task."
    remedy = "Use the task in the list of episodes or write one, and then export the dataset."


class BlankTask(Check[list[str]]):
    """A dataset that has no field for tasks is not checked."""

    name = "blank-task"
    title = "Blank task"
    reason = "A policy that follows language learns to ignore it."
    remedy = "Write its task in the player, or drop the episode."
    common_remedy = "List the episodes and set their task, unless the policy is to use no language."
    needs = "a field for tasks"
    evidence = Evidence(plots_motion=False)
    is_mended_by_any_task = True

    def measure(self, data: EpisodeData) -> list[str] | None:
        """Returns the task in a list if it is blank, and else an empty list."""
        episode = data.episode
        has_place = episode.task is not None or data.dataset.tasks or any(map(naming.is_task, episode.texts))
        if not (has_place and len(episode)):
            return None
        return [episode.task or ""] if _says_nothing(episode.task) else []

    def assess(self, measurements: Mapping[int, list[str]], dataset: DatasetStatistics) -> Iterable[Finding]:
        for episode, (task,) in measurements.items():
            yield self.finding(f"Its task is only {task!r}." if task.strip() else "It has no task.", episode=episode)
