"""Other code asks a check what it declares, and never which check it is."""

import re

import pytest

from episode_browser.analysis.checks import CHECKS

from ...support.server import PROJECT

# These names also mean something else: a JSON key, a tab, a loader's kind of fault, or the export's own "rate" problem.
# They count only on a line that speaks of a check.
ALSO_ORDINARY_WORDS = {
    "bounds",
    "grasps",
    "idle",
    "narrow",
    "pointer",
    "rate",
    "shape",
    "statistics",
    "unit",
    "unreadable",
}
QUOTED_NAME = re.compile(rf"""["'`]({"|".join(check.name for check in CHECKS)})["'`]""")


def named_checks(line):
    speaks_of_a_check = re.search(r"(\b|_)checks?(\b|_)", line, re.IGNORECASE)
    return [name for name in QUOTED_NAME.findall(line) if speaks_of_a_check or name not in ALSO_ORDINARY_WORDS]


@pytest.mark.parametrize(
    "line",
    ['if finding.check == "rate":', 'WHOLE = ("short", "idle")', "check === 'narrow'", 'checks_by_name()["unit"]'],
)
def test_a_named_check_is_noticed(line):
    assert named_checks(line)


def test_no_code_outside_the_checks_names_one():
    paths = [path for pattern in ("*.py", "*.js") for path in (PROJECT / "episode_browser").rglob(pattern)]
    paths += [PROJECT / "app.py", *(PROJECT / "pages").glob("*.py")]
    found = [
        f"{path.relative_to(PROJECT)}:{number}: {line.strip()}"
        for path in paths
        if not path.is_relative_to(PROJECT / "episode_browser/analysis/checks/rules")
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if named_checks(line)
    ]
    assert found == []


def test_every_check_that_another_explains_exists():
    assert {name for check in CHECKS for name in check.explains} <= {check.name for check in CHECKS}
