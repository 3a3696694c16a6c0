from lapsim_ros.core import topics
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.health import NodeSettings
from lapsim_ros.recording.run_folder import attempt_folders
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.plan import make_plan
from support.runs import result_in

STOP, RETRY, NEXT = topics.STOP, topics.RETRY, topics.NEXT_PARTICIPANT


def launch(out, *services, **options):
    """Run the trainer, call some services in turn, and return the last status."""
    options |= {"input": "external", "grasp": "snap", "without": "viewer,crtk_bridge"}
    scheduler = in_process.start(make_plan("run", {"out": str(out), **options}))
    ports, statuses = scheduler.ports("probe"), []
    commands = ports.publisher(topics.COMMAND[Side.LEFT])
    ports.every(0.1, lambda: commands.publish(ToolCommand.of(Joints(*[0.5] * 5))))
    ports.subscribe(topics.TASK_STATUS, statuses.append)
    for service in services:
        scheduler.run(0.4)
        ports.call(service, lambda _: None)
    scheduler.run(0.4)
    scheduler.shut_down()
    return statuses[-1]


def trials(out):
    results = map(result_in, attempt_folders(out))
    return [(result["participant"], result["trial"]) for result in results]


def test_a_second_launch_counts_on_and_still_plays_all_its_trials(tmp_path):
    launch(tmp_path, STOP, participant="P01", trials=1)
    launch(tmp_path, STOP, participant="P02")
    status = launch(tmp_path, STOP, participant="P01", trials=2)
    assert (status.trial.number, status.trial.planned) == (2, 3)
    assert status.prompt == "The next trial starts soon"
    assert trials(tmp_path) == [("P01", 1), ("P02", 1), ("P01", 2)]


def test_an_interrupted_trial_is_repeated_and_the_next_participant_counts_on(tmp_path):
    launch(tmp_path, STOP, RETRY, participant="P02")
    launch(tmp_path, STOP, NEXT, STOP, participant="P01")
    assert trials(tmp_path) == [("P02", 1), ("P02", 2), ("P01", 1), ("P02", 2)]


def test_a_damaged_result_does_not_stop_the_count(tmp_path):
    launch(tmp_path, STOP, RETRY, STOP)
    (tmp_path / "result.json").write_text("{")
    assert launch(tmp_path).trial.number == 3


def test_another_recorders_folder_that_is_no_path_does_not_end_the_referee():
    scheduler = in_process.start(
        make_plan("run", {"input": "external", "only": "simulator,referee"})
    )
    ports, statuses = scheduler.ports("recorder"), []
    ports.subscribe(topics.TASK_STATUS, statuses.append)
    theirs = NodeSettings(
        stamp=0.0, node="recorder", values='{"out": "~bags/today"}', versions="{}"
    )
    ports.publisher(topics.SETTINGS).publish(theirs)
    scheduler.run(0.4)
    assert statuses[-1].trial.number == 1
