"""ROS parameter files as `--config`."""

import pytest
import yaml
from rclpy import create_node

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import flatten
from lapsim_ros.runtime.plan import make_plan

RIG = "config/rigs/dynamixel_emulated.yaml"
LAB = """
/**:
  ros__parameters: {robot_name: ur5, participant: anyone, trials: 9, condition: none}
lab:
  bench_1:
    referee:
      ros__parameters: {participant: ann}
  bench_2/referee:
    ros__parameters: {participant: bob}
  arm:
    ros__parameters: {trials: many, gains: {p: [1.0, 2.0]}}
/lab/*/referee:
  ros__parameters: {condition: lit}
/*/referee:
  ros__parameters: {condition: dim}
/**/bench_2/*:
  ros__parameters: {trials: 2}
/robot/camera:
  ros__parameters: {exposure: 10}
/**:
  ros__parameters: {trials: 3}
"""


@pytest.fixture
def plan_with(tmp_path):
    def plan(text, mode="run", **given):
        (tmp_path / "lab.yaml").write_text(text)
        return make_plan(mode, {"config": str(tmp_path / "lab.yaml"), **given})

    return plan


def dump(plan):
    """What `ros2 param dump` prints for each node of a plan, one after another."""
    text = ""
    for node, settings in plan.nodes.items():
        tree = {"use_sim_time": False, "start_type_description_service": True}
        for name, value in flatten(settings).items():
            *groups, last = name.split(".")
            branch = tree
            for group in groups:
                branch = branch.setdefault(group, {})
            branch[last] = list(value) if isinstance(value, tuple) else value
        text += yaml.dump({f"/{plan.namespace}/{node}": {"ros__parameters": tree}}) + "\n"
    return text


@pytest.mark.parametrize("namespace", ["lab/bench_1", "lab/bench_2", "lab/bench_3", "lab", ""])
def test_a_node_gets_what_ros_itself_would_give_it(plan_with, tmp_path, ros, namespace):
    referee = plan_with(LAB, namespace=namespace).nodes["referee"]
    node = create_node(
        "referee",
        namespace=namespace,
        context=ros.ports.node.context,
        cli_args=["--ros-args", "--params-file", str(tmp_path / "lab.yaml")],
        automatically_declare_parameters_from_overrides=True,
    )
    names = ["participant", "condition", "trials"]
    by_ros = [parameter.value for parameter in node.get_parameters(names)]
    node.destroy_node()
    assert [getattr(referee, name) for name in names] == by_ros


@pytest.mark.parametrize("namespace", ["lapsim", "another/bench"])
def test_a_dump_of_every_node_gives_the_same_graph_again(plan_with, namespace):
    dumped = make_plan("run", {"participant": "007", "task": "fls", "rig": RIG, "crtk": True})
    plan = plan_with(dump(dumped), crtk=True, namespace=namespace)
    assert (plan.nodes, plan.warnings) == (dumped.nodes, ())


def test_a_dump_does_not_bring_the_wiring_of_its_graph(plan_with):
    referee = plan_with(dump(make_plan("run", {"participant": "ann"})), "demo").nodes["referee"]
    assert (referee.participant, referee.exit_when_done) == ("ann", True)
    assert referee.wait_for == make_plan("demo", {}).nodes["referee"].wait_for


def test_use_sim_time_sets_the_graphs_clock_unless_the_run_section_does(plan_with):
    text = "/**: {ros__parameters: {use_sim_time: true}}\n"
    assert plan_with(text).use_sim_time
    assert not plan_with(text + "run: {use_sim_time: false}").use_sim_time


def test_the_files_own_namespace_chooses_its_sections(plan_with):
    assert plan_with(LAB + "run: {namespace: lab/bench_2}").nodes["referee"].participant == "bob"


@pytest.mark.parametrize(
    ("section", "values", "warning"),
    [
        ("/**", "participnt: ann", "parameter 'participnt'; did you mean 'participant'?"),
        ("/lapsim/refere", "participant: ann", "section 'refere'; did you mean 'referee'?"),
        ("/**", "task: [pick, place]", "under '/**' in 'referee': 'task' has several values"),
        ("/**/servo_bridge_2", "enable_at_start: true", "did you mean 'servo_bridge'?"),
        ("/**", "enable_at_start: true", "a file may not set servos moving"),
        ("/robot/camera", "exposure: 10, width: 800", "section '/robot/camera'"),
    ],
)
def test_what_may_be_for_other_nodes_gets_a_warning(plan_with, section, values, warning):
    plan = plan_with(f"{section}: {{ros__parameters: {{robot_name: ur5, {values}}}}}", rig=RIG)
    assert plan.nodes == make_plan("run", {"rig": RIG}).nodes
    (line,) = plan.warnings
    assert "lab.yaml: ignoring" in line
    assert warning in line


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("/lapsim/referee: {ros__parameters: {trails: 3}}", "did you mean 'trials'"),
        ("/other/referee: {ros__parameters: {trails: 3}}", "did you mean 'trials'"),
        ("/**/referee: {ros__parameters: {trials: -1}}", "out of range"),
        ("/**/servo_bridge: {ros__parameters: {enable_at_start: true}}", "--enable-servos"),
        ("ros__parameters: {trials: 3}", "goes under a node's name"),
        ("lab: {trials: 3, referee: {ros__parameters: {}}}", "'trials' is outside"),
        ("run:\n  task:fls", "line 2: 'task:fls' has no space after its colon; write 'task: fls'"),
        ("run:\n  task:fls\n  trials: 3", "line 2: 'task:fls' has no space"),
        ("run:\n  trials: 3\n  task:fls\nviewer:", "line 3: 'task:fls' has no space"),
        ("task:fls", "line 1: 'task:fls' has no space"),
        ("run: {trials: 3, task:fls}", "'task:fls' has no space"),
        ("command_mapper:\n  gains:\n    lateral:0.03", "write 'lateral: 0.03'"),
        ("run:\n  task = fls", "uses =; write 'task: fls'"),
        ("run:\n  condition: 'a, {b:c}'  # as in {x:y}\n  tsk: a:b", "did you mean 'task'"),
    ],
)
def test_a_mistake_that_can_only_be_ours_is_refused(plan_with, text, message):
    with pytest.raises(LapsimError, match=f"lab.yaml: .*{message}"):
        plan_with(text)


def test_another_benchs_section_for_a_node_that_has_none_here_gets_a_warning(plan_with):
    plan = plan_with(
        "/lapsim/simulator: {ros__parameters: {grasp: snap}}\n"
        "/bench2/referee: {ros__parameters: {task: fls}}"
    )
    assert ["'/bench2/referee'" in warning for warning in plan.warnings] == [True]


def test_a_list_of_ros_arguments_hides_no_other_mistake(plan_with):
    with pytest.raises(LapsimError, match="mean 'participant'"):
        plan_with("referee: {participnt: a}\narm:\n ros__parameters:\n  args:\n   - use_sim:=true")


def test_a_value_may_hold_a_colon(plan_with):
    assert plan_with("run:\n  condition:\n    arm:left").nodes["referee"].condition == "arm:left"
