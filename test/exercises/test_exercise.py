"""What the trainer does for a lab's own exercise."""

import csv
import math
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from lapsim_ros import api
from lapsim_ros.api import Event, Exercise, LapsimError, Metric, Side, Task, Trainer
from lapsim_ros.core import topics
from lapsim_ros.core.conversions.cdr import Codec
from lapsim_ros.core.geometry import rotation
from lapsim_ros.core.parameters import build
from lapsim_ros.core.types.model import DeformableModel
from lapsim_ros.core.types.objects import DeformableState
from lapsim_ros.nodes.referee import RefereeNode
from lapsim_ros.nodes.simulator import SimulatorNode
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.referee.settings import RefereeSettings
from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.runtime.scheduler import Scheduler
from lapsim_ros.sim.bodies import Pose
from lapsim_ros.sim.settings import SimulatorSettings
from lapsim_ros.ui import solids
from lapsim_ros.ui.endoscope.view import View
from lapsim_ros.ui.scene_view import scene_view
from lapsim_ros.ui.situation import Situation
from support.playing import Player
from support.runs import lapsim, replay, result_in

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_exercise.py"
LEFT, RIGHT = Side
ROD = """<mujoco><worldbody>
  <geom name="post_3" type="cylinder" size=".002 .004" pos="0.03 0.06 -0.108" rgba="0 0 1 1"/>
  <body name="rod" pos="-0.015 0.04 -0.1105">
    <joint type="free" damping="5e-7"/>
    <geom type="capsule" size=".0015" fromto="-.012 0 0 .012 0 0" mass=".001" rgba="1 0 0 1"/>
  </body>
</worldbody></mujoco>"""


class Rod(Exercise):
    mjcf = ROD

    def model(self):
        return self.mjcf

    def update(self, seen):
        pass

    def prompt(self):
        return "Play"


def situation_of(player):
    seen, session = player.seen, player.trainer._session
    return Situation(
        description=session.description,
        model=session.model(),
        scene=seen.scene,
        objects=seen.objects,
    )


def picture_of(situation):
    view = View(situation)
    try:
        return view.picture((320, 240)).astype(int)
    finally:
        view.close()


def variant(tmp_path, *changes):
    text = EXAMPLE.read_text()
    for old, new in changes:
        text, count = re.subn(old, new, text, flags=re.DOTALL)
        assert count
    (tmp_path / "mine.py").write_text(text)
    return tmp_path / "mine.py"


def test_the_example_is_short_and_imports_only_what_is_public():
    lines = EXAMPLE.read_text().splitlines()
    assert len(lines) < 80
    assert {line.split()[1] for line in lines if "lapsim_ros" in line} == {"lapsim_ros.api"}


@pytest.mark.parametrize("grasp", ["assisted", "friction"])
def test_the_clock_waits_for_the_object_which_is_then_held(grasp):
    player = Player(Rod, grasp=grasp)
    player.go(LEFT, player.body("rod").position, up=0.025, roll=1.4)
    assert player.seen.status.phase == "READY"
    player.go(LEFT, player.body("rod").position, up=0.005, roll=1.4)
    assert player.body("rod").in_reach_of == (LEFT,)
    player.go(LEFT, jaw=0.0, roll=1.4)
    player.go(LEFT, player.places[LEFT], up=0.02, roll=1.4)
    assert player.body("rod").holders == (LEFT,)
    assert player.body("rod").position.z > -0.1
    assert player.kinds()[0] == "start"
    assert "grasp" in player.kinds()
    assert (player.seen.scene.rings, player.trainer.description.seats) == ((), ())
    assert all(event.ring == -1 for event in player.events)


def test_a_held_object_turns_with_its_tool_and_can_be_handed_over():
    player = Player(Rod)
    player.pick(LEFT, "rod")
    player.go(LEFT, roll=0.5)
    assert math.acos(rotation.axes(player.body("rod").orientation)[0].x) == pytest.approx(
        0.5, abs=0.1
    )
    player.go(LEFT, roll=0.0)
    x, y, z = player.body("rod").position
    player.go(RIGHT, (x + 0.014, y, z + 0.005), jaw=0.4, seconds=1.0)
    player.go(RIGHT, jaw=0.0)
    player.go(LEFT, jaw=1.0)
    assert player.body("rod").holders == (RIGHT,)
    assert player.seen.status.totals.handoffs == 1
    assert player.seen.status.totals.missed_grasps == 0


