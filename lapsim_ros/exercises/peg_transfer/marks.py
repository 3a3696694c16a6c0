"""How peg transfer is shown. It all follows from released messages, so old bags show it too."""

from collections.abc import Iterator

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import NO_INDEX, Point, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.model import Shape, ShapeKind
from lapsim_ros.core.types.objects import BodyState, ObjectStates
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.scoring import Circle, TaskMarks, Tint
from lapsim_ros.core.types.task import Goal
from lapsim_ros.exercises.peg_transfer.model import peg_board

_LINE = 0.0007  # m
_MATCH_TINT = 0.55


def model_of(description: Description, scene: Scene) -> str:
    """Return a model with the scene's rings, for a simulator that has sent none."""
    return peg_board(description, [0] * len(scene.rings) if description.seats else [])


def peg_shapes(description: Description) -> Iterator[Shape]:
    """Yield the pegs of a bag that has no model, for a reader that has no MuJoCo."""
    width, height = 2 * description.peg_radius, description.peg_height
    for index, seat in enumerate(description.seats):
        yield Shape(
            name=f"peg_{index}",
            kind=ShapeKind.CYLINDER,
            position=seat._replace(z=description.board_top.z + height / 2),
            size=Point(width, width, height),
            rgba=palette.fractions(palette.IVORY),
        )


def objects_of(scene: Scene) -> ObjectStates:
    """Return the rings as free bodies."""
    bodies = (
        BodyState(
            name=f"ring_{index}",
            position=ring.position,
            orientation=ring.orientation,
            holders=ring.holders,
            in_reach_of=tuple(s for s in Side if scene.tool(s).ring_in_reach == index),
        )
        for index, ring in enumerate(scene.rings)
    )
    return ObjectStates(bodies=tuple(bodies))


def marks_of(description: Description, scene: Scene, goals: tuple[Goal, ...]) -> TaskMarks:
    """Return the marks. Which peg a ring belongs on is a rule, so that one is no aid."""
    pegs = range(len(description.seats))
    matching = {
        goal.seats[0]: palette.object_colour(goal.ring)
        for goal in goals
        if len(goal.seats) == 1 and goal.seats[0] in pegs
    }
    pads = (
        Circle(
            description.seats[seat],
            description.ring_radius,
            palette.fractions(palette.blend(palette.BOARD, colour, _MATCH_TINT)),
        )
        for seat, colour in matching.items()
    )
    return TaskMarks(
        tints=tuple(Tint(f"peg_{seat}", palette.fractions(c)) for seat, c in matching.items()),
        circles=(*pads, *_aids(description, scene, goals)),
    )


def _aids(description: Description, scene: Scene, goals: tuple[Goal, ...]) -> Iterator[Circle]:
    """Circle the free pegs that a held ring may go on, and fill the one that it would land on."""
    wanted = {goal.ring: goal.seats for goal in goals}
    seats, radius = description.seats, description.ring_radius + 2 * description.ring_tube_radius
    free = {*range(len(seats))} - {ring.seat for ring in scene.rings if not ring.holders}
    for index, ring in enumerate(scene.rings):
        if not ring.holders:
            continue
        open_to = free.intersection(wanted.get(index, ()))
        own = palette.fractions(palette.object_colour(index))
        for seat in sorted(open_to - {ring.seat_below}):
            yield Circle(seats[seat], radius, own, _LINE, is_aid=True)
        if NO_INDEX < ring.seat_below < len(seats):
            counts = ring.seat_below in open_to or index not in wanted
            colour = palette.SIDES[ring.holders[-1]] if counts else palette.MUTED
            landing = seats[ring.seat_below]
            yield Circle(landing, radius + _LINE, palette.fractions(colour), is_aid=True)
