import json
import math
import os
from dataclasses import replace

import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Point
from lapsim_ros.core.types.task import (
    EventKind,
    Outcome,
    PauseInterval,
    TaskEvent,
    TaskResult,
    TipSample,
    Totals,
    Trial,
)
from lapsim_ros.recording.result_file import (
    SavedResult,
    SettingChange,
    read_result,
    reserve_space,
    write_result,
)

SAVED = SavedResult(
    result=TaskResult(
        stamp=5.0,
        trial=Trial(attempt=2, task="fls", participant='Zoë "Z"\n', condition="B", planned=3),
        outcome=Outcome.TIMEOUT,
        totals=Totals(**{name: index + 1 for index, name in enumerate(Totals.__slots__)}),
        last_step=9,
        events=(TaskEvent(stamp=1, attempt=2, step=3, active_seconds=0.1, kind=EventKind.DROP),),
        events_truncated=True,
        tip_samples=(TipSample(active_seconds=0.1, left=Point(1, 2, 3), right=Point(4, 5, 6)),),
        pause_intervals=(PauseInterval(active_seconds=1.0, duration=2.0),),
    ),
    simulated_operator=True,
    settings={"simulator": {"grasp": "snap", "rig_tools": []}},
    setting_changes=(SettingChange(active_seconds=1.0, node="a", name="b", old=1, new=[2]),),
    versions={"mujoco": "4.2.0"},
)


@pytest.fixture
def path(tmp_path):
    write_result(tmp_path / "result.json", SAVED)
    return tmp_path / "result.json"


def test_everything_comes_back(path):
    assert read_result(path) == read_result(path.parent) == SAVED
    document, totals = json.loads(path.read_bytes()), SAVED.result.totals
    assert document["path_metres"]["total"] == totals.left_path + totals.right_path
    assert document["counts"]["handoffs"] == totals.handoffs


def test_reserved_space_leaves_no_trace(path):
    plain = path.read_bytes()
    reserve_space(path)
    write_result(path, SAVED)
    assert path.read_bytes() == plain
    assert list(path.parent.iterdir()) == [path]


def test_a_failed_write_leaves_the_earlier_file_whole(path, monkeypatch):
    def fail(_):
        raise OSError

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"^$"):
        write_result(path, replace(SAVED, replayed=True))
    assert read_result(path) == SAVED


def test_a_number_that_is_not_finite_is_null(path):
    result = replace(SAVED.result, totals=Totals(peak_force=math.inf))
    write_result(path, replace(SAVED, result=result))
    assert json.loads(path.read_bytes())["peak_force_newtons"] is None


def test_a_file_saved_by_an_editor_or_with_more_keys_is_read(path):
    document = json.loads(path.read_bytes())
    document["events"][0]["added_later"] = document["added_later"] = 1
    path.write_text(json.dumps(document, indent="\t"), "utf-8-sig", newline="\r\n")
    assert read_result(path) == SAVED


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:100], "is not a result"),
        (lambda text: "[]", "is not a result"),
        (lambda text: text.replace('"outcome"', '"x"'), "it has no 'outcome'"),
        (lambda text: text.replace('"last_step": 9', '"last_step": "9"'), "a number belongs"),
        (lambda text: text.replace('"schema_version": 1', '"schema_version": 2'), "upgrade"),
    ],
)
def test_a_bad_file_gets_one_line(path, change, cause):
    path.write_text(change(path.read_text("utf-8")), "utf-8")
    with pytest.raises(LapsimError, match=cause):
        read_result(path)
