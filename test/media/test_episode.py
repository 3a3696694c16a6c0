import numpy as np
import pytest

from lapsim_ros.api import LapsimError, Trainer
from lapsim_ros.core.types.model import DeformableModel
from lapsim_ros.core.types.objects import DeformableState
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.media.lerobot.episode import make_episode
from support.media import bag_of, level, read_video, scenes_of


@pytest.fixture
def episode_of(description, tmp_path):
    def make(physics_steps, without=(), **how):
        scenes = scenes_of(description, physics_steps, **how)
        bag = bag_of(tmp_path / "recorded", description, scenes, without=without)
        return make_episode(bag, tmp_path / "episode.mp4", lambda _: None)

    return make


@pytest.mark.parametrize(
    ("physics_steps", "paused", "observed", "commanded"),
    [
        ([32] * 4, (), [1, 2, 3], [2, 3, 4]),
        ([16] * 7, (), [1, 3, 5], [3, 5, 7]),
        ([48] * 3, (), [1, 1, 2], [2, 3, 3]),
        ([9, 5, 40, 3, 16, 7], (), [1, 2, 5], [3, 5, 6]),
        ([32] * 7, (2, 5, 6), [2, 3, 6], [3, 4, 7]),
    ],
    ids=["30 Hz", "60 Hz", "20 Hz", "uneven", "set-up and a pause"],
)
def test_each_state_is_paired_with_a_later_command(
    episode_of, physics_steps, paused, observed, commanded
):
    episode = episode_of(physics_steps, paused=paused)
    assert episode.states[:, 0] == pytest.approx([level(step) for step in observed])
    assert episode.actions[:, 4] == pytest.approx([level(step) for step in commanded])
    assert len(read_video(episode.video)[0]) == len(observed)


def test_a_hold_keeps_the_tool_where_it_is_and_the_jaws_squeezing(episode_of):
    episode = episode_of([32] * 5, held=(3, 4))
    expected = [[level(step)] * 5 for step in (2, 2, 2, 5)]
    assert episode.actions[:, :5] == pytest.approx(np.array(expected))
    assert episode.states[2, 4] == 1


@pytest.mark.parametrize("lost", [(3, 4), (5, 6)], ids=["within", "at the end"])
def test_lost_scenes_are_refused(episode_of, lost):
    with pytest.raises(LapsimError, match="lacks 2 scenes"):
        episode_of([32] * 6, without=lost)


def test_an_attempt_that_never_left_set_up_is_refused(episode_of):
    with pytest.raises(LapsimError, match="before the tools could move"):
        episode_of([32] * 3, paused=(2, 3))


class Thread(Exercise):
    """A lab's own exercise, whose thread moves across the board."""

    def set_up(self):
        self.x = -0.03

    def model(self):
        return "<mujoco/>"

    def points(self):
        return (*self.on_board(self.x, -0.03, 0.005), *self.on_board(self.x, 0.03, 0.005))

    def deformables(self):
        yield DeformableModel(
            name="silk", points=self.points(), links=(0, 1), radius=0.002, rgba=(1, 0, 0, 1)
        )

    def step(self, model, data, seconds):
        self.x += 0.15 * seconds
        yield DeformableState(name="silk", points=self.points())

    def update(self, seen):
        pass

    def prompt(self):
        return "Watch"


def test_an_episode_has_what_a_trainer_showed_and_was_told(tmp_path):
    commands = np.random.default_rng(0).uniform(0.3, 0.5, (4, 10))
    pictures, states = [], []
    with Trainer(Thread, out=tmp_path / "run") as trainer:
        seen = trainer.reset()
        for command in commands:
            poses = (seen.scene.left.measured, seen.scene.right.measured)
            states.append(np.ravel([trainer.description.to_fractions(pose) for pose in poses]))
            pictures.append(trainer.render().astype(int))
            seen = trainer.step({"left": command[:5], "right": command[5:]})
    episode = make_episode(tmp_path / "run", tmp_path / "episode.mp4", lambda _: None)
    assert episode.actions[-4:] == pytest.approx(commands)
    assert episode.states[-4:] == pytest.approx(np.array(states))
    assert episode.task == "Thread"
    for picture, frame in zip(pictures, read_video(episode.video)[1][-4:], strict=True):
        assert np.abs(frame - picture).mean() < 3
        drawn, filmed = (np.argwhere(it[..., 0] - it[..., 1] > 150) for it in (picture, frame))
        assert filmed[:, 1].mean() == pytest.approx(drawn[:, 1].mean(), abs=4)
