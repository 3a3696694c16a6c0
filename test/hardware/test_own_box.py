"""A rig, and an exercise that brings its own box."""

from dataclasses import replace

import pytest

from lapsim_ros.api import LapsimError
from lapsim_ros.core import topics
from lapsim_ros.core.geometry.kinematics import pose_for_contact, tool_points
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.choice import TaskChoice
from lapsim_ros.core.types.servos import BridgeState
from lapsim_ros.exercises import catalogue
from lapsim_ros.exercises.deformable.instruments import SCISSORS
from lapsim_ros.exercises.targets.exercise import Targets
from lapsim_ros.nodes.referee import RefereeNode
from lapsim_ros.nodes.simulator import SimulatorNode
from lapsim_ros.referee.settings import RefereeSettings
from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.runtime.situation_feed import SituationFeed
from lapsim_ros.sim.resolver import Request, Resolver
from lapsim_ros.sim.settings import RateSettings, SimulatorSettings
from lapsim_ros.ui.menu import offers
from lapsim_ros.ui.situation import Situation
from support.rig import DESCRIPTION as BOX
from support.rig import RigBench, left_tool

DIRECT, ARMS = (f"config/rigs/{name}_emulated.yaml" for name in ("dynamixel", "so101"))
MOVED_TROCAR = {"left_pivot": BOX.left_pivot._replace(x=-0.09)}
WIDER = {"workspace_high": BOX.workspace_high._replace(y=0.25)}


@pytest.fixture
def give_targets(monkeypatch):
    usual = Targets.describe_box

    def give(changes):
        own = staticmethod(lambda settings: replace(usual(settings), **changes))
        monkeypatch.setattr(Targets, "describe_box", own)

    return give


@pytest.mark.parametrize(
    ("rig", "changes", "cause"),
    [
        (DIRECT, MOVED_TROCAR, "trocar in another place; choose another task"),
        (DIRECT, {"high": BOX.high._replace(yaw=1.0)}, "other joint ranges; choose"),
        (DIRECT, WIDER, "beyond its board or walls; choose"),
        (ARMS, WIDER, "cannot reach the whole workspace: .*; "),
    ],
)
def test_a_box_out_of_reach_is_refused_at_the_start(give_targets, rig, changes, cause):
    give_targets(changes)
    with pytest.raises(LapsimError, match=cause):
        make_plan("run", {"rig": rig, "task": "targets"})
    assert "targets" in make_plan("run", {"rig": rig}).nodes["servo_bridge"].unreachable


@pytest.mark.parametrize(
    ("rig", "changes"),
    [
        (DIRECT, {"camera_fov": 0.4, "workspace_high": BOX.workspace_high._replace(y=0.07)}),
        (ARMS, MOVED_TROCAR),
    ],
)
def test_a_box_within_reach_is_played(give_targets, rig, changes):
    give_targets(changes)
    plan = make_plan("run", {"rig": rig, "task": "targets"})
    assert {"targets", *catalogue.SHORT_TASKS}.isdisjoint(plan.nodes["servo_bridge"].unreachable)


@pytest.fixture
def bench(tmp_path, give_targets):
    give_targets(MOVED_TROCAR)
    with RigBench(tmp_path, left_tool("dynamixel")) as bench:
        settings = SimulatorSettings(rig_tools=("left",), referee_timeout=0)
        bench.scheduler.add("simulator", SimulatorNode, settings)
        yield bench.start(simulator=lambda _: None, unreachable=("targets",))


def test_the_referee_and_the_menus_refuse_it_later(bench):
    bench.scheduler.add("referee", RefereeNode, RefereeSettings())
    SituationFeed(bench.ports, situation := Situation())
    bench.enable()
    replies = []
    bench.ports.set_parameters("referee", {"task": "targets"}, replies.append)
    bench.run(0.2)
    assert "the rig does not have; choose another task" in replies[0].message
    assert (situation.status.trial.task, bench.state.state) == ("beginner", BridgeState.ENABLED)
    assert [offer.name for offer in offers(situation, "") if offer.refusal] == ["targets"]


def test_the_bridge_stays_still_if_the_simulator_takes_it_up_all_the_same(bench):
    before = bench.enable().pose
    bench.ports.publisher(topics.CHOICE).publish(
        TaskChoice(task="targets", level="standard", number=1)
    )
    bench.run(1.5)  # Another box comes with another source, which must first settle.
    assert "trocar in another place" in bench.call(topics.ENABLE_SERVOS).message
    assert (bench.state.state, bench.pose) == (BridgeState.DISABLED, bench.near(before))


def test_a_rigs_own_jaws_stay_above_the_board_under_a_shorter_instrument():
    resolver, rates = Resolver(BOX, [Side.LEFT], tools=(SCISSORS,) * 2), RateSettings().joints
    pose, below = BOX.left_neutral, pose_for_contact(BOX, Side.LEFT, Point(-0.02, 0.04, -0.13))
    idle = Request(BOX.right_neutral, BOX.right_neutral)
    for _ in range(60):
        requests = {Side.LEFT: Request(pose, below), Side.RIGHT: idle}
        pose = resolver.resolve(requests, rates, 1 / 30)[Side.LEFT].pose
    lowest = min(end.z for end in tool_points(BOX, Side.LEFT, pose).jaw_ends)
    assert 0 < lowest - BOX.board_top.z < 0.004
