import re

import pytest

from .support.server import PROJECT

PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted(PROJECT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, {})
    targets = re.findall(r"\]\(([^)#:]+)[)#]", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    for target, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", text):
        headings = re.findall(r"^#+ (.+)", (page.parent / (target or page.name)).read_text(encoding="utf-8"), re.M)
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], target


def test_every_view_parameter_is_documented():
    types = (PROJECT / "episode_browser/web/player/types.js").read_text(encoding="utf-8")
    view = types.partition("@typedef {object} View")[2].partition("@typedef")[0]
    names = re.findall(r"@property \{.*?\} (\w+)", view)
    manual = (PROJECT / "docs/links.md").read_text(encoding="utf-8")
    assert "step" in names
    assert [name for name in names if f"`{name}`" not in manual] == []
