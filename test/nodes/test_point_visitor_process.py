import pytest

pytestmark = pytest.mark.graph


def test_a_saved_point_is_visited_through_the_real_graph(ros, tmp_path):
    (tmp_path / "points.yaml").write_text("points: [{tool: right, position: [0.02, 0.03, -0.1]}]")
    run = ros.lapsim("run", "--points", "points.yaml", "--without", "viewer,recorder")
    assert ros.exit_code(run) == 0
    assert "commanded (20.00, 30.00, -98.00) mm, measured" in run.output()
    assert "reached 1 of 1 points" in run.output()
