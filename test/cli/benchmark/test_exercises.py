import json

import pytest

from lapsim_ros.cli.benchmark import exercises, table
from lapsim_ros.cli.main import main


def test_one_exercise_is_measured_beside_its_targets(monkeypatch, capsys, tmp_path):
    task, times = exercises.deformable_tasks()[0], iter((10.0, 12.0))
    (video := tmp_path / "hands.mp4").touch()
    monkeypatch.setattr(exercises, "_LONGEST_DEMO", 12.0)
    monkeypatch.setattr(
        exercises, "measure_task", lambda *_, **__: ({"frame_to_setpoint_ms": next(times)}, ())
    )
    assert main(["bench", str(video), "--task", task, "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert all(name.startswith(task) and value > 0 for name, value in figures.items())
    *measured, latency = table.lines(figures)
    assert [line[53:].partition(":")[0] for line in measured] == [
        *("at least 5", "at most 20", "at most 25")
    ]
    assert latency.endswith("1.20   at most 1.1: MISSED")


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["--task=wire"], "no exercise with cloth"), (["--task=loop", "--only=parts"], "leave one")],
)
def test_a_task_that_cannot_be_measured_is_refused(capsys, words, cause):
    assert main(["bench", *words]) == 2
    assert cause in capsys.readouterr().err
