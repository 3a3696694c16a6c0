import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import build
from lapsim_ros.runtime import table
from lapsim_ros.runtime.plan import make_plan

CORE = {"simulator", "referee", "recorder", "viewer"}
MAPPING = {"calibration", "command_mapper"}


@pytest.fixture
def config(tmp_path):
    def write(text):
        (tmp_path / "lab.yaml").write_text(text)
        return str(tmp_path / "lab.yaml")

    return write


@pytest.mark.parametrize(
    ("mode", "given", "inputs"),
    [
        ("run", {}, {"camera", "hand_tracker", *MAPPING}),
        ("run", {"camera": "topic"}, {"hand_tracker", *MAPPING}),
        ("run", {"input": "keyboard"}, {"teleop"}),
        ("run", {"input": "external"}, {"crtk_bridge"}),
        ("run", {"without": "camera,hand_tracker"}, MAPPING),
        ("demo", {}, {"virtual_operator", *MAPPING}),
    ],
)
def test_the_input_decides_the_nodes(mode, given, inputs):
    plan = make_plan(mode, given)
    assert plan.nodes.keys() == CORE | inputs
    assert plan.nodes["referee"].wait_for_calibration == ("calibration" in inputs)


def test_nobody_waits_for_a_node_that_is_left_out():
    nodes = make_plan("run", {"without": "referee"}).nodes
    assert not any(nodes[node].wait_for_referee for node in ("simulator", "recorder"))


@pytest.mark.parametrize(
    ("without", "waits"), [("", True), ("referee", False), ("simulator", False)]
)
def test_a_video_waits_for_an_attempt_that_will_come_and_that_is_no_fault(tmp_path, without, waits):
    (clip := tmp_path / "clip.mp4").touch()
    nodes = make_plan("run", {"camera": str(clip), "without": without}).nodes
    assert nodes["camera"].wait_for_referee == nodes["hand_tracker"].pictures_may_stop == waits
    assert not make_plan("run", {}).nodes["hand_tracker"].pictures_may_stop


@pytest.mark.parametrize(
    ("mode", "given"), [("run", {}), ("demo", {}), ("run", {"only": "referee,recorder"})]
)
def test_the_first_attempt_waits_for_every_node_of_its_host(mode, given):
    nodes = make_plan(mode, given).nodes
    assert {*nodes["referee"].wait_for} == nodes.keys() - {"referee"}
    assert nodes["recorder"].wait_for_referee


def test_a_labs_own_node_is_waited_for_besides_the_rest(config):
    nodes = make_plan("run", {"config": config("referee: {wait_for: [pedal]}")}).nodes
    assert {*nodes["referee"].wait_for} == {"pedal", *nodes} - {"referee"}


def test_a_host_runs_its_share_of_the_same_graph():
    plan = make_plan("run", {"only": "simulator"})
    assert plan.nodes == {"simulator": make_plan("run", {}).nodes["simulator"]}


def test_an_option_beats_the_file_which_beats_the_profiles_rates(config):
    path = config(
        "run: {profile: reference, task: fls}\nsimulator: {grasp: snap, max_rates: {yaw: 1}}\n"
    )
    nodes = make_plan("run", {"config": path, "task": "structured"}).nodes
    assert nodes["referee"].task == "structured"
    assert nodes["calibration"].profile == nodes["command_mapper"].profile == "reference"
    simulator = nodes["simulator"]
    assert (simulator.grasp, simulator.max_rates.yaw) == ("snap", 1.0)
    assert simulator.max_rates.insertion == 0.035


def test_a_shared_parameter_set_on_one_node_reaches_the_other(config):
    nodes = make_plan("run", {"config": config("referee:\n  hands: left\n")}).nodes
    assert nodes["calibration"].hands == "left"


@pytest.mark.parametrize("name", ["simulator", "/lapsim/simulator", "/**/simulator"])
def test_a_ros_parameter_file_is_a_config_file(config, name):
    path = config(f"{name}:\n  ros__parameters:\n    rate: 50\n")
    assert make_plan("run", {"config": path}).nodes["simulator"].rate == 50.0


def test_parameters_give_a_node_its_planned_settings():
    plan = make_plan("demo", {"profile": "reference", "participant": "007"})
    for node, settings in plan.nodes.items():
        values = plan.parameters(node)
        assert values.pop("use_sim_time") is False
        assert build(table.settings_type(node), values) == settings


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"task": "structred"}, "did you mean 'structured'"),
        ({"task": "missing.py"}, "no such task file"),
        ({"task": "fls", "hands": "left"}, "needs both hands"),
        ({"trials": "-1"}, "out of range"),
        ({"without": "veiwer"}, "did you mean 'viewer'"),
        ({"only": "teleop"}, "not in this graph"),
        ({"namespace": "room 2"}, "no ROS namespace"),
        ({"enable_servos": True}, "--rig"),
        ({"config": "missing.yaml"}, "missing.yaml: cannot read it"),
        ({"config": "~lab.yaml"}, "'config' .* names no user's home"),
        ({"out": "~runs/first"}, "'out' .* names no user's home"),
        ({"out": __file__}, "test_plan.py is a file"),
        ({"out": f"{__file__}/first"}, "test_plan.py is a file"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_starts(given, message):
    with pytest.raises(LapsimError, match=message):
        make_plan("run", given)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("simulater: {rate: 50}", "did you mean 'simulator'"),
        ("simulator: {rat: 50}", "in 'simulator'.*did you mean 'rate'"),
        ("simulator: {rate: 5000}", "in 'simulator'.*'rate'.*out of range"),
        ("task: fls", "indent it under 'run:'"),
        ("run: {tsk: fls}", "did you mean 'task'"),
        ("run: {enable_servos: true}", "no option for a file"),
        ("servo_bridge: {enable_at_start: true}", "--enable-servos"),
        ("simulator: {box.board.left_peg_x: [0.01]}", "same length"),
    ],
)
def test_a_wrong_file_is_refused_with_its_name_and_key(config, text, message):
    with pytest.raises(LapsimError, match=f"lab.yaml: .*{message}"):
        make_plan("run", {"config": config(text)})


def test_a_bridge_is_always_told_whether_to_enable():
    plan = make_plan("run", {"rig": "config/rigs/dynamixel_emulated.yaml"})
    assert plan.parameters("servo_bridge")["enable_at_start"] is False
