"""The manual matches the product."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

from lapsim_ros.api import Trainer
from lapsim_ros.core import topics
from lapsim_ros.core.types.task import EventKind
from lapsim_ros.exercises.catalogue import BUILT_IN, find_exercise
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.runtime import table
from lapsim_ros.runtime.plan import make_plan

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
REFERENCE = ROOT / "docs" / "reference"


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


def test_the_readme_links_to_every_page():
    readme, *pages = PAGES
    paths = [page.relative_to(ROOT) for page in pages]
    assert [path for path in paths if f"]({path})" not in readme.read_text()] == []


def test_every_page_that_the_source_names_exists():
    folders = ("config", "lapsim_ros", "launch", "msg", "scripts")
    files = [ROOT / "Makefile", ROOT / "CMakeLists.txt"]
    files += [file for folder in folders for file in (ROOT / folder).rglob("*")]
    texts = (
        f.read_text()
        for f in files
        if f.suffix in ("", ".msg", ".py", ".txt", ".yaml") and f.is_file()
    )
    named = {path for text in texts for path in re.findall(r"docs/[\w/-]+\.md", text)}
    assert [path for path in sorted(named) if not (ROOT / path).exists()] == []


def test_the_parameter_page_is_current():
    script = ROOT / "scripts" / "parameter_page.py"
    made = subprocess.run([sys.executable, script], check=True, capture_output=True, text=True)
    assert (REFERENCE / "parameters.md").read_text() == made.stdout, "run `make docs`"


def test_every_node_topic_and_service_is_listed():
    names = {*table.NODES}
    for name, value in vars(topics).items():
        if name.isupper() and name != "T":
            each = value.values() if isinstance(value, dict) else [value]
            names |= {getattr(one, "name", one) for one in each}
    page = (REFERENCE / "graph.md").read_text()
    assert [name for name in sorted(names) if f"`{name}`" not in page] == []


def test_every_event_is_listed():
    page = (REFERENCE / "metrics.md").read_text()
    assert [kind for kind in EventKind if f"`{kind}`" not in page] == []


@pytest.mark.parametrize("task", BUILT_IN)
def test_every_exercise_is_described_with_its_metrics_and_aids(task):
    overview, *details = (
        (ROOT / "docs" / f"{name}.md").read_text() for name in ("train", "cut-and-ligate", "suture")
    )
    assert f"`{task}`" in overview
    names = []
    for level in find_exercise(task).levels:
        trainer = Trainer(task, level=level)
        names += [metric.name for metric in trainer.reset().metrics]
        names += trainer._referee._scorer.exercise.aids()
    assert [name for name in names if f"`{name}`" not in "".join([overview, *details])] == []


def test_the_public_members_of_an_exercise_are_listed_and_no_others():
    public, private = inspect.getsource(Exercise).split("# The rest is private")
    member = re.compile(r"^    (?:def )?([a-z]\w+)[:(]", re.MULTILINE)
    listed = set(re.findall(r"`(\w+)[`(]", (REFERENCE / "python.md").read_text()))
    assert set(member.findall(public)) <= listed
    assert not set(member.findall(private)) & listed


def test_the_tutorial_quotes_the_examples_as_they_are():
    examples = "".join(file.read_text() for file in (ROOT / "examples").glob("*.py"))
    page = (ROOT / "docs" / "write-an-exercise.md").read_text()
    quoted = page.split("## 7. Make it yours")[0] + page.split("## Other rules")[1]
    blocks = re.findall(r"```python\n(.*?)```", quoted, re.DOTALL)
    assert blocks
    assert [block for block in blocks if block not in examples] == []


def test_the_example_config_applies():
    nodes = make_plan("run", {"config": "config/example.yaml"}).nodes
    assert (nodes["referee"].task, nodes["simulator"].box.board.peg_height) == ("fls", 0.01)
