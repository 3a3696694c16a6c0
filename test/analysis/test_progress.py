"""Bests, curves and the table, from run folders."""

import csv
import itertools
import shutil
from pathlib import Path

import pytest

from lapsim_ros.analysis.history import History
from lapsim_ros.analysis.progress import Progress
from lapsim_ros.core.types.scoring import Metric, TaskMetrics
from lapsim_ros.core.types.task import Outcome, TaskResult, Totals, Trial
from lapsim_ros.recording.result_file import SavedResult, read_result, write_result
from lapsim_ros.ui.figures import result_key

RELEASED_RUN = Path(__file__).parents[1] / "fixtures" / "v1"


@pytest.fixture
def progress(tmp_path):
    return Progress(History(tmp_path / "runs"))


@pytest.fixture
def play(tmp_path):
    """Save an attempt, and return its key."""
    numbers = itertools.count(1)

    def play(seconds, outcome=Outcome.COMPLETE, done=8, of=8, name="Zoë", level="practice", **more):
        number = next(numbers)
        result = TaskResult(
            stamp=1.0,
            trial=Trial(attempt=number, task="targets", participant=name),
            outcome=outcome,
            totals=Totals(active_seconds=seconds, objects_completed=done, objects_total=of),
        )
        settings = {"simulator": {"level": level}, "viewer": {"input": "hands"}}
        settings["referee"] = {"input": more.pop("steering", "any")}
        own = (Metric("overshoot", 0.002 / number, "m"),)
        saved = SavedResult(
            result=result,
            metrics=TaskMetrics(title="Targets", counted="targets", metrics=own),
            started_at=f"2026-01-01T10:{number:02}:00+00:00",
            settings=settings,
            **more,
        )
        (folder := tmp_path / "runs" / f"day {number % 2}" / f"attempt-{number}").mkdir(
            parents=True
        )
        write_result(folder / "result.json", saved)
        return result_key(result)

    return play


def test_each_attempt_is_held_against_the_best_before_it(progress, play):
    keys = [play(1.0, Outcome.STOPPED, done=1), play(30.0), play(33.5), play(27.0), play(27.0)]
    keys += [play(5.0, done=7), play(2.0, Outcome.TIMEOUT, done=3)]
    assert [progress.attempt(key)["comparison"] for key in keys] == [
        "Play it to its end to set a best.",
        "Your first result: this is the one to beat.",
        "3.5 s slower than your best.",
        "A new best: 3.0 s faster than before.",
        "Level with your best.",
        "1 fewer than your best.",
        "Your best is 27.0 s.",
    ]
    assert [number for number, key in enumerate(keys) if progress.attempt(key)["is_best"]] == [1, 3]
    assert progress.attempt(keys[3])["best_figures"]["time"] == "30.0 s"
    [series] = progress.progress("Zoë")["series"]
    time, overshoot, _ = series["curves"]
    assert time["values"] == [None, 30.0, 33.5, 27.0, 27.0, 5.0, None]
    assert (overshoot["unit"], overshoot["values"][1]) == ("mm", 1.0)


def test_where_time_always_runs_out_the_count_is_the_score(progress, play):
    play(120.0, Outcome.TIMEOUT, done=4, of=0)
    key = play(120.0, Outcome.TIMEOUT, done=9, of=0)
    assert progress.attempt(key)["comparison"] == "A new best: 5 more than before."
    [series] = progress.progress("Zoë")["series"]
    assert (series["best"]["score"], series["curves"][0]["values"]) == ("9 targets", [4, 9])


def test_only_a_persons_own_like_attempts_are_compared(progress, play):
    play(30.0)
    play(40.0, name=" ZOE\N{COMBINING DIAERESIS}")
    play(20.0, level="standard")
    play(10.0, steering="keyboard")
    play(1.0, name="Zoe")
    play(1.0, simulated_operator=True)
    play(1.0, replayed=True)
    play(0.0, Outcome.STOPPED)
    found = [
        (each["level"], each["input"], each["best"]["score"], len(each["attempts"]))
        for each in progress.progress("zoë")["series"]
    ]
    assert found == [
        ("practice", "keyboard", "10.0 s", 1),
        ("standard", "hands", "20.0 s", 1),
        ("practice", "hands", "30.0 s", 2),
    ]


def test_in_a_demo_the_virtual_operators_attempts_are_shown_as_such(play, tmp_path):
    play(30.0)
    play(9.0, simulated_operator=True)
    history = History(tmp_path / "runs")
    history.simulated = True
    [series] = Progress(history).progress("Zoë")["series"]
    assert (series["simulated"], series["best"]["score"]) == (True, "9.0 s")


def test_the_table_keeps_a_name_as_text(progress, play):
    play(30.0, name='=1+1,"x"')
    [row] = csv.DictReader(progress.table('=1+1,"x"').decode("utf-8-sig").splitlines())
    assert (row["participant"], row["time"], row["metric_overshoot"]) == (
        '\'=1+1,"x"',
        "30",
        "0.002",
    )


def test_a_damaged_result_is_left_out_and_a_link_leads_nowhere_else(progress, play, tmp_path):
    assert progress.progress("Zoë") == {"series": []}
    key = play(30.0)
    (tmp_path / "runs" / "result.json").write_text('{"schema_version": 1')
    whole = (tmp_path / "runs" / "day 1" / "attempt-1" / "result.json").read_text()
    (tmp_path / "runs" / "day 1" / "result.json").write_text(whole.replace(": 1,", ": 1e999,"))
    (tmp_path / "private.html").write_text("private")
    (tmp_path / "runs" / "day 1" / "attempt-1" / "report.html").symlink_to(
        tmp_path / "private.html"
    )
    saved = progress.attempt(key)
    assert (saved["has_report"], progress.report(saved["id"])) == (False, None)


def test_a_released_result_is_found(progress, tmp_path):
    shutil.copytree(RELEASED_RUN, tmp_path / "runs" / "old")
    saved = progress.attempt(result_key(read_result(RELEASED_RUN).result))
    assert "hand-offs" in saved["figures"]