@pytest.mark.parametrize(("x", "returns"), [(0.075, 1), (0.0527, 1), (0.02, 0)])
def test_an_object_that_lies_out_of_reach_goes_back_to_its_start(x, returns):
    player = Player(Rod)
    start = player.body("rod")
    place = start.position._replace(x=x)
    player.trainer._session._mechanics._bodies.put(0, Pose(place, start.orientation))
    player.go(LEFT, seconds=3.0)
    assert player.body("rod").returns == returns
    assert player.body("rod").position.x == pytest.approx(
        start.position.x if returns else x, abs=1e-3
    )


def test_a_fixed_thing_is_a_collision_under_a_released_name():
    player = Player(Rod)
    player.pick(LEFT, "rod")
    player.go(RIGHT, (0.03, 0.06, -0.085), jaw=0.0)
    player.go(RIGHT, (0.03, 0.06, -0.102), seconds=0.4)
    assert {contact.other for contact in player.seen.scene.contacts} == {"board"}
    assert api.Snapshot(player.seen.scene, player.seen.objects).touching("post_3") == {"right"}
    assert player.seen.status.totals.collisions >= 1


def test_the_one_model_gives_the_picture_the_markers_and_the_frames():
    player = Player(Rod)
    player.pick(LEFT, "rod")
    situation = situation_of(player)
    view, pixels = scene_view(situation, aids=False), picture_of(situation)
    shapes = {(solid.group, solid.number): solid.shape for solid in solids.solids(view)}
    assert shapes["posts", 3].size == pytest.approx((0.004, 0.004, 0.008))
    assert {shapes[key].kind for key in (("posts", 3), ("geoms", 1))} == {"cylinder"}
    assert shapes["geoms", 1].position == pytest.approx(player.body("rod").position)
    assert [*solids.frames(view)][-1].name == "rod"
    for channel in (0, 2):
        assert (2 * pixels[..., channel] - pixels.sum(axis=2) > 100).sum() > 20


def test_each_hand_can_have_its_own_jaws():
    class Uneven(Rod):
        def hand_tools(self):
            left, right = super().hand_tools()
            return left, replace(right, name="long", jaw_length=0.024, contact_depth=0.018)

    player = Player(Uneven)
    for side, x in ((LEFT, -0.035), (RIGHT, 0.02)):
        player.go(side, (x, 0.03, -0.13), jaw=0.0, seconds=1.5)
    left, right = (player.seen.scene.tool(side) for side in Side)
    assert right.tip.z - left.tip.z == pytest.approx(0.006, abs=0.001)
    assert math.dist(right.tip, right.contact) == pytest.approx(0.018, abs=1e-4)


def test_a_thread_that_the_step_hook_cuts_reaches_the_rules_the_wire_and_the_picture():
    points = tuple(np.float32([(x, 0.03, -0.1) for x in (-0.03, 0, 0.03)]).ravel().tolist())

    class Thread(Rod):
        mjcf = "<mujoco/>"

        def set_up(self):
            self.total, self.elapsed = 1, 0.0

        def deformables(self):
            yield DeformableModel(
                name="silk", points=points, links=(0, 1, 1, 2), radius=0.001, rgba=(1, 0, 0, 1)
            )

        def step(self, model, data, seconds):
            self.elapsed += seconds
            cut = self.elapsed > 0.5
            yield DeformableState(
                name="silk", points=points, cut_links=(1,) * cut, cut_at=(0.5,) * cut
            )

        def update(self, seen):
            self.completed = sum(len(thread.cut_links) for thread in seen.objects.deformables)

    player, red = Player(Thread), []
    for _ in range(2):
        pixels = picture_of(situation_of(player))
        red.append((pixels[..., 0] - pixels[..., 1] > 120).sum())
        player.go(LEFT)
    assert player.seen.result.outcome == "COMPLETE"
    assert red[1] == pytest.approx(red[0] / 2, rel=0.2)
    situation, codec = situation_of(player), Codec("lapsim")
    for signal in (replace(situation.model, stamp=1.0), replace(situation.objects, stamp=1.0)):
        assert codec.decode(type(signal), codec.encode(signal)) == signal
    assert len([*solids.solids(scene_view(situation, aids=False))][1].ends) == 1


