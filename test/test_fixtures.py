"""Runs and messages of each released format, which every later release must still open.

Never change a fixture to make a test pass; a new format version gets a new folder. `v1` is the
virtual operator's first transfer, at 20 scenes a second, with the other fast topics thinned.
"""

import json
import shutil
from pathlib import Path

import pytest

from lapsim_ros import api
from lapsim_ros.graph import topics
from lapsim_ros.graph.parts.recorder import recorded_topics
from lapsim_ros.settings.recorder import RecorderSettings
from lapsim_ros.telemetry.result_file import SCHEMA_VERSION
from lapsim_ros.wire.bag_reader import Bag
from lapsim_ros.wire.message_types import type_hash, typestore
from support.runs import lapsim, replay, result_in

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
