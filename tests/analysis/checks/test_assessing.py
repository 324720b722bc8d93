"""Which findings are joined, which are hidden by others, and what is offered for them."""

from dataclasses import replace

import pytest

from episode_browser.analysis.checks import CHECKS, DatasetStatistics, Finding, Fix, assess_dataset, checks_by_name
from episode_browser.analysis.meaning import Meanings
from episode_browser.curation.reviews.fixes import fixes_of

from ...support.recordings import Recordings


@pytest.fixture
def assess(monkeypatch):
    """Assesses so many episodes as if the checks had found just these findings."""

    def run(findings, count=10):
        for check in CHECKS:
            own = [each for each in findings if each.check == check.name]
            monkeypatch.setattr(type(check), "assess", lambda *_, own=own: own)
            monkeypatch.setattr(type(check), "count_checked", lambda *_: count)
        statistics = DatasetStatistics(Recordings([None] * count), Meanings())
        return assess_dataset(statistics, {}, {}, lambda episode: episode)

    return run


def warning(check, episode, field="state", step=None, **more):
    return Finding(check, "warning", "It is so.", field, step, episode, **more)


def listed(assessment):
    return [(each.check, each.episode) for each in assessment.findings]


def offered(assessment, position):
    return [fix.kind for finding in assessment.of_episode(position) for fix in fixes_of(finding)]


def cuts(episodes, field="state"):
    return [warning("two-takes", episode, field, 50, fixes=(Fix("trim-end", 49),)) for episode in episodes]


@pytest.mark.parametrize(
    ("findings", "count", "kinds"),
    [
        (cuts(range(5)), 10, ["trim-end", "drop"]),
        (cuts(range(6)), 10, []),
        (cuts(range(3), "top") + cuts(range(3, 6), "wrist"), 10, []),
        (cuts(range(3), "top") + cuts(range(3), "wrist"), 10, ["trim-end", "drop"] * 2),
        (cuts(range(2)), 3, []),
    ],
    ids=["half", "most", "most, over two cameras", "few, in two cameras", "two of three"],
)
def test_nothing_is_dropped_or_cut_for_a_doubt_that_most_episodes_share(assess, findings, count, kinds):
    assert offered(assess(findings, count), 0) == kinds


def test_a_fault_that_is_spread_over_cameras_is_reported_once(assess):
    assessment = assess(cuts(range(3), "top") + cuts(range(3, 6), "wrist"))
    (finding,) = assessment.findings
    assert finding.message.startswith("In 6 of the 10 episodes checked, in one or another of 2 fields.")
    assert not assessment.worst.any()


def test_one_cameras_common_fault_leaves_anothers_rare_one_alone(assess):
    assert listed(assess(cuts(range(10), "top") + cuts([4], "wrist"))) == [("two-takes", None), ("two-takes", 4)]


def test_a_check_may_say_that_its_trim_mends_all(assess, monkeypatch):
    monkeypatch.setattr(type(checks_by_name()["two-takes"]), "is_mended_by_trimming_all", True)
    assert offered(assess(cuts(range(10))), 0) == ["trim-end"]


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.name)
def test_no_remedy_speaks_against_its_own_button(check):
    own = check.finding("It is so.", episode=1, other=0)
    for finding in own, replace(own, shared_by=9):
        assert "not help" not in check.remedy_for(finding) or Fix("drop") not in check.fixes_for(finding)


@pytest.mark.parametrize(("last", "own"), [(6, []), (20, [("rate", 9)])])
def test_the_long_tail_of_a_common_fault_is_not_reported_again(assess, last, own):
    strengths = [0.5, 0.6, 0.7, 0.7, 0.8, 0.9, 1.2, 2.5, 4, last]
    rates = [warning("rate", episode, strength=each) for episode, each in enumerate(strengths)]
    assessment = assess([replace(each, message=f"It is off by {each.strength}.") for each in rates])
    assert listed(assessment) == [("rate", None), *own]
    assert f"At worst, in episode {9 - len(own)}:" in assessment.findings[0].message


@pytest.fixture
def explains(monkeypatch):
    """Lets `gap` claim to explain whatever other checks find in its episode."""
    gap = type(checks_by_name()["gap"])
    monkeypatch.setattr(gap, "explains", ("calibration", "jump", "long"))
    monkeypatch.setattr(gap, "covers", lambda *_: True)


@pytest.mark.usefixtures("explains")
@pytest.mark.parametrize(
    ("cause", "effect", "is_hidden", "comes_back"),
    [
        (warning("gap", 1, step=50), warning("jump", 1, step=51, column=2), True, False),
        (warning("gap", 1, step=50), warning("jump", 1, step=90, column=2), False, True),
        (warning("gap", 1, step=50), warning("calibration", 1, column=2), False, True),
        (warning("gap", 1, step=50, column=3), warning("calibration", 1, column=2), False, True),
        (warning("gap", 1, step=50, column=2), warning("calibration", 1, column=2), True, True),
        (warning("gap", 1), warning("calibration", 1, column=2), True, True),
        (warning("gap", 1, step=50), warning("long", 1, None), True, True),
    ],
    ids=["same step", "other step", "no dimension", "other dimension", "same dimension", "whole episode", "symptom"],
)
def test_a_warning_hides_only_what_it_reaches_and_only_until_it_is_dismissed(
    assess, cause, effect, is_hidden, comes_back
):
    assessment = assess([cause, effect])
    assert (effect not in assessment.findings) == is_hidden
    reviewed = assessment.reviewed({1: ["gap"]}, (), lambda _: False)
    assert (reviewed.findings, reviewed.worst[1]) == (([effect], 2) if comes_back else ([], 0))
    assert assessment.reviewed({1: ["gap", effect.check]}, (), lambda _: False).findings == []


@pytest.mark.usefixtures("explains")
def test_a_doubt_that_most_share_does_not_hide_what_sets_an_episode_apart(assess):
    gaps = [warning("gap", episode, step=50) for episode in range(10)]
    assert listed(assess([*gaps, warning("long", 3, None)])) == [("long", 3), ("gap", None)]