@pytest.mark.parametrize(
    ("mjcf", "fix"),
    [
        ("<mujoco>", "not XML"),
        (None, "return MJCF text"),
        (
            "<mujoco><default><geom rgba='1 0 0 1'/></default></mujoco>",
            "put it in a <default class",
        ),
        ("<body/>", "put it in <mujoco><worldbody>"),
        ("<mujoco><option timestep='1'/></mujoco>", "use only <default>"),
        ("<mujoco><asset><mesh file='a.stl'/></asset></mujoco>", "write its data into the model"),
        (ROD.replace('type="free"', 'type="hinge"'), "one <freejoint/>"),
        (ROD.replace('name="rod"', ""), "give it a name"),
        (ROD.replace("capsule", "banana"), "MuJoCo refuses .* 'banana'"),
        (ROD.replace("post_3", "board"), "MuJoCo refuses .*repeated name 'board'"),
    ],
)
def test_a_bad_model_gets_one_line_with_the_fix(mjcf, fix):
    with pytest.raises(LapsimError, match=fix) as refusal:
        Trainer(type("Bad", (Rod,), {"mjcf": mjcf}))
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("change", "options", "fix"),
    [
        ((r"    def demonstrate.*", ""), (), "has no demonstrator"),
        (('Metric\\("miss"', 'Metric("Miss (mm)"'), (), "lower-case letters"),
        (("self.total = 1", "self.total = one"), (), "NameError"),
        (("self.total = 1", "self.step = 1"), (), "uses the name 'step'"),
        (
            ("self.completed, self.miss = 1", "self.completed, self.miss = 1 / 0"),
            (),
            "mine.py, line 40",
        ),
        (("0.3, 0.8, 0.4, 1.0", "80, 200, 100"), (), "from 0 to 1"),
        ((r'Event.success\("Parked"\)', '"Parked"'), (), "have it yield Event"),
        ((r"self\.random", '__import__("random")'), (), "take all chance from self.random"),
        (("mass=", 'contype="1" mass='), (), "leave them out"),
        (("90.0", "None"), (), "a number for time_limit"),
        (("90.0", '90.0; levels = ("easy",)'), (), "'practice', 'standard'"),
        (("def prompt", "def say"), (), "add the methods prompt"),
        (("90.0", "90.0"), ("--grasp", "snap"), "use one of: assisted, friction"),
    ],
)
def test_a_demo_that_cannot_be_played_says_why_and_ends(change, options, fix, tmp_path, capsys):
    task, out = variant(tmp_path, change), tmp_path / "out"
    assert lapsim("demo", "--fast", "--task", task, "--out", out, *options) == 2
    *before, line = capsys.readouterr().err.splitlines()
    assert fix in line
    assert "Traceback" not in "".join(before)
    assert (out / "result.json").exists() if before else not out.exists()


def test_plain_tuples_arrays_strings_and_returned_values_do_as_well(tmp_path):
    task = variant(
        tmp_path,
        ("import math", "import math, numpy"),
        (r"yield Circle\(self.spot", "return Circle(numpy.array(self.spot)"),
        (", 1.0\\)\\)", "))"),
        ("yield Event", "return Event"),
        ("Side.LEFT", '"left"'),
        (r"here._replace\(z=goal.z \+ HOVER\)", "numpy.array([*here[:2], goal.z + HOVER])"),
    )
    for name, file in (("mine", task), ("clean", EXAMPLE)):
        assert lapsim("demo", "--fast", "--task", file, "--out", tmp_path / name) == 0
    assert (
        result_in(tmp_path / "mine")["tip_samples"] == result_in(tmp_path / "clean")["tip_samples"]
    )
    (transfer,) = api.load_run(tmp_path / "mine").transfers
    assert transfer["left_sparc"] < 0


