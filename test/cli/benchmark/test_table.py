import pytest

from lapsim_ros.cli.benchmark import table

USUAL = {"seconds": 30, "source_height": 480, "source_fps": 30, "cores": 2}
MEASURED = {"latency_ratio": 1.2, "endoscope_fps": 12, "pss_late_growth_mb": 6}


@pytest.mark.parametrize(
    ("conditions", "verdicts"),
    [
        ({}, ["at most 1: MISSED", "at least 25: MISSED", ""]),
        ({"source_height": 720}, ["at most 1.3: met", "", ""]),
        ({"source_fps": 60}, ["", "", ""]),
        ({"cores": 1}, ["", "at least 10: met", ""]),
        ({"seconds": 1800}, ["at most 1: MISSED", "at least 25: MISSED", "at most 5: MISSED"]),
    ],
)
def test_a_figure_is_judged_by_the_target_of_its_conditions(conditions, verdicts):
    lines = table.lines(USUAL | conditions | MEASURED)
    assert [line[53:] for line in lines] == verdicts


@pytest.mark.parametrize(
    "conditions", [{}, {"cores": 1}, {"source_height": 720}, {"source_fps": 60}]
)
def test_the_time_to_start_is_judged_under_all_conditions(conditions):
    (line,) = table.lines(USUAL | conditions | {"ready_seconds": 7})
    assert line[53:] == "at most 5: MISSED"
