"""Which rollouts the Judge page is offered."""

from episode_browser.links import Address, PastedLink

from ...support.overview import CLIENT, Page, forbid_reviews


def test_only_an_outcome_in_a_review_takes_a_rollout_off_the_list(v2):
    page = Page(v2)
    page.review(1, outcome="failure")
    page.review(2, verdict="keep")
    assert page.get("rollouts", where="episode < 4")["episodes"] == [0, 2, 3]
    assert page.get("rollouts", where="episode < 4", again=1)["episodes"] == [0, 1, 2, 3]


def test_an_unknown_column_is_refused_once_the_scan_has_not_brought_it(v2):
    page = Page(v2)
    assert page.get("rollouts", where="checkpoint = 3") == {"isGrowing": True}
    page.wait()
    answer = CLIENT.get(f"{page.url}/rollouts", params={"where": "checkpoint = 3"})
    assert (answer.status_code, "no column 'checkpoint'" in answer.text) == (422, True)


def test_a_server_that_takes_no_reviews_says_so(v2, monkeypatch):
    forbid_reviews(monkeypatch)
    assert Page(v2).get("rollouts") == {
        "cannotReview": "This server is shared, and was started without --allow-reviews."
    }


def test_a_pasted_link_keeps_its_page_and_its_other_datasets():
    link = PastedLink.parse("http://robots.test/judge?source=org/a&b.source=org/b")
    assert link.leading_to(Address("org/a")) == "judge?source=org/a&b.source=org/b"