def test_each_attempt_has_the_next_layout_also_when_it_is_played_again(tmp_path):
    run, again = tmp_path / "run", tmp_path / "again"
    assert lapsim("demo", "--fast", "--task", EXAMPLE, "--trials", 2, "--out", run) == 0
    second = run / "attempt-2"
    assert replay(second, "--fast", "--task", EXAMPLE, "--without", "recorder") == 0
    assert replay(second, "--fast", "--task", EXAMPLE, "--from", "hands", "--out", again) == 0
    spots = [Bag(each / "bag").last(topics.TASK_MARKS).circles for each in (run, second, again)]
    assert spots[0] != spots[1] == spots[2]
    assert result_in(second)["outcome"] == "COMPLETE"


def test_a_file_of_a_drills_name_is_never_taken_for_the_drill(tmp_path):
    with pytest.raises(LapsimError, match="rename the file"):
        Trainer(shutil.copy(EXAMPLE, tmp_path / "beans.py"))
    released = shutil.copy(EXAMPLE.with_name("first_row.py"), tmp_path / "wire.py")
    assert Trainer(released).reset().status.trial.task == "wire"


def test_a_level_that_the_task_lacks_is_not_recorded_and_a_class_gets_its_own():
    assert make_plan("run", {"level": "practice"}).nodes["simulator"].level == "standard"
    leveled = type("Leveled", (Rod,), {"levels": ("practice", "standard")})
    assert Player(leveled, level="practice").exercise.level == "practice"


def test_a_config_file_cannot_give_the_simulator_another_exercise(tmp_path):
    (tmp_path / "c.yaml").write_text("simulator: {exercise: beans}")
    with pytest.raises(LapsimError, match="choose with --task"):
        make_plan("demo", {"config": str(tmp_path / "c.yaml")})


@pytest.mark.parametrize("task", ["targets", "beans", "wire"])
def test_a_larger_board_changes_no_drill_and_a_narrow_view_is_named(task, tmp_path, caplog):
    (tmp_path / "c.yaml").write_text("simulator: {box.board.size: [0.2, 0.15, 0.008]}")
    large, usual = Trainer(task, config=tmp_path / "c.yaml"), Trainer(task)
    assert large._session.mjcf == usual._session.mjcf
    for fov, warns in ((0.548, False), (0.2, True)):
        scheduler = Scheduler()
        settings = build(SimulatorSettings, {"exercise": task, "box.endoscope.fov": fov})
        scheduler.add("simulator", SimulatorNode, settings)
        scheduler.run(0.1)
        assert ("out of view or reach" in caplog.text) == warns


def test_an_exercise_with_no_demonstrator_can_still_be_run(tmp_path):
    task = str(variant(tmp_path, (r"    def demonstrate.*", "")))
    assert make_plan("run", {"task": task}).nodes["simulator"].exercise == task


def test_a_metric_never_takes_the_place_of_a_released_one(tmp_path):
    more = (
        '        yield Metric("time", 123, "=1+1", "<b>Mine</b>")\n'
        '        yield Metric("drops", None)\n        yield Metric("miss"'
    )
    task, run = variant(tmp_path, ('        yield Metric\\("miss"', more)), tmp_path / "runs" / "a"
    assert lapsim("demo", "--fast", "--task", task, "--out", run) == 0
    assert [(m["name"], m["value"]) for m in result_in(run)["metrics"]][:2] == [
        ("time", 123),
        ("drops", None),
    ]
    loaded = api.load_run(run)
    assert loaded.metrics["time"] == loaded.result["active_seconds"]
    assert (loaded.metrics["drops"], "miss" in loaded.metrics) == (0, False)
    old = Path(__file__).parents[1] / "fixtures" / "v1" / "bag"
    assert lapsim("export", run, old, "--out", tmp_path) == 0
    with (tmp_path / "trials.csv").open(encoding="utf-8-sig") as file:
        mine, other = sorted(csv.DictReader(file), key=lambda row: row["task"] != "mine")
    assert (mine["metric_time"], mine["metric_drops"], other["metric_time"]) == ("123", "", "")
    assert float(mine["time"]) == pytest.approx(loaded.metrics["time"])
    assert "metric_time,'=1+1," in (tmp_path / "columns.csv").read_text("utf-8-sig")
    assert "<b>Mine" not in (run / "report.html").read_text()


