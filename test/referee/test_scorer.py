from dataclasses import replace

import pytest

from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.scene import Contact, Obstacle, RingStatus
from lapsim_ros.core.types.task import EventKind, Outcome
from lapsim_ros.referee import scorer as scoring

LEFT, RIGHT = Side


def kinds(events):
    return [event.kind for event in events]


def move_tip(script, millimetres):
    tip = script.scene.left.tip
    script.tool(LEFT, tip=tip._replace(x=tip.x + millimetres / 1000))


def set_jaw(script, side, fraction):
    setpoint = script.scene.tool(side).setpoint
    return script.tool(side, setpoint=setpoint._replace(jaw=fraction * script.description.high.jaw))


def touch(other, force=0.0, index=-1, tool=LEFT):
    return Contact(tool=tool, other=other, index=index, position=Point(0, 0, 0), force=force)


@pytest.mark.parametrize("task", ["beginner", "structured", "fls"])
def test_clock_starts_with_the_whole_tick_of_the_first_grasp(play, task):
    scorer, script = play(task)
    script.wait(2)
    move_tip(script, 10)
    assert scorer.totals().active_seconds == 0

    assert kinds(script.hold(0, LEFT)) == [EventKind.START, EventKind.GRASP]
    assert scorer.totals().active_seconds == pytest.approx(1 / 30)
    assert scorer.totals().left_path == 0


@pytest.mark.parametrize("task", ["beginner", "structured", "fls"])
def test_every_task_has_a_prompt_and_a_goal_for_each_ring(play, task):
    scorer, _ = play(task)
    assert scorer.exercise.prompt()
    assert [goal.ring for goal in scorer.goals()] == list(range(6))


def test_pause_is_left_out_of_time_and_path(play):
    scorer, script = play("structured")
    script.hold(0, LEFT)
    assert kinds(script.direct(motion_allowed=False)) == [EventKind.PAUSE]
    move_tip(script, 20)
    script.wait(1)
    assert kinds(script.direct(motion_allowed=True)) == [EventKind.RESUME]
    scorer.stop("test")

    totals = scorer.result.totals
    assert totals.active_seconds == pytest.approx(2 / 30)
    assert totals.paused_seconds == pytest.approx(32 / 30)
    assert totals.left_path == 0
    assert [pause.duration for pause in scorer.result.pause_intervals] == [totals.paused_seconds]


def test_losing_a_hand_is_not_a_pause(play):
    scorer, script = play("structured")
    script.hold(0, LEFT)
    script.tool(LEFT, command=replace(script.scene.left.command, valid=False))
    script.wait(1)
    assert scorer.totals().active_seconds == pytest.approx(32 / 30)
    assert scorer.totals().paused_seconds == 0


def test_path_waits_for_half_a_millimetre_from_its_anchor(play):
    scorer, script = play("structured")
    script.hold(0, LEFT)
    for step in (0.3, -0.3, 0.3):
        move_tip(script, step)
    assert scorer.totals().left_path == 0
    move_tip(script, 0.3)
    assert scorer.totals().left_path == pytest.approx(0.0006)
    assert scorer.totals().right_path == 0


@pytest.mark.parametrize("holders", [[(RIGHT,)], [(LEFT, RIGHT), (RIGHT,)]], ids=["snap", "grips"])
def test_a_handoff_adds_one_grasp_and_one_release(play, holders):
    scorer, script = play("structured")
    for held_by in [(LEFT,), *holders]:
        script.hold(0, *held_by)
    totals = scorer.totals()
    assert (totals.grasps, totals.releases, totals.handoffs, totals.drops) == (2, 1, 1, 0)


def test_a_second_grip_that_lets_go_is_no_handoff(play):
    scorer, script = play("structured")
    for held_by in [(LEFT,), (LEFT, RIGHT), (LEFT,)]:
        script.hold(0, *held_by)
    assert scorer.totals().handoffs == 0


def test_a_release_is_judged_where_the_ring_comes_to_rest(play):
    scorer, script = play("structured")
    script.hold(0, LEFT)
    assert kinds(script.let_go(0, RingStatus.MOVING)) == [EventKind.RELEASE]
    assert kinds(script.let_go(0, RingStatus.LOOSE)) == [EventKind.DROP]
    script.let_go(0, RingStatus.MOVING)
    script.let_go(0, RingStatus.LOOSE)
    assert scorer.totals().drops == 1


def test_a_placed_ring_that_rattles_is_not_placed_again(play):
    scorer, script = play("structured")
    script.carry(0, 6, LEFT)
    script.let_go(0, RingStatus.MOVING)
    script.place(0, 6)
    assert scorer.totals().successful_placements == 1


def test_a_closure_is_missed_only_if_it_never_holds_a_ring(play):
    scorer, script = play("structured")
    for fraction in (0.2, 0.3, 0.2):
        set_jaw(script, LEFT, fraction)
    assert kinds(set_jaw(script, LEFT, 0.7)) == [EventKind.MISSED_GRASP]
    set_jaw(script, LEFT, 0.1)
    script.carry(0, 6, LEFT)
    set_jaw(script, LEFT, 1.0)
    assert scorer.totals().missed_grasps == 1


def test_a_chattering_contact_is_one_collision_and_rings_are_none(play):
    scorer, script = play("structured")
    script.hold(0, LEFT)
    both_tools = (touch(Obstacle.TOOL, 0.4), touch(Obstacle.TOOL, 0.4, tool=RIGHT))
    for contacts in (both_tools, (), both_tools, (touch(Obstacle.RING, 9.0, 0),), ()):
        script.step(contacts=contacts)
    assert scorer.totals().collisions == 1
    script.wait(0.5)
    script.step(contacts=(*both_tools, touch(Obstacle.PEG, 1.5, 3)))
    assert (scorer.totals().collisions, scorer.totals().peak_force) == (3, 1.5)


def test_a_gap_in_the_scenes_is_flagged(play):
    scorer, script = play("structured")
    script.hold(0, LEFT)
    assert kinds(script.step(step=script.scene.step + 4)) == [EventKind.GAP]
    scorer.stop("test")
    assert scorer.result.missing_steps == 3


def test_histories_drop_their_oldest_entries_and_say_so(play, monkeypatch):
    monkeypatch.setattr(scoring, "MAX_EVENTS", 3)
    scorer, script = play("structured")
    script.carry(0, 6, LEFT)
    script.wait(70)
    scorer.stop("test")

    result = scorer.result
    assert kinds(result.events) == [EventKind.RELEASE, EventKind.TRANSFER, EventKind.FINISH]
    assert len(result.tip_samples) == 600
    assert result.tip_samples[1].active_seconds - result.tip_samples[0].active_seconds == (
        pytest.approx(0.1)
    )
    assert (result.events_truncated, result.tip_samples_truncated) == (True, True)
    assert not result.pause_intervals_truncated
    assert result.totals.grasps == 1


def test_a_result_is_frozen_and_keeps_its_task_name(play):
    scorer, script = play("beginner")
    script.hold(0, LEFT)
    scorer.stop("first")
    result = scorer.result
    assert script.place(0, 6) == scorer.stop("second") == []
    assert scorer.result is result
    assert (result.outcome, result.reason) == (Outcome.STOPPED, "first")
    assert (result.trial.task, result.totals.objects_total) == ("beginner", 0)
