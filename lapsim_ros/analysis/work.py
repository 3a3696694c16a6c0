"""What a built-in exercise can tell a report about an attempt: above all, a drawing of the work."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lapsim_ros.analysis.charts import polyline
from lapsim_ros.analysis.samples import Recording
from lapsim_ros.core.types.diagram import Diagram, Figure, Flat
from lapsim_ros.core.types.task import EventKind
from lapsim_ros.exercises.catalogue import TASKS, find_exercise
from lapsim_ros.exercises.deformable.exercise import DeformableExercise
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.sim.mechanics import Setup

_TO_PAGE = (1000, -1000)  # millimetres, with y down
_MARGIN, _SCALE_ROOM = 0.05, 0.07  # of the drawing's longer side
_SCALES = (1, 2, 5, 10, 20, 50)  # mm


class Layer(NamedTuple):
    """One figure as SVG. `role` is its class in the style sheet."""

    role: str
    label: str
    lines: list[str]
    dots: list[list[float]]


class Drawing(NamedTuple):
    """A diagram laid out in millimetres."""

    title: str
    layers: list[Layer]
    box: list[float]  # left, top, width and height
    size: float  # of the longer side, by which lines and letters are scaled
    scale: int  # the length of the scale bar

    @classmethod
    def of(cls, diagram: Diagram) -> "Drawing":
        """Lay a diagram out, with room for its scale below."""
        figures = {"material": diagram.material, "target": diagram.target, "done": diagram.done}
        places = [place for figure in figures.values() for place in _places(figure)]
        points = _on_page(tuple(places) or ((0.0, 0.0),))
        low, high = points.min(axis=0), points.max(axis=0)
        size = max(float((high - low).max()), 1.0)
        width, height = np.maximum(high - low, (size, 0.0)) + 2 * _MARGIN * size
        left, top = (low[0] + high[0] - width) / 2, low[1] - _MARGIN * size
        scale = max(length for length in _SCALES if length <= max(size / 4, 1))
        layers = [
            Layer(
                role,
                figure.label[:1].upper() + figure.label[1:],
                [polyline(_on_page(line)) for line in figure.lines],
                _on_page(figure.dots).round(2).tolist(),
            )
            for role, figure in figures.items()
            if _places(figure)
        ]
        box = np.round([left, top, width, height + _SCALE_ROOM * size], 2).tolist()
        return cls(diagram.title, layers, box, round(size, 2), scale)


def built_in(recording: Recording) -> type[Exercise] | None:
    """Return the attempt's exercise, unless it is a lab's own: a bag may not run a lab's file."""
    saved = recording.saved
    name = saved.result.trial.task
    is_ours = name in TASKS and saved.settings.get("referee", {}).get("task", name) == name
    return find_exercise(name) if is_ours else None


def is_deformable(recording: Recording) -> bool:
    """Tell whether it is a cut, a loop or a stitch, which have no transfers and no tool forces."""
    return issubclass(built_in(recording) or Exercise, DeformableExercise)


def is_fls_style(recording: Recording) -> bool:
    """Tell whether the exercise could be mistaken for one of the FLS programme's."""
    return recording.saved.result.trial.task == "fls" or is_deformable(recording)


def aids(recording: Recording) -> str:
    """Return the names of the aids that were in force, as the start of the clock recorded them."""
    return next((event.text for event in recording.events if event.kind is EventKind.START), "")


def drawing(recording: Recording) -> Drawing | None:
    """Return the work as the attempt left it, if its exercise draws it and the bag holds it."""
    kind, model, objects = built_in(recording), recording.model, recording.last_objects
    if not (kind and model and objects):
        return None
    attempt = recording.saved.result.trial.attempt
    exercise = kind(replace(Setup.of(recording.description, model), attempt=attempt))
    ours = [(thing.name, thing.links) for thing in exercise.deformables()]
    if ours != [(thing.name, thing.links) for thing in model.deformables]:
        return None  # Another release laid it out otherwise.
    diagram = exercise.diagram(objects)
    return Drawing.of(diagram) if diagram else None


def _places(figure: Figure) -> list[Flat]:
    return [*figure.dots, *(place for line in figure.lines for place in line)]


def _on_page(places: tuple[Flat, ...]) -> np.ndarray:
    return np.asarray(np.reshape(places, (-1, 2)) * _TO_PAGE)
