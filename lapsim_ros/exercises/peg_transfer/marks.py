"""Which pegs and rings are singled out, for the endoscope and the markers alike."""

from dataclasses import dataclass, field

from lapsim_ros.core import palette
from lapsim_ros.core.palette import Colour
from lapsim_ros.core.types.basics import NO_INDEX, Side
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.task import Goal


@dataclass(frozen=True)
class Marks:
    """Colours by seat, for pegs and for the aids around them, and by ring."""

    matching_pegs: dict[int, Colour] = field(default_factory=dict)
    goal_pegs: dict[int, Colour] = field(default_factory=dict)
    landing_pegs: dict[int, Colour] = field(default_factory=dict)
    rings_in_reach: dict[int, Colour] = field(default_factory=dict)
    drop_lines: bool = False


def marks_for(scene: Scene, goals: tuple[Goal, ...], *, aids: bool) -> Marks:
    """Decide the marks. Which peg a ring belongs on is a rule, so it shows without aids too."""
    matching = {g.seats[0]: palette.ring_colour(g.ring) for g in goals if len(g.seats) == 1}
    if not aids:
        return Marks(matching_pegs=matching)
    wanted = {goal.ring: goal.seats for goal in goals}
    held = {index: ring for index, ring in enumerate(scene.rings) if ring.holders}
    taken = {ring.seat for ring in scene.rings if not ring.holders}
    open_to = {i: set(wanted.get(i, ())) - taken for i in held}
    reached = {side: scene.tool(side).ring_in_reach for side in Side}
    return Marks(
        matching_pegs=matching,
        goal_pegs={seat: palette.ring_colour(i) for i in held for seat in open_to[i]},
        landing_pegs={
            ring.seat_below: palette.SIDES[ring.holders[-1]]
            if ring.seat_below in open_to[index] or index not in wanted
            else palette.MUTED
            for index, ring in held.items()
            if ring.seat_below != NO_INDEX
        },
        rings_in_reach={
            ring: palette.SIDES[side]
            for side, ring in reached.items()
            if 0 <= ring < len(scene.rings) and side not in scene.rings[ring].holders
        },
        drop_lines=True,
    )
