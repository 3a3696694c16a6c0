import subprocess
import sys

import pytest
from rosbags.highlevel import AnyReader

from lapsim_ros import api
from lapsim_ros.core import topics
from lapsim_ros.recording.run_folder import CUT_SHORT, claim_folder, find_runs, open_run
from support.runs import Trainer, demo_run, digests, lapsim, result_in


def test_folders_are_claimed_in_order_and_never_twice(tmp_path):
    (tmp_path / "notes.txt").write_text("kept")
    claimed = [claim_folder(tmp_path) for _ in range(11)]
    assert claimed == [tmp_path, *(tmp_path / f"attempt-{number}" for number in range(2, 12))]
    assert find_runs([tmp_path, tmp_path / "attempt-3"]) == claimed


def test_runs_are_found_below_a_study_folder(tmp_path):
    runs = [claim_folder(tmp_path / "study" / name) for name in ("p1", "p1", "p2/day 1")]
    (tmp_path / "study" / "loop").symlink_to(tmp_path / "study")
    assert find_runs([tmp_path / "study", tmp_path / "absent"]) == [*runs, tmp_path / "absent"]


def test_a_run_does_not_hide_the_runs_inside_its_folder(tmp_path):
    runs = [claim_folder(tmp_path / name) for name in ("", "", "P02", "P02", "day 2/P03")]
    (tmp_path / "bag-recovered").mkdir()
    for bag in ("bag", "bag-recovered"):
        (tmp_path / bag / "metadata.yaml").touch()
    (tmp_path / "P02" / "loop").symlink_to(tmp_path)
    assert [run.resolve() for run in find_runs([tmp_path])] == runs


def test_a_folder_of_runs_is_not_taken_for_one(tmp_path):
    claim_folder(tmp_path / "P01")
    with pytest.raises(api.LapsimError, match=r"a folder of runs; .* such as .*P01"):
        api.load_run(tmp_path)


def test_a_killed_run_is_recovered_and_its_bytes_are_left_alone(description, tmp_path):
    trainer = Trainer(description, tmp_path)
    trainer.play([0, 1], seconds=0.5)
    trainer.run(0.6)
    last_step = trainer.script.scene.step
    with open_run(tmp_path) as live:
        assert live.saved.result.totals.objects_completed == 2
    assert not (tmp_path / "result.json").exists()  # it is still the recorder's to write

    trainer.kill_recorder()
    before = digests(tmp_path / "bag")
    with open_run(tmp_path) as run:
        assert run.recovered
        lost = (last_step - run.bag.last(topics.SCENE).step) * trainer.script.scene.duration
        assert lost <= 0.5
    assert digests(tmp_path / "bag") == before
    result = result_in(tmp_path)
    assert (result["outcome"], result["reason"]) == ("STOPPED", CUT_SHORT)
    assert (result["task"], result["objects_completed"]) == ("structured", 2)
    assert [event["kind"] for event in result["events"]].count("transfer") == 2
    with AnyReader([tmp_path / "bag-recovered"]) as reader:
        assert len(list(reader.messages())) == sum(run.bag.counts.values())


@pytest.mark.parametrize(
    "open_it",
    [
        lambda run: lapsim("report", run),
        lambda run: lapsim("export", run, "--out", run.parent / "tables"),
        lambda run: lapsim("replay", run, "--fast", "--without", "recorder"),
        lambda run: int(api.load_run(run).samples.time.size == 0),
    ],
    ids=["report", "export", "replay", "load_run"],
)
def test_every_command_recovers_a_torn_run(tmp_path_factory, tmp_path, open_it):
    whole = (demo_run(tmp_path_factory) / "bag" / "bag_0.mcap").read_bytes()
    run = tmp_path / "run"
    (run / "bag").mkdir(parents=True)
    (run / "bag" / "bag_0.mcap").write_bytes(whole[: len(whole) * 3 // 4])
    before = digests(run / "bag")
    assert open_it(run) == 0
    assert digests(run / "bag") == before
    assert result_in(run)["reason"] == CUT_SHORT
    assert result_in(run)["counts"]["grasps"] > 0
    assert (run / "bag-recovered" / "metadata.yaml").exists()


def test_any_part_of_a_run_opens_it_and_changes_nothing(tmp_path_factory):
    folder = demo_run(tmp_path_factory)
    before = digests(folder)
    parts = ("", "bag", "result.json", "bag/metadata.yaml", "bag/bag_0.mcap")
    runs = [open_run(folder / part) for part in parts]
    assert all(run.saved.result == runs[0].saved.result and not run.recovered for run in runs)
    assert all(run.saved.settings == runs[0].saved.settings for run in runs)
    assert all(run.saved.simulated_operator for run in runs)
    assert digests(folder) == before


def test_reading_needs_no_ros_tracker_or_physics(tmp_path_factory):
    code = (
        "import pathlib, sys; from lapsim_ros.recording.run_folder import open_run; "
        "from lapsim_ros.core import topics; "
        "assert open_run(pathlib.Path(sys.argv[1])).bag.last(topics.SCENE).step; "
        "assert not {'rclpy', 'mediapipe', 'mujoco', 'lapsim_ros.msg'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code, demo_run(tmp_path_factory)], check=True)