def test_a_bag_never_runs_the_file_that_it_names_and_a_changed_metric_is_named(tmp_path, capsys):
    task, run = variant(tmp_path), tmp_path / "run"
    assert lapsim("demo", "--fast", "--task", task, "--out", run) == 0
    assert replay(run, "--fast", "--without", "recorder") == 2
    assert "may not run code" in capsys.readouterr().err
    (tmp_path / "other").mkdir()
    doubled = variant(tmp_path / "other", (r'"miss", self\.miss', '"miss", 2 * self.miss'))
    assert replay(run, "--fast", "--without", "recorder", "--task", doubled) == 1
    assert "metric miss was" in capsys.readouterr().out


def test_a_referee_refuses_a_simulator_with_another_exercise():
    scheduler = Scheduler()
    scheduler.add("simulator", SimulatorNode, SimulatorSettings())
    scheduler.add("referee", RefereeNode, RefereeSettings(task="beans"))
    with pytest.raises(LapsimError, match="give both the same --task"):
        scheduler.run(6.0)


def test_the_referee_takes_level_and_seed_from_the_simulator():
    scheduler, statuses = Scheduler(), []
    scheduler.add("simulator", SimulatorNode, SimulatorSettings(exercise="beans", level="practice"))
    scheduler.add("referee", RefereeNode, RefereeSettings(task="beans"))
    scheduler.ports("probe").subscribe(topics.TASK_STATUS, statuses.append)
    scheduler.run(1.0)
    assert statuses[-1].totals.objects_total == 4


class NoRings(Task):
    """A released kind of task, which only asks the left tool to go down."""

    def __init__(self, description, dominant_hand):
        super().__init__(description, dominant_hand)
        self.start_seats, self.total = (), 1

    def judge(self, journey, seat):
        return api.Verdict.put_back()

    def update(self, scene):
        self.completed = int(scene.left.contact.z < -0.095)

    def goals(self, scene):
        return []

    def prompt(self):
        return "Go down"


def test_a_task_with_no_rings_has_a_time_and_a_path():
    player = Player(NoRings)
    player.go(LEFT, (-0.02, 0.03, -0.1))
    assert player.seen.result.outcome == "COMPLETE"
    assert player.seen.result.totals.active_seconds > 0.3
    assert player.seen.result.totals.left_path > 0.015


def test_a_task_is_made_once_for_each_attempt_and_keeps_its_own_names():
    made = []

    class Counting(NoRings):
        def __init__(self, *given):
            super().__init__(*given)
            self.starts = made.append(self)

    trainer = Trainer(Counting)
    for seed in np.arange(3):
        assert trainer.reset(seed).status.phase == "RUNNING"
    assert len(made) == 3


def test_a_task_can_start_the_clock_itself():
    class Late(NoRings):
        def starts_the_clock(self, scene):
            return scene.right.contact.x > 0.03

    player = Player(Late)
    player.go(RIGHT, (0.025, 0.03, -0.08))
    assert player.seen.status.phase == "READY"
    player.go(RIGHT, (0.035, 0.03, -0.08))
    assert player.seen.status.phase == "RUNNING"


def test_an_event_uses_only_released_kinds():
    events = (Event.success("a"), Event.drop("b"), Event.penalty("c", LEFT))
    assert [event.kind for event in events] == ["transfer", "drop", "penalty"]


def test_a_metric_is_shown_in_a_handy_unit():
    assert Metric("reach", 0.01234, "m").shown() == ("12.3", "mm")
    assert Metric("touches", 3.0).shown() == ("3", "")
