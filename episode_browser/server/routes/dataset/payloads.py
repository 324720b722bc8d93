"""What the pages are told of a dataset. The types.js files under web/ describe the same shapes."""

from typing import NotRequired, TypedDict

from ....curation.table import Neighbourhood
from ....player.payloads import Grasp
from ....unused import UnusedSpec
from ..reviews.payloads import ReviewSpec, Shown, Signing, UnsettledSpec


class Progress(TypedDict):
    version: str
    isRunning: bool
    isSample: bool
    isCostly: bool
    """Whether the dataset is remote or huge, so that its pictures are looked at only when the user asks."""
    isRanking: bool
    stage: str | None
    """A running scan is at the `rows`, the `samples` or the `frames`."""
    scanned: int
    sampled: int
    framesScanned: int
    count: int
    toTransfer: str | None
    toSample: str | None
    isRemote: bool
    hasCameras: bool
    failure: str | None
    delay: str
    maySteer: bool


class Successes(TypedDict):
    yes: int
    of: int


class About(TypedDict):
    format: str
    unit: str
    count: int
    steps: int | None
    fps: float | None
    duration: str | None
    cameras: list[str]
    subsets: list[str]
    splits: list[str]
    tasks: list[tuple[str, int]]
    taskCount: int
    tasksArePartial: bool
    success: Successes | None
    notes: list[str]
    schema: list[list[str]]


class FixSpec(TypedDict):
    kind: str
    action: str
    label: str
    """It is the action, with the episodes that it is for if they are a group's."""
    isOpen: bool
    """Whether it still has a finding to mend."""


class MendSpec(TypedDict):
    id: str
    label: str
    title: str
    """This is the title of the check that offers it."""
    isApplied: NotRequired[bool]


class FindingSpec(TypedDict):
    check: str
    severity: str
    episode: int | None
    step: int | None
    lastStep: int | None
    field: str | None
    message: str
    title: str
    why: str
    remedy: str
    fixes: list[FixSpec]
    handled: str | None
    """It says what a review has done about the finding."""
    dismissal: str
    holders: list[int]
    """The reviews of these episodes say, or would say, that it is dismissed."""
    place: tuple[int, int | None] | None
    isCommon: NotRequired[bool]


class Group(TypedDict):
    findings: list[FindingSpec]
    count: int
    episodes: int
    filter: str
    selection: str
    fixes: list[FixSpec]
    mends: list[MendSpec]
    isOpen: bool
    """Whether any of its findings is neither fixed nor dropped."""
    handled: int
    """In this many of its episodes, all of them are."""


class QuietCheck(TypedDict):
    title: str
    why: str
    needs: str
    checked: int


class Checks(TypedDict):
    groups: list[Group]
    quiet: list[QuietCheck]
    dismissed: list[FindingSpec]
    shown: Shown
    broken: int
    doubtful: int
    hasHandled: bool
    """Whether any finding has been fixed, or its episode dropped."""


class Row(TypedDict):
    id: int
    length: float | None
    task: str | None
    outcome: str | None
    isScanned: bool
    isWithoutFrames: bool
    findings: list[FindingSpec]
    review: ReviewSpec
    isInDoubt: bool
    values: dict[str, object]
    span: list[int] | None
    """The first and the last step, if the row is a moment."""
    reasons: list[dict[str, object]]
    """Each has the fields of a `Reason`."""
    likeness: float | None
    colour: int | None
    """Its class in the legend."""


class RowGroup(TypedDict):
    label: str
    condition: str | None
    count: int


class Legend(TypedDict):
    name: str
    isOrdered: bool
    named: int
    """So many classes stand for values, and have a colour."""
    classes: list[RowGroup]


class Listing(TypedDict):
    rows: list[Row]
    start: int
    total: int
    matching: int
    """The number of episodes, which is less than the total if the rows are moments."""
    areMoments: bool
    question: dict[str, str]
    """The selection in SQL, however the link spelt it."""
    columns: list[dict[str, str]]
    named: list[str]
    """Those of the columns that the question or the colour names."""
    groups: list[RowGroup]
    legend: Legend | None
    remarks: list[str]
    pictureCost: str | None
    sceneCamera: str | None
    isScanning: bool
    isSearching: bool
    isPartial: bool
    selection: str
    shown: Shown
    edition: str
    ranking: str
    """The rows' order rests on the ranking of this name, or on none if it is empty."""
    hasNewOrder: bool
    leastLikeness: float | None


