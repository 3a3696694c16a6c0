"""The prompts: what keeps the blades from biting, or else where to cut."""

from collections.abc import Collection

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.objects import Snapshot
from lapsim_ros.core.types.scene import JAW_OPEN
from lapsim_ros.exercises.cutting.blades import Bite, bite_shown
from lapsim_ros.exercises.cutting.scoring import SECTORS, Work
from lapsim_ros.exercises.deformable.exercise import STAND_COLOURS
from lapsim_ros.exercises.deformable.instruments import GRASPER, SCISSORS
from lapsim_ros.exercises.deformable.reading import instrument

_PATIENCE = 1.0  # s for which a hindrance must last to be named; the guide shows it at once
_SHUT = "Open your hand wide for the next snip"
_HINDRANCES: dict[Bite | None, str] = {
    Bite.TOO_HIGH: "Lower the scissors into the gauze, until the guide has a colour",
    Bite.STABS: "Scissors cannot stab: begin at the edge, or at the end of your cut",
    Bite.SLIPS: "The gauze is slack there: pull it away from the scissors",
}


class Coach:
    """Watches the guide and the jaws."""

    def __init__(self, box: Description, *, must_be_taut: bool) -> None:
        self._box, self._must_be_taut = box, must_be_taut
        self._is_held = False
        self._hindrance, self._lasted = "", 0.0

    def watch(self, seen: Snapshot) -> None:
        """Take in one step."""
        self._is_held, bite = any(map(seen.holds, Side)), bite_shown(seen.objects)
        is_shut = bite is None and any(
            self._box.to_fractions(seen.tool(side).measured).jaw < JAW_OPEN
            for side in Side
            if instrument(seen, side) == SCISSORS.name
        )
        hindrance = _SHUT if is_shut else _HINDRANCES.get(bite, "")
        self._lasted = self._lasted + seen.scene.duration if hindrance == self._hindrance else 0.0
        self._hindrance = hindrance

    def prompt(self, work: Work, instruments: Collection[str]) -> str:
        """Tell the trainee what to do now."""
        if SCISSORS.name not in instruments:
            return f"Rest the right tool on the {STAND_COLOURS[Side.RIGHT]} stand to get scissors"
        if self._must_be_taut and GRASPER.name not in instruments:
            return f"Rest the left tool on the {STAND_COLOURS[Side.LEFT]} stand to get a grasper"
        if self._must_be_taut and not self._is_held:
            return "Grasp the gauze, well to the side of the scissors, and lift it"
        if self._hindrance and self._lasted >= _PATIENCE:
            return self._hindrance
        return _where_to_cut(work)


def _where_to_cut(work: Work) -> str:
    if not work.sectors:
        return "Twist your hand to lay the green guide on the dashes, and pinch"
    if len(work.sectors) == SECTORS:
        return "The disc still hangs on: snip where it is joined"
    return "Lay the green guide along the dark line, and pinch"
