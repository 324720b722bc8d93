"""What an export would write, and what stands in its way."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from ...checks import CHECKS
from ...loaders import DatasetError, Episode, UnavailableError, some
from ...text.summary import counted, dataset_name, duration, size_text
from .choices import FORMATS, Choice, Options
from .layout import JOINED, Layout, layout_of, merged, require_known
from .running import DatasetHandle, Runner
from .survey import NEVER_ALLOWED, Problem, Surveyed, SurveyJob, survey

UNSETTLED = "unsettled"
EXAMPLES_TRIED = 20
LARGEST_BATCH = 16
PROBLEMS_NAMED = 20
MOST_FPS = 1000


@dataclass
class Plan:
    choices: Sequence[Choice]
    handles: list[DatasetHandle]
    options: Options
    layout: Layout
    episodes: list[Surveyed] = field(default_factory=list)
    """In the order of their new numbers."""
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def steps(self) -> int:
        return sum(len(each.steps) for each in self.episodes)

    @property
    def size(self) -> int:
        """An estimate, in bytes."""
        return sum(each.size for each in self.episodes)

    @property
    def headline(self) -> str:
        total = sum(len(choice.dataset) for choice in self.choices)
        extent = f"{len(self.episodes):,} of {counted(total, 'episode')}"
        if self.options.by_segment:
            sources = len({(each.source, each.piece.episode) for each in self.episodes})
            extent = f"{counted(len(self.episodes), 'episode')}, from the segments of {sources:,}"
        if self.problems:
            return f"{extent}, as LeRobot {self.options.version}"
        steps = f"{counted(self.steps, 'step')} ({duration(self.steps / self.layout.fps)} at {self.layout.fps:g} fps)"
        return f"{extent}, {steps}, about {size_text(self.size)} as LeRobot {self.options.version}"

    def fields(self) -> list[tuple[str, str, str]]:
        """Each feature's name, its origin, and how it is written."""
        encoded, rows = Counter(name for each in self.episodes for name in each.encoded), []
        for feature in self.layout.features:
            how = feature.describe()
            if feature.kind == "video" and not self.problems:
                count, done = encoded[feature.name], "encoded without loss" if feature.depth else "encoded as H.264"
                partly = f", copied, but {done} in {counted(count, 'episode')}" if count else ", copied"
                how += f", {done}" if count == len(self.episodes) else partly
            rows.append((feature.name, " + ".join(feature.origin), how))
        return rows

    def problem_line(self, problem: Problem) -> str:
        source = f"{dataset_name(self.choices[problem.source].dataset)}, " * (len(self.choices) > 1)
        return f"{source}{'Reviews' if problem.episode is None else f'Episode {problem.episode}'}: {problem.message}"

    def require_no_problems(self) -> None:
        if not self.problems:
            return
        lines = list(map(self.problem_line, self.problems[:PROBLEMS_NAMED]))
        lines += [f"and {len(self.problems) - PROBLEMS_NAMED:,} more"] * (len(self.problems) > PROBLEMS_NAMED)
        episodes = {(each.source, each.episode) for each in self.problems if each.episode is not None}
        ways = [f"drop {'that episode' if len(episodes) == 1 else 'those episodes'} in the app"] * bool(episodes)
        ways += ["settle the reviews in the app"] * any(each.check == UNSETTLED for each in self.problems)
        ways += ["cut the rows that have no frame with --cut-missing"] * any(each.can_be_cut for each in self.problems)
        ways += [f"leave out a field with --leave-out {name}" for name in self.culprits]
        ways += [f"export all the same with --allow {check}" for check in self.allowable]
        cause = "it has not begun, because of these errors:\n  " + "\n  ".join(lines).removesuffix(".")
        raise DatasetError("The export", cause, f"\nWays on: {'; '.join(ways)}.")

    @property
    def culprits(self) -> list[str]:
        return list(dict.fromkeys(each.culprit for each in self.problems if each.culprit))

    @property
    def allowable(self) -> list[str]:
        return list(dict.fromkeys(each.check for each in self.problems if each.can_be_allowed))


