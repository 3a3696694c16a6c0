import csv

import pytest

from lapsim_ros.cli.main import main
from lapsim_ros.cli.studies import table
from lapsim_ros.cli.studies.trial import Score, Trial
from lapsim_ros.core.types.task import Outcome, Totals


@pytest.fixture
def one_ring(tmp_path):
    path = tmp_path / "one_ring.yaml"
    pegs = {"left_peg_x": -0.02, "left_peg_y": 0.042, "right_peg_x": 0.02, "right_peg_y": 0.042}
    path.write_text("".join(f"simulator.box.board.{k}: [{v}]\n" for k, v in pegs.items()))
    return str(path)


def test_each_combination_plays_the_seeds_and_gets_a_row(tmp_path, capsys, one_ring):
    rows = tmp_path / "new" / "runs.csv"
    flags = ["--task", "structured, beginner", "--config", one_ring, "--limit", "8"]
    assert main(["study", *flags, "--seeds", "1", "--first-seed", "4", "--csv", str(rows)]) == 0
    finished, cut_off = csv.DictReader(rows.read_text().splitlines())
    assert (finished["task"], finished["seed"], finished["complete"]) == ("structured", "4", "1")
    assert (cut_off["task"], cut_off["outcome"], cut_off["seconds"]) == (
        "beginner",
        "STOPPED",
        "8.0",
    )
    printed = capsys.readouterr()
    assert printed.out.startswith("Simulated operator, not a person")
    assert "| 1 of 1 " in printed.out
    assert "2/2" in printed.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--grasp snap,fiction", "did you mean 'friction'"),
        ("--profile precise,", "'profile' cannot be ''"),
        ("--task fls --hands both,left", "needs both hands"),
        ("--profile precise,reference --jaw fist", "use profile precise"),
        ("--seeds 0", "out of range"),
        ("--jobs 0", "out of range"),
        ("--limit soon", "write a plain number"),
        ("--csv .", "choose another --csv"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(capsys, flags, message):
    assert main(["study", *flags.split()]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err


def test_the_table_has_means_and_a_lost_ring_is_not_complete():
    def scored(grasp, seconds, done, drops):
        totals = Totals(objects_completed=done, objects_total=12, drops=drops)
        return Trial({"grasp": grasp}, 0, 300), Score(Outcome.COMPLETE, seconds, totals)

    scores = [scored("snap", 10, 12, 0), scored("friction", 5, 12, 0), scored("snap", 20, 11, 3)]
    header, _, snap, friction = (
        [cell.strip() for cell in line.strip("|").split("|")]
        for line in table.lines(scores, ["grasp"])
    )
    assert (snap[:3], snap[header.index("drops")]) == (["snap", "1 of 2", "15.0"], "1.50")
    assert friction[:3] == ["friction", "1 of 1", "5.0"]
