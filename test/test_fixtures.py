"""Runs and messages of each released format, which every later release must still open.

Never change a fixture to make a test pass; a new format version gets a new folder. `v1` is the
virtual operator's first transfer, at 20 scenes a second, with the other fast topics thinned.
`handoff_on_peg` is a scripted `fls` run in which the first release counted a ring that was passed
1.5 mm up its peg.
"""

import json
import shutil
from pathlib import Path

import pytest

from lapsim_ros import api
from lapsim_ros.core import topics
from lapsim_ros.core.conversions.message_types import type_hash, typestore
from lapsim_ros.nodes.recorder import recorded_topics
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.result_file import SCHEMA_VERSION
from lapsim_ros.recording.settings import RecorderSettings
from support.runs import digests, lapsim, replay, result_in

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(params=range(1, SCHEMA_VERSION + 1))
def run(request, tmp_path):
    return shutil.copytree(FIXTURES / f"v{request.param}", tmp_path / "run")


def test_no_released_message_has_changed_and_each_new_one_is_listed():
    released = json.loads((FIXTURES / "type_hashes.json").read_text())
    own = (name for name in typestore().fielddefs if name.startswith("lapsim_ros/"))
    assert {name: type_hash(name) for name in own} == released


def test_every_message_is_decoded(run):
    bag = Bag(run / "bag")
    recorded = recorded_topics(RecorderSettings(), bag.namespace).values()
    assert len(list(bag.signals(*recorded))) == sum(bag.counts.values())
    assert bag.last(topics.TASK_RESULT).totals.objects_completed == 1


def test_the_result_keeps_every_key_and_value(run):
    loaded = api.load_run(run)
    assert result_in(run).items() <= loaded.result.items()
    assert loaded.samples.step[-1] == loaded.result["last_step"]
    assert len(loaded.transfers) == 1


def test_every_command_opens_it(run, tmp_path):
    assert lapsim("report", run) == 0
    assert lapsim("export", run, "--out", tmp_path / "tables") == 0
    # Another processor or MuJoCo may change the last digits, and so the verdict.
    assert replay(run, "--fast", "--without", "recorder") in (0, 1)


def test_an_honest_old_run_is_scored_again_with_its_outcome_and_counts(run, tmp_path):
    assert replay(run, "--fast", "--out", tmp_path / "again") in (0, 1)
    old, new = result_in(run), result_in(tmp_path / "again")
    assert all(new[key] == old[key] for key in ("outcome", "successful_transfers", "counts"))


def test_a_corrected_rule_is_named_and_the_stored_result_stands(tmp_path, capsys):
    run = shutil.copytree(FIXTURES / "handoff_on_peg", tmp_path / "run")
    before = digests(run)
    assert replay(run, "--fast", "--out", tmp_path / "again") == 1
    said = capsys.readouterr().out
    assert "successful_transfers was 1 and is 0" in said
    assert "A corrected rule is the cause: a ring that is passed around a peg" in said
    assert api.load_run(run).result["successful_transfers"] == 1
    assert digests(run) == before
