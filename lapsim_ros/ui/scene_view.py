"""What there is to draw, decided once for the endoscope, the markers and `/tf`."""

import functools
from dataclasses import dataclass, replace

from lapsim_ros.core import palette
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.model import Rgba, SceneModel
from lapsim_ros.core.types.objects import BodyState, ObjectStates
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.scoring import Circle, TaskMarks
from lapsim_ros.exercises.peg_transfer import marks as peg_transfer
from lapsim_ros.ui.situation import Situation

_REACH_GLOW = 0.2  # of the way to white
_REACH_MARGIN = 0.0023  # m around a body
_REACH_LINE = 0.0014  # m


@dataclass(frozen=True)
class SceneView:
    """One moment of an exercise. `tints` go by geom or deformable; `aids` adds the drop lines."""

    description: Description
    model: SceneModel
    scene: Scene
    objects: ObjectStates
    tints: dict[str, Rgba]
    circles: tuple[Circle, ...]
    aids: bool


def scene_view(situation: Situation, *, aids: bool) -> SceneView | None:
    """Return what to draw, once the simulator has been heard."""
    description, scene, model = situation.description, situation.scene, situation.model
    if description is None or scene is None:
        return None
    if model is None or model.simulator_id != scene.simulator_id:
        if not (description.seats and (model is None or scene.rings)):
            return None  # between two exercises
        model = _compiled(peg_transfer.model_of(description, scene))
    if model.has_object_states:
        objects, marks = situation.objects, situation.marks
        marks = marks if marks.attempt == scene.directive.attempt else TaskMarks()
    elif not description.seats:
        return None
    else:
        objects = peg_transfer.objects_of(scene)
        marks = peg_transfer.marks_of(description, scene, situation.goals)
    named = {tint.name: tint.rgba for tint in marks.tints}
    tints = {s.name: rgba for s in model.shapes if (rgba := named.get(s.name) or named.get(s.body))}
    tints |= {each.name: named[each.name] for each in model.deformables if each.name in named}
    view = SceneView(
        description,
        model,
        scene,
        objects,
        tints,
        tuple(circle for circle in marks.circles if aids or not circle.is_aid),
        aids,
    )
    return functools.reduce(_with_reach, objects.bodies, view) if aids else view


def _with_reach(view: SceneView, body: BodyState) -> SceneView:
    """Light up and circle a body that closing the jaws would take."""
    sides = [side for side in body.in_reach_of if side not in body.holders]
    shapes = [shape for shape in view.model.shapes if shape.body == body.name] if sides else []
    if not shapes:
        return view
    lit = {
        shape.name: (*(value + _REACH_GLOW * (1 - value) for value in rgb), alpha)
        for shape in shapes
        for *rgb, alpha in [view.tints.get(shape.name, shape.rgba)]
    }
    radius = max(max(shape.size) for shape in shapes) / 2 + _REACH_MARGIN
    colour = palette.fractions(palette.SIDES[sides[-1]])
    circle = Circle(body.position, radius, colour, _REACH_LINE)
    return replace(view, tints=view.tints | lit, circles=(*view.circles, circle))


@functools.lru_cache(maxsize=1)
def _compiled(mjcf: str) -> SceneModel:
    """Stand in for the model that a bag of the first release, or another simulator, lacks."""
    from lapsim_ros.ui.endoscope.graphics import choose_back_end

    choose_back_end()
    from lapsim_ros.sim.shapes import shapes_of

    shapes = shapes_of(mjcf)
    return SceneModel(exercise="", level="", has_object_states=False, mjcf=mjcf, shapes=shapes)
