"""Draw the manual's pictures by playing demos: `pictures.py [TASK...]`, or all with no argument.

An exercise's picture goes into its own folder, and the rest into docs/images.
"""

import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import pygame
from PIL import Image

from lapsim_ros.api import Trainer
from lapsim_ros.core.types.calibration import Stage
from lapsim_ros.core.types.task import Phase
from lapsim_ros.exercises.catalogue import BUILT_IN, SHORT_TASKS, find_exercise
from lapsim_ros.exercises.deformable.exercise import DeformableExercise
from lapsim_ros.nodes.viewer import ViewerNode
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.ui.captions import Overlay, view_model
from lapsim_ros.ui.endoscope.view import View
from lapsim_ros.ui.settings import ViewerSettings
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.window.screen import Screen

IMAGES = Path(__file__).parents[1] / "docs" / "images"
_PERIOD = 0.1  # s between frames
_WINDOW = (1280, 800)
_SHOWN_AT = 4.0  # s on the task clock
_LATE_SHARE = 0.7  # of a demo with cloth or thread, which has little to show at first
_CLOSE_UPS = dict.fromkeys(("needle", "suture_intra", "suture_extra"), (240, 200, 680, 530))
# Where another moment tells more.
_SHARES = {"loop": 0.45, "needle": 0.33, "suture_intra": 0.385, "suture_extra": 0.605}
_SPEED_UP = 4
_CLIP_VIEWS = dict.fromkeys(_CLOSE_UPS, (160, 140, 720, 560))
_CLIPS = {"structured": 5.0, "wire": 4.0, "beans": 4.0}  # s of each in the animation


def play(task: str) -> Iterator[tuple[Situation, float]]:
    """Yield what the viewer has heard, and the time, for each frame of a demo."""
    scheduler = in_process.start(make_plan("demo", {"task": task, "without": "recorder,viewer"}))
    situation = scheduler.add("viewer", ViewerNode, ViewerSettings()).situation
    while not scheduler.finished:
        scheduler.run(_PERIOD)
        yield situation, scheduler.elapsed


def windows(task: str, wanted: Callable[[Situation], object]) -> Iterator[Image.Image]:
    """Yield the window for each frame that is wanted."""
    surface, screen = pygame.Surface(_WINDOW), None
    for situation, now in play(task):
        if wanted(situation):
            screen = screen or Screen(situation, View(situation))
            screen.draw(surface, view_model(situation, Overlay(), now))
            yield Image.frombytes("RGB", _WINDOW, pygame.image.tobytes(surface, "RGB"))


def seconds(situation: Situation) -> float:
    """Return the time on the task clock."""
    return situation.status.totals.active_seconds if situation.status else 0.0


def draw_exercise(task: str) -> None:
    """Save the endoscope's view of an exercise in its folder."""
    exercise = find_exercise(task)
    folder = Path(inspect.getfile(getattr(exercise, "task_type", exercise))).parent
    moment = _SHOWN_AT
    if issubclass(exercise, DeformableExercise):
        moment = _SHARES.get(task, _LATE_SHARE) * max(seconds(seen) for seen, _ in play(task))
    situation = next(seen for seen, _ in play(task) if seconds(seen) >= moment)
    with closing(View(situation)) as view:
        whole = Image.fromarray(view.picture((880, 660)))
    picture = whole.resize((440, 330), Image.LANCZOS, _CLOSE_UPS.get(task))
    picture.save(folder / "picture.png", optimize=True)
    if issubclass(exercise, DeformableExercise):
        draw_animation(task)


def draw_animation(task: str) -> None:
    """Save a whole demo of an exercise with cloth or thread, at four times its speed."""
    frames, view = [], None
    for number, (situation, _) in enumerate(play(task)):
        view = view or View(situation)
        if situation.phase is Phase.RUNNING and number % _SPEED_UP == 0:
            whole = Image.fromarray(view.picture((880, 660)))
            frames.append(whole.resize((480, 360), Image.LANCZOS, _CLIP_VIEWS.get(task)))
    view.close()
    first, *rest = frames
    timing = {"duration": round(1000 * _PERIOD), "loop": 0}
    first.save(IMAGES / f"{task}.webp", save_all=True, append_images=rest, quality=45, **timing)


def draw_manual() -> None:
    """Save the windows of a first quarter of an hour, and the README's animation."""
    moments = {
        "calibration": lambda s: (
            s.guidance and s.guidance.stage is Stage.PINCH and s.guidance.progress > 0.5
        ),
        "window": lambda s: seconds(s) >= _SHOWN_AT,
        "result": lambda s: s.phase is Phase.FINISHED,
    }
    for name, wanted in moments.items():
        picture = next(windows("targets", wanted)).resize((960, 600), Image.LANCZOS)
        picture.save(IMAGES / f"{name}.png", optimize=True)
    frames = []
    for task, length in _CLIPS.items():
        clip = windows(task, lambda situation: seconds(situation) >= 1.0)
        frames += [
            next(clip).resize((720, 450), Image.LANCZOS) for _ in range(round(length / _PERIOD))
        ]
    frames[0].save(
        IMAGES / "trainer.webp",
        save_all=True,
        append_images=frames[1:],
        duration=round(1000 * _PERIOD),
        quality=60,
    )


def draw_short_tasks() -> None:
    """Save the short tasks side by side, each shortly before the demonstrator completes it."""
    row = []
    for task in SHORT_TASKS:
        with Trainer(task) as trainer:
            trainer.reset(seed=1)
            pictures = [trainer.render()]
            while not trainer.step(trainer.demonstrate()).done:
                pictures.append(trainer.render())
        row.append(pictures[round(0.7 * len(pictures))])
    Image.fromarray(np.hstack(row)).reduce(2).save(IMAGES / "short-tasks.webp", quality=85)


if __name__ == "__main__":
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    pygame.display.init()
    pygame.font.init()
    for name in sys.argv[1:] or BUILT_IN.keys() - {"beginner", "fls"}:
        draw_exercise(name)
    if not sys.argv[1:]:
        draw_manual()
        draw_short_tasks()
