"""How instruments look, and that every picture follows an exchange."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from lapsim_ros.cli.main import main
from lapsim_ros.core import topics
from lapsim_ros.core.geometry.kinematics import pose_for_contact, tool_points
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.replay import ReplayAction, ReplayControl
from lapsim_ros.exercises.deformable import instruments as kit
from lapsim_ros.media.frames import frames
from lapsim_ros.media.timeline import Timeline
from lapsim_ros.recording.replay.settings import PlayerSettings
from lapsim_ros.recording.replay.watch import Watch
from lapsim_ros.recording.run_folder import attempt_folders, open_run
from lapsim_ros.ui import solids
from lapsim_ros.ui.endoscope.jaw_mesh import jaw_mesh
from lapsim_ros.ui.endoscope.renderer import Endoscope
from lapsim_ros.ui.instruments import instruments
from lapsim_ros.ui.situation import Situation
from support.scenes import first_scene, tool_at, view_of

SIZE = (320, 240)
KIT = (kit.GRASPER, kit.SCISSORS, kit.NEEDLE_DRIVER, kit.KNOT_PUSHER, kit.LOOP_APPLICATOR)
SWAPPING = '''
from lapsim_ros.api import Exercise
from lapsim_ros.exercises.deformable.instruments import GRASPER, NEEDLE_DRIVER


class Swapping(Exercise):
    """Wait for a needle driver."""

    time_limit = 2.0

    def model(self):
        return "<mujoco/>"

    def update(self, seen): ...

    def prompt(self):
        return "Wait"

    def demonstrate(self, seen, status):
        return ()

    def make_mechanics(self, start):
        mechanics, steps = super().make_mechanics(start), iter(range(60))
        usual = mechanics.read
        mechanics.read = lambda: usual()._replace(
            hand_tools=() if next(steps, None) is not None else (NEEDLE_DRIVER, GRASPER)
        )
        return mechanics
'''


def holding(description, tool, jaw=0.6):
    pose = pose_for_contact(description, Side.LEFT, Point(0.0, 0.042, -0.07), jaw=jaw)
    view = view_of(
        description, first_scene(description, left=tool_at(description, Side.LEFT, pose))
    )
    return replace(view, model=replace(view.model, tools=(tool, kit.GRASPER)))


@pytest.mark.parametrize("tool", KIT, ids=lambda tool: tool.name)
@pytest.mark.parametrize("length", [0.01, 0.018])
def test_a_jaw_is_as_long_as_its_tool_says_and_faces_outwards(description, tool, length):
    view = holding(description, replace(tool, jaw_length=length))
    vertices, faces = jaw_mesh(instruments(description, view.model)[0])
    assert length <= -vertices[:, 2].min() < length + 0.0015
    assert np.linalg.det(vertices[faces]).sum() > 0


def test_each_has_its_own_picture_which_an_exchange_gives_as_a_fresh_start_does(description):
    views = [holding(description, tool) for tool in (*KIT, replace(kit.GRASPER, name="unheard_of"))]
    pictures = []
    with closing(Endoscope(description, views[3].model)) as endoscope:
        fresh = endoscope.render(views[3], SIZE).tobytes()
        for view in views:
            endoscope.load(description, view.model)
            pictures.append(endoscope.render(view, SIZE).tobytes())
    assert len({*pictures}) == len(KIT)
    assert (pictures[3], pictures[-1]) == (fresh, pictures[0])


def test_a_loop_applicator_is_one_rod_that_never_opens(description):
    opened = holding(description, kit.LOOP_APPLICATOR)
    tool = opened.scene.left
    shut = replace(tool, measured=tool.measured._replace(jaw=0.0))
    closed = replace(opened, scene=replace(opened.scene, left=shut))
    with closing(Endoscope(description, opened.model)) as endoscope:
        assert (endoscope.render(opened, SIZE) == endoscope.render(closed, SIZE)).all()
    _, first, second = (s.shape for s in solids.solids(opened) if s.group == "left_tool")
    ends = tool_points(description, Side.LEFT, shut.measured).jaw_ends
    assert first == second
    assert first.position == pytest.approx((np.mean(ends, axis=0) + tool.tip) / 2)


@pytest.fixture(scope="module")
def attempts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exchange")
    (task := folder / "swapping.py").write_text(SWAPPING)
    main(["demo", "--fast", "--trials=2", f"--task={task}", f"--out={folder / 'run'}"])
    return attempt_folders(folder / "run")


def test_a_video_changes_the_instrument_at_its_very_step_and_back_for_the_next_attempt(attempts):
    assert len(attempts) == 2
    for folder in attempts:
        with open_run(folder) as run:
            *_, (*_, model) = run.bag.signals(topics.SCENE_MODEL)
            timeline, situation = Timeline(run.bag), Situation()
            row = np.searchsorted(timeline.scenes["step"], model.first_step)
            pictures = frames(run.bag, timeline, (0, row - 1, row), situation, SIZE)
            gold = [(p[..., 1].astype(int) - p[..., 2] > 100).any() for p in pictures]
        assert gold == [False, False, True]


def test_seeking_in_a_replay_brings_the_instrument_of_that_moment(attempts):
    for folder in attempts:
        with open_run(folder) as run:
            watch, shown = Watch(run.bag, PlayerSettings()), []
            for position in (99.0, 0.0, 99.0, 0.3):
                sent = dict(watch.obey(ReplayControl(action=ReplayAction.SEEK, value=position)))
                shown.append(sent[topics.SCENE_MODEL].tools[0].name)
        assert shown == ["needle_driver", "grasper"] * 2
