"""What must hold for every exercise, in the catalogue or among the examples."""

import csv
import inspect
import random
from pathlib import Path

import pytest

from lapsim_ros import api
from lapsim_ros.core import topics
from lapsim_ros.exercises.catalogue import BUILT_IN, SHORT_TASKS, find_exercise
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.sim.session import Session
from lapsim_ros.sim.settings import SimulatorSettings
from support.runs import lapsim, replay, result_in

EXAMPLE = str(Path(__file__).parents[2] / "examples" / "own_exercise.py")
TASKS = [*BUILT_IN, *SHORT_TASKS, EXAMPLE]
PLAYS = [(task, level) for task in TASKS for level in find_exercise(task).levels]
LONG_PLAYS = [play for play in PLAYS if play[0] not in SHORT_TASKS]  # Chance can do a short task.
LONGEST = {(task, "standard") for task in ("beginner", "structured", "fls", "beans", "wire")}
LONGEST |= {play for play in PLAYS if play[0] in ("cutting", "needle") or "suture" in play[0]}
DEMOS = [pytest.param(*play, marks=[pytest.mark.slow] * (play in LONGEST)) for play in PLAYS]


def short(value):
    return Path(value).stem


def flail(task, level, seed, seconds):
    trainer, chance = api.Trainer(task, level=level), random.Random(seed)
    seen, commands = [trainer.reset(seed)], {}
    for step in range(round(seconds / trainer.period)):
        if step % 12 == 0:
            places = (
                [chance.uniform(*span) for span in zip(low, high, strict=True)]
                for box in [trainer.description] * 2
                for low, high in [(box.workspace_low, box.workspace_high._replace(z=-0.08))]
            )
            commands = {
                side: api.command_for(trainer.description, side, place, jaw=chance.choice((0, 1)))
                for side, place in zip(api.Side, places, strict=True)
            }
        seen.append(trainer.step(commands))
    return seen


def model_of(task, **settings):
    return Session(SimulatorSettings(**settings), find_exercise(task)).model()


@pytest.mark.parametrize(("task", "level"), PLAYS, ids=short)
def test_it_loads_and_everything_is_named(task, level):
    seen, model = api.Trainer(task, level=level).reset(), model_of(task, level=level)
    assert find_exercise(task).catalogue_line().endswith(".")
    assert seen.status.prompt
    assert seen.metrics
    assert all(metric.description.endswith(".") for metric in seen.metrics)
    assert model.level == level
    assert model.shapes
    bodies = {body.name for body in seen.objects.bodies}
    bodies |= {f"ring_{ring}" for ring in range(len(seen.scene.rings))}
    assert {shape.body for shape in model.shapes} - {""} == bodies
    assert not [s.name for s in model.shapes if not s.body and s.name.startswith("geom_")]


@pytest.mark.parametrize("task", BUILT_IN)
def test_it_has_a_picture_and_a_line(task, capsys):
    exercise = find_exercise(task)
    source = Path(inspect.getfile(getattr(exercise, "task_type", exercise)))
    assert (source.parent / "picture.png").read_bytes().startswith(b"\x89PNG")
    assert lapsim("tasks") == 0
    (line,) = (line for line in capsys.readouterr().out.splitlines() if line.split()[0] == task)
    assert exercise.catalogue_line() in line


@pytest.mark.parametrize(("task", "level"), DEMOS, ids=short)
def test_its_demonstrator_completes_it_and_the_bag_scores_the_same(task, level, tmp_path, capsys):
    run, again = tmp_path / "run", tmp_path / "again"
    assert (
        lapsim("demo", "--fast", "--task", task, "--level", level, "--seed", 7, "--out", run) == 0
    )
    result = result_in(run)
    if result["objects_total"]:
        assert result["outcome"] == "COMPLETE"
        assert result["objects_completed"] == result["objects_total"]
    else:
        assert result["outcome"] == "TIMEOUT"
        assert result["objects_completed"] > 10
    assert result["active_seconds"] > 1
    assert result["path_metres"]["total"] > 0.01
    assert all(metric["value"] is not None for metric in result["metrics"])

    capsys.readouterr()
    assert replay(run, "--fast", "--task", task, "--out", again) == 0
    said = capsys.readouterr().out
    assert "MATCHES" in said
    assert "differ" not in said
    assert result_in(again)["metrics"] == result["metrics"]
    if find_exercise(task).has_object_states:
        bag = Bag(run / "bag")
        steps = {objects.step for *_, objects in bag.signals(topics.OBJECTS)}
        assert Bag(again / "bag").last(topics.OBJECTS) == bag.last(topics.OBJECTS)
        assert {scene.step for *_, scene in bag.signals(topics.SCENE)} <= steps

    assert lapsim("export", run, "--out", tmp_path / "tables") == 0
    with (tmp_path / "tables" / "trials.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    page = (run / "report.html").read_text().lower()
    for metric in result["metrics"]:
        assert float(row[f"metric_{metric['name']}"]) == pytest.approx(metric["value"])
        assert (metric["label"] or metric["name"].replace("_", " ")).lower() in page


@pytest.mark.parametrize(("task", "level"), PLAYS, ids=short)
def test_idling_achieves_nothing(task, level):
    trainer = api.Trainer(task, level=level)
    trainer.reset(seed=1)
    seen = [trainer.step({}) for _ in range(round(5 / trainer.period))][-1]
    assert not seen.done
    assert (seen.status.totals.objects_completed, seen.status.totals.drops) == (0, 0)


@pytest.mark.parametrize(("task", "level"), LONG_PLAYS, ids=short)
def test_flailing_does_not_complete_it_and_the_same_seed_repeats(task, level):
    seen = flail(task, level, seed=2, seconds=20)
    assert not seen[-1].done
    again = flail(task, level, seed=2, seconds=5)
    assert repr(again) == repr(seen[: len(again)])


@pytest.mark.parametrize("task", TASKS, ids=short)
def test_the_seed_varies_the_layout_and_a_released_task_only_when_asked(task):
    def layouts(**options):
        trainer = api.Trainer(task, **options)
        found = set()
        for seed in (1, 2, 2):
            trainer.reset(seed)
            session = trainer._session
            found.add((session.mjcf, session.model().deformables, trainer._referee.marks()))
        return len(found)

    assert layouts() == (1 if task in ("beginner", "structured", "fls") else 2)
    assert layouts(vary_layout=True) == 2
