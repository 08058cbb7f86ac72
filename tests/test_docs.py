import re
from pathlib import Path

import pytest

from tools import write_settings

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def test_the_settings_page_is_current():
    assert write_settings.PAGE.read_text("utf-8") == write_settings.page(), (
        "run python -m tools.write_settings"
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_page_names_only_settings_and_pages_that_exist(page):
    text = page.read_text("utf-8")
    known = write_settings.page() + (ROOT / "docker-compose.yml").read_text()

    assert set(re.findall(r"WHOWHERE_\w+", text)) <= set(re.findall(r"WHOWHERE_\w+", known))
    for target in re.findall(r"]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target
