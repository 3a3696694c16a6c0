from dataclasses import replace

import pytest

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import CalibrationStatus, Stage
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.task import Outcome, Phase, TaskResult
from lapsim_ros.exercises.catalogue import find_exercise
from lapsim_ros.referee.referee import Referee
from lapsim_ros.referee.settings import RefereeSettings
from lapsim_ros.sim.mechanics import Setup
from support.scenes import Script, first_scene

LEFT, RIGHT = Side


class Table:
    """A referee, with a scripted scene that obeys its directive."""

    def __init__(self, description, directive=None, **settings):
        self.settings = RefereeSettings(task="structured", **settings)
        first = first_scene(description, directive=directive or Directive())
        self.referee = Referee(
            self.settings, find_exercise(self.settings.task), Setup(description), first
        )
        self.script = Script(description, lambda scene: self.referee.observe(Snapshot(scene)))
        self.obey()

    def obey(self):
        self.script.step(directive=self.referee.directive())

    def calibrate(self, **changes):
        directive = self.referee.directive()
        status = CalibrationStatus(
            stamp=0.0,
            stage=Stage.LIVE,
            ready=True,
            attempt=directive.attempt,
            calibration_request=directive.calibration_request,
        )
        self.referee.on_calibration(replace(status, **changes))
        self.obey()

    def start(self):
        self.calibrate()
        self.script.carry(0, 6, LEFT)
        return self.referee

    def track(self, side, valid):
        self.script.tool(side, command=replace(self.script.scene.tool(side).command, valid=valid))

    def results(self):
        return [item for item in self.referee.news if isinstance(item, TaskResult)]


@pytest.fixture
def table(description):
    return Table(description)


def test_motion_waits_for_calibration_of_this_attempt(table):
    table.calibrate(ready=False)
    table.calibrate(attempt=0)
    assert not table.referee.directive().motion_allowed
    table.calibrate()
    assert table.referee.phase is Phase.READY
    assert table.referee.directive().motion_allowed


def test_other_inputs_are_ready_when_either_is_fresh(description):
    table = Table(description, wait_for_calibration=False)
    table.track(LEFT, False)
    table.track(RIGHT, False)
    table.referee.retry()
    table.obey()
    assert table.referee.phase is Phase.SETUP
    table.track(LEFT, True)
    assert table.referee.phase is Phase.READY
    assert not table.referee.recalibrate().success


def test_resume_needs_both_hands(table):
    referee = table.start()
    assert not referee.resume().success
    assert referee.pause().success
    assert not referee.directive().motion_allowed
    table.track(RIGHT, False)
    assert referee.resume().message == "Cannot resume: show your right hand to the camera"
    table.track(RIGHT, True)
    assert referee.resume().success
    assert referee.phase is Phase.RUNNING


def test_one_handed_resume_needs_only_that_hand(description):
    table = Table(description, hands="left")
    table.start().pause()
    table.track(RIGHT, False)
    assert table.referee.resume().success


def test_a_pause_during_setup_holds_off_live(table):
    table.referee.pause()
    table.calibrate()
    assert not table.referee.directive().motion_allowed


def test_recalibration_needs_a_pause_and_empty_jaws_and_keeps_the_task(table):
    referee = table.start()
    assert "Pause" in referee.recalibrate().message
    table.script.hold(1, LEFT)
    referee.pause()
    assert "held" in referee.recalibrate().message
    table.script.place(1, 1)
    assert referee.recalibrate().success

    table.calibrate(calibration_request=0)
    assert referee.phase is Phase.SETUP
    table.calibrate()
    assert referee.phase is Phase.RUNNING
    assert (referee.status().trial.attempt, referee.status().totals.objects_completed) == (1, 1)


def test_retry_saves_the_attempt_and_repeats_only_the_countdown(table):
    referee = table.start()
    referee.retry()
    [result] = table.results()
    assert (result.outcome, result.reason, result.totals.grasps) == (Outcome.STOPPED, "retry", 1)
    assert (referee.directive().attempt, referee.directive().calibration_request) == (2, 0)
    assert (referee.phase, referee.status().totals.grasps) == (Phase.SETUP, 0)
    assert referee.status().trial.number == 1


def test_stop_gives_one_result_and_freezes_the_tools(table):
    referee = table.start()
    assert referee.stop().success
    assert not any(ask().success for ask in (referee.stop, referee.pause, referee.resume))
    referee.retry()
    assert len(table.results()) == 1
    assert referee.status().trial.number == 2


def test_a_restarted_simulator_ends_the_attempt_and_the_old_one_is_not_heard(table):
    referee = table.start()
    old = table.script.scene
    table.script.step(simulator_id=8, step=1)
    referee.observe(Snapshot(replace(old, step=old.step + 1)))
    [result] = table.results()
    assert (result.reason, result.last_step) == ("the simulator restarted", old.step)
    assert referee.directive().attempt == 2


def test_a_restarted_referee_carries_on_the_study(description):
    echo = Directive(attempt=5, calibration_request=2, participant="P03", trials_done=1)
    referee = Table(description, echo, participant="P01").referee
    trial = referee.status().trial
    assert (trial.attempt, trial.participant, trial.number) == (6, "P03", 2)
    assert referee.directive().calibration_request == 2


@pytest.mark.parametrize(
    ("name", "following"), [("P09", "P10"), ("ada", "ada-2"), ("", "participant-2")]
)
def test_the_next_participant_is_calibrated_afresh(description, name, following):
    table = Table(description, participant=name)
    referee = table.start()
    assert not referee.next_participant().success
    referee.stop()
    assert referee.next_participant().success
    assert (referee.status().trial.participant, referee.status().trial.number) == (following, 1)
    assert referee.directive().calibration_request == 1


def test_a_name_set_beforehand_is_the_next_participant(description):
    table = Table(description, participant="P01")
    referee = table.start()
    referee.roster.apply(replace(table.settings, participant="Q"))
    referee.stop()
    referee.next_participant()
    assert table.results()[0].trial.participant == "P01"
    assert (referee.status().trial.participant, referee.status().trial.number) == ("Q", 1)


def test_a_participant_who_comes_back_counts_on(description):
    table = Table(description, participant="P01")
    referee = table.start()
    referee.stop()
    for name, number in (("Q", 1), ("P01", 2)):
        referee.roster.apply(replace(table.settings, participant=name))
        referee.retry()
        assert (referee.status().trial.participant, referee.status().trial.number) == (name, number)


def test_a_restarted_referee_counts_no_stored_trial_twice(description):
    echo = Directive(attempt=2, participant="P01", trials_done=1)
    referee = Table(description, echo, trials=2).referee
    referee.count_on_from({"P01": 4})
    assert (referee.status().trial.number, referee.status().trial.planned) == (5, 5)
