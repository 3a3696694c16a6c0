from dataclasses import replace

import pytest

from lapsim_ros.core.types.basics import NO_INDEX, Side
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.scene import RingStatus
from lapsim_ros.core.types.task import Goal, Phase, TaskStatus, Totals, Trial
from lapsim_ros.exercises.peg_transfer.tactics import Job, JobKind, assign
from lapsim_ros.operator.view import View
from support.scenes import first_scene

LEFT, RIGHT = Side
PASS_IT = Goal(ring=0, seats=(6,), pick_with="left", place_with="right")


@pytest.fixture
def jobs(description):
    """Return the left and right job, with ring 0 changed and the others on their pegs."""

    def assigned(*goals, able=(LEFT, RIGHT), **changes):
        scene = first_scene(description)
        scene = replace(scene, rings=(replace(scene.rings[0], **changes), *scene.rings[1:]))
        trial = Trial(attempt=1, task="test")
        task = TaskStatus(stamp=0, trial=trial, phase=Phase.RUNNING, totals=Totals(), goals=goals)
        found = assign(
            View(0.0, description, Snapshot(scene), task), dict.fromkeys(Side, Job()), able
        )
        return found[LEFT], found[RIGHT]

    return assigned


@pytest.mark.parametrize(
    ("holders", "left", "right"),
    [
        ((), Job(JobKind.PICK, 0), Job()),
        ((LEFT,), Job(JobKind.OFFER, 0), Job(JobKind.RECEIVE, 0)),
        ((LEFT, RIGHT), Job(JobKind.RELEASE, 0), Job(JobKind.RECEIVE, 0)),
        ((RIGHT,), Job(), Job(JobKind.PLACE, 0, 6)),
    ],
)
def test_the_jobs_of_a_transfer_follow_from_who_holds_the_ring(jobs, holders, left, right):
    assert jobs(PASS_IT, holders=holders) == (left, right)


@pytest.mark.parametrize("status", [RingStatus.MOVING, RingStatus.LOST])
def test_a_rolling_or_lost_ring_is_left_alone(jobs, status):
    assert jobs(PASS_IT, status=status, seat=NO_INDEX) == (Job(), Job())


def test_a_dropped_ring_comes_before_a_seated_one(jobs):
    left, _ = jobs(Goal(ring=1, seats=(7,)), PASS_IT, status=RingStatus.LOOSE, seat=NO_INDEX)
    assert left == Job(JobKind.PICK, 0)


def test_one_hand_works_on_both_sides(jobs):
    assert jobs(Goal(ring=0, seats=(6,)), able=[RIGHT]) == (Job(), Job(JobKind.PICK, 0))


def test_a_tool_crosses_the_board_only_once_the_other_is_parked(jobs):
    assert jobs(Goal(ring=0, seats=(6,), pick_with="right")) == (Job(), Job())


def test_a_ring_whose_peg_is_taken_is_put_where_it_is_in_nobodys_way(jobs):
    left, _ = jobs(Goal(ring=0, seats=(1,)), holders=(LEFT,))
    assert left == Job(JobKind.PLACE, 0, 0)
