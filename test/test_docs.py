"""The manual matches the product."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from lapsim_ros.core import topics
from lapsim_ros.core.types.task import EventKind
from lapsim_ros.runtime import table
from lapsim_ros.runtime.plan import make_plan

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_parameter_page_is_current():
    script = ROOT / "scripts" / "parameter_page.py"
    made = subprocess.run([sys.executable, script], check=True, capture_output=True, text=True)
    assert (ROOT / "docs" / "parameters.md").read_text() == made.stdout, "run `make docs`"


def test_every_node_topic_and_service_is_listed():
    names = {*table.NODES}
    for name, value in vars(topics).items():
        if name.isupper() and name != "T":
            each = value.values() if isinstance(value, dict) else [value]
            names |= {getattr(one, "name", one) for one in each}
    page = (ROOT / "docs" / "graph.md").read_text()
    assert [name for name in sorted(names) if f"`{name}`" not in page] == []


def test_every_event_is_listed():
    page = (ROOT / "docs" / "tasks.md").read_text()
    assert [kind for kind in EventKind if f"`{kind}`" not in page] == []


def test_the_example_config_applies():
    nodes = make_plan("run", {"config": "config/example.yaml"}).nodes
    assert (nodes["referee"].task, nodes["simulator"].box.board.peg_height) == ("fls", 0.01)
