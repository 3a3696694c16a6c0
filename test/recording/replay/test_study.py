"""Two trials of one participant, and then the next one's first, with no relaunch."""

import pytest

from lapsim_ros.control.record import check_record
from lapsim_ros.core import topics
from lapsim_ros.core.types.calibration import Stage
from lapsim_ros.core.types.task import EventKind
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.replay.remeasure import remeasure
from lapsim_ros.recording.run_folder import attempt_folders
from lapsim_ros.runtime.replay_plan import plan_replay
from support.runs import Demo, replay, result_in


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    demo = Demo(out, participant="P07", condition="dim", trials=2)
    for _ in range(2):
        demo.until(EventKind.GRASP)
        demo.call(topics.STOP, seconds=0.1)
    demo.call(topics.NEXT_PARTICIPANT)
    demo.until(EventKind.GRASP)
    demo.scheduler.shut_down()
    return attempt_folders(out)


def test_the_labels_are_in_each_result_and_bag(folders):
    expected = [("P07", "dim", 1, 2), ("P07", "dim", 2, 2), ("P08", "dim", 1, 2)]
    keys = ("participant", "condition", "trial", "trials_planned")
    assert [tuple(result_in(folder)[key] for key in keys) for folder in folders] == expected
    trials = (Bag(folder / "bag").last(topics.TASK_RESULT).trial for folder in folders)
    assert [(t.participant, t.condition, t.number, t.planned) for t in trials] == expected


def test_only_a_new_participant_calibrates(folders):
    bags = [Bag(folder / "bag") for folder in folders]
    stages = [{s.stage for _, _, s in bag.signals(topics.CALIBRATION_STATUS)} for bag in bags]
    assert [Stage.PINCH in seen for seen in stages] == [True, False, True]
    first, second, third = (bag.last(topics.CALIBRATION) for bag in bags)
    assert first == second != third


def test_a_later_attempts_folder_is_enough_to_score_it_again(folders, capsys):
    assert replay(folders[1], "--fast", "--without", "recorder") == 0
    assert "MATCHES" in (said := capsys.readouterr().out)
    assert "differ" not in said


def test_a_replay_keeps_the_later_participants_name(folders):
    plan = plan_replay({"run": str(folders[2]), "from": "hands"})
    assert plan.nodes["referee"].participant == "P08"


def test_a_calibration_from_an_earlier_attempt_fits_another_profile(folders):
    """The second bag has no held poses, and only its left hand ever pinches."""
    held, later = (
        remeasure(bag, bag.last(topics.CALIBRATION), "reference")
        for bag in (Bag(folder / "bag") for folder in folders[:2])
    )
    check_record(later, "reference")
    for truth, estimate in zip(held.hands, later.hands, strict=True):
        tolerance = 0.25 * (truth.pinch_open - truth.pinch_closed)
        assert estimate.pinch_open == pytest.approx(truth.pinch_open, abs=tolerance)
        assert estimate.pinch_closed == pytest.approx(truth.pinch_closed, abs=tolerance)
