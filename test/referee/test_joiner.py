from dataclasses import replace

from lapsim_ros.core.types.objects import ObjectStates
from lapsim_ros.referee.joiner import Joiner
from support.scenes import first_scene


def joined(description, *halves):
    scene, joiner = first_scene(description), Joiner()
    made = (
        replace(scene if kind == "s" else ObjectStates(simulator_id=7), step=int(step))
        for kind, step in halves
    )
    return [(seen.scene.step, seen.objects.step) for seen in map(joiner.add, made) if seen]


def test_either_half_may_run_ahead(description):
    assert joined(description, "s1", "s2", "o1", "o2", "o3", "s3") == [(1, 1), (2, 2), (3, 3)]


def test_a_step_that_lost_a_half_is_left_out_for_good(description):
    assert joined(description, "s1", "s2", "o2", "o3", "o4", "s4", "o1", "s3") == [(2, 2), (4, 4)]