class Names(TypedDict):
    columns: list[dict[str, str]]
    dimensions: list[dict[str, str]]
    used: dict[str, list[str]]
    """The commonest tags, and labels of segments."""


class Offers(TypedDict):
    conditions: list[tuple[str, int | str]]
    """Each comes with the number of episodes that meet it, or with a few words."""


class Axis(TypedDict):
    name: str
    ticks: list[str] | None
    values: list[float]


class Plot(TypedDict):
    ids: list[int]
    x: Axis
    y: Axis
    levels: list[int]
    colours: list[int] | None
    known: int
    remarks: list[str]


class Histogram(TypedDict):
    start: float
    width: float
    counts: list[int]


class PerEpisode(TypedDict):
    ids: list[int]
    values: list[float]
    levels: list[int]
    known: int
    median: float
    histogram: Histogram


class SignalStatistics(TypedDict):
    name: str
    role: str
    labels: list[str]
    steps: int
    precision: int
    rankError: float
    statistics: dict[str, list[float | None]]
    extremes: list[list[list[int]]]
    counts: list[tuple[str, int]] | None
    histograms: list[Histogram | None]


class Dimensions(TypedDict):
    signals: list[SignalStatistics]
    scanned: int
    count: int


class Suggestions(TypedDict):
    trim: tuple[int, int] | None
    segments: list[dict[str, object]]


class EpisodeStatus(TypedDict):
    suggestions: Suggestions
    grasps: list[Grasp]
    findings: list[FindingSpec]
    broken: int
    isChecked: bool
    hasFrames: bool
    progress: Progress
    dismissed: list[FindingSpec]
    review: ReviewSpec
    unsettled: list[UnsettledSpec]
    labels: list[str]
    cannotReview: str | None
    signing: Signing
    isReplaced: bool
    meaningsVersion: str
    selection: Neighbourhood | None


class PlanSpec(TypedDict):
    shown: Shown
    headline: str
    writtenAs: dict[str, str]
    leftOut: list[tuple[str, str]]
    unused: list[UnusedSpec]
    notes: list[str]
    problems: list[tuple[int | None, str]]
    """Only an episode of the split that is open is given by its number."""
    problemCount: int
    faulty: list[int]
    culprits: list[str]
    allowable: list[str]
    canCut: bool
    lacksTasks: bool


class DimensionSpec(TypedDict):
    selector: str
    name: str
    isChosen: bool
    shift: int


class FeatureSpec(TypedDict):
    key: str
    section: str
    name: str
    kind: str
    fields: list[str]
    origin: str
    chosen: int
    width: int
    dimensions: list[DimensionSpec]
    mayJoin: bool
    shift: int | None
    """It is None if the dimensions differ in it."""
    flip: str | None
    swapsRedBlue: bool
    remark: str
    """It says how the feature is written, or why the field is not."""


class TableSpec(TypedDict):
    features: list[FeatureSpec]
    signals: list[str]
    scores: list[str]
    used: dict[str, object]
    """The whole recipe, with what the trainer's preset sets."""
    fps: float | None
    misfit: str | None


class LineSpec(TypedDict):
    id: str
    text: str
    caution: str


class RecipeSpec(TypedDict):
    changes: dict[str, object]
    table: TableSpec | None
    lines: list[LineSpec]
    mends: list[MendSpec]
    split: str | None
    command: dict[str, str]


class Preview(TypedDict):
    link: str
    at: int
    count: int
    episode: int
    caption: str


class ExportState(TypedDict, total=False):
    stage: str
    suggestedFolder: str | None
    command: str | None
    """A visitor of a shared server can run this instead."""
    name: str
    recipe: RecipeSpec
    isOfRecipe: bool
    """Whether it was planned from the recipe as it is now."""
    work: str
    progress: tuple[int, int]
    failure: str | None
    plan: PlanSpec | None
    isCurrent: bool
    link: str
    folderName: str
    commands: list[dict[str, str]]