def plan_export(choices: Sequence[Choice], options: Options, runner: Runner) -> Plan:
    """Raises DatasetError if there is no layout to be had. What is wrong with episodes is in `Plan.problems`."""
    if options.by_segment:
        choices = [
            replace(each, pieces=[cut for piece in each.pieces for cut in piece.cut_at_segments()]) for each in choices
        ]
    _check(choices, options)
    used = [choice for choice in choices if choice.pieces]
    examples = list(map(_example, used))
    require_known(options.leave_out, examples)
    layout, *others = (layout_of(choice.dataset, each, options) for choice, each in zip(used, examples, strict=True))
    for choice, other in zip(used[1:], others, strict=True):
        layout = merged(layout, other, (used[0].dataset.location, choice.dataset.location))
    plan = Plan(choices, [DatasetHandle(choice.dataset, runner.policy) for choice in choices], options, layout)
    total = sum(len(choice.pieces) for choice in choices)
    for source, choice in enumerate(choices):
        runner.on_progress("Reading", len(plan.episodes), total)
        size = min(max(len(choice.pieces) // (4 * runner.workers), 1), LARGEST_BATCH)
        batches = (choice.pieces[start : start + size] for start in range(0, len(choice.pieces), size))
        for surveyed in runner.map(
            survey, (SurveyJob(plan.handles[source], each, layout, options) for each in batches)
        ):
            plan.episodes += (replace(each, source=source) for each in surveyed)
            runner.on_progress("Reading", len(plan.episodes), total)
        if choice.doubt and UNSETTLED in options.allow:
            plan.notes.append(choice.doubt)
        elif choice.doubt:
            plan.problems.append(Problem(UNSETTLED, choice.doubt, source=source))
    problems = [replace(problem, source=each.source) for each in plan.episodes for problem in each.problems]
    # Converters fill in zeros where the robot had no such sensor.
    is_state_blank = sum(problem.is_still_state for problem in problems) == len(plan.episodes) > 1
    plan.problems += [problem for problem in problems if not (is_state_blank and problem.is_still_state)]
    plan.notes += ["The state never changes in any episode."] * is_state_blank + _notes(plan)
    return plan


def _check(choices: Sequence[Choice], options: Options) -> None:
    if options.format not in FORMATS:
        raise DatasetError("--format", f"there is no format {options.format!r}", f"Use {' or '.join(FORMATS)}.")
    if options.fps is not None and not 0.01 <= options.fps <= MOST_FPS:
        raise DatasetError("--fps", f"{options.fps} is no rate", f"Give one from 0.01 to {MOST_FPS}.")
    known = [
        *(
            check.name
            for check in CHECKS
            if check.severity == "error" and check.name not in (*NEVER_ALLOWED, "unchecked")
        ),
        UNSETTLED,
    ]
    for name in set(options.allow) - set(known):
        raise DatasetError("--allow", f"{name!r} cannot be allowed", f"Choose among: {some(known)}.")
    if options.by_segment and not any(choice.pieces for choice in choices):
        raise DatasetError("The export", "no kept episode has a segment", "Select a range in the player, and press S.")
    if not any(choice.pieces for choice in choices):
        raise DatasetError("The export", "the reviews leave no episode to export", "Keep at least one.")


def _example(choice: Choice) -> Episode:
    """The first chosen episode whose cameras all work; failing that, the first that can be read."""
    dataset, readable, failure = choice.dataset, None, None
    for piece in islice(choice.pieces, EXAMPLES_TRIED):
        episode, error = dataset.salvage(dataset.position_of(piece.episode))
        if isinstance(error, UnavailableError):
            raise error
        if error or not len(episode):
            failure = failure or error
        elif any(isinstance(info, DatasetError) for info in episode.inspect_cameras().values()):
            readable = readable or episode
        else:
            return episode
    if readable is None:
        raise failure or DatasetError(dataset.location, "its first kept episodes have no steps", "Drop them.")
    return readable


def _notes(plan: Plan) -> list[str]:
    names, episodes = {feature.name for feature in plan.layout.features}, plan.episodes
    notes = [f"There is no {role}, so it has no {name}." for role, name in JOINED.items() if name not in names]
    stored = {choice.dataset.fps for choice in plan.choices} - {None, plan.layout.fps}
    if stored:
        notes.append(f"The source's rate is replaced by {plan.layout.fps:g}. No step is added or left out for that.")
    if untitled := sum(not each.has_task for each in episodes):
        notes.append(f"There is no task for {counted(untitled, 'episode')}, so the text is empty.")
    for name, count in Counter(name for each in episodes for name in each.lost_flags).items():
        notes.append(f"{name} is set only at the last step, which the trim cuts off in {counted(count, 'episode')}.")
    if late := sum(each.starts_late for each in episodes):
        notes.append(f"Steps before every camera, action and state has spoken are cut from {counted(late, 'episode')}.")
    if cut := sum(each.lacked_frames for each in episodes):
        notes.append(f"Rows with no frame are cut from {counted(cut, 'episode')}.")
    return notes
