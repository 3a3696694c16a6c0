"""Beans lie on both sides of a cup, and either tool puts them in."""

import math
from collections.abc import Iterator

from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.objects import BodyState, Snapshot
from lapsim_ros.core.types.scoring import Metric
from lapsim_ros.core.types.task import TaskStatus
from lapsim_ros.exercises.beans.model import WALL, Sizes, cup_and_beans
from lapsim_ros.exercises.event import Event
from lapsim_ros.exercises.exercise import Exercise
from lapsim_ros.operator.move import Move, outward
from lapsim_ros.sim.settings import LEVELS, PRACTICE, STANDARD

_LEVELS = {
    PRACTICE: Sizes(4, bean_radius=0.0026, bean_length=0.009, cup_radius=0.012, cup_height=0.008),
    STANDARD: Sizes(8, bean_radius=0.0019, bean_length=0.0065, cup_radius=0.008, cup_height=0.011),
}
# Where things lie, in shares of the board's width from its middle, and of its depth.
_CUP_DEEP, _BEANS_ACROSS, _BEANS_DEEP = (-0.05, 0.12), (0.23, 0.34), (-0.27, 0.25)
_OVER_THE_RIM = 0.011  # m up to the point between the jaws, for a bean to pass
_OVER_A_BEAN = 0.005  # m from its centre to that point, with the jaws' ends around it


class Beans(Exercise):
    """Pick up small beans with both tools, and put them into a cup without dropping any."""

    counted = "beans"
    levels = LEVELS
    needs_both_hands = True  # A tool that nobody steers would stand over half of the beans.

    def set_up(self) -> None:
        """Stand the cup in the middle, and scatter half the beans on each side, in rows."""
        self._sizes = sizes = _LEVELS[self.level]
        (width, depth), uniform = self.layout_size(), self.random.uniform
        self._cup = self.on_board(0.0, depth * uniform(*_CUP_DEEP))
        rows, (near, far) = sizes.beans // len(Side), _BEANS_DEEP
        self._beans = [
            (self.on_board(width * across, depth * deep, sizes.bean_radius), uniform(0, 180))
            for side in Side
            for row in range(rows)
            for across in [outward(side) * uniform(*_BEANS_ACROSS)]
            for deep in [near + (far - near) * (row + uniform(0.35, 0.65)) / rows]
        ]
        self.total = sizes.beans
        self._drops = 0
        self._counted: set[str] = set()
        self._carriers: dict[str, Side] = {}  # of each bean that has not come to rest since

    def model(self) -> str:
        """Return the cup and the beans."""
        return cup_and_beans(self._sizes, self._cup, self._beans)

    def update(self, seen: Snapshot) -> Iterator[Event]:
        """Judge each bean where it comes to rest. One that leaves the cup stops counting."""
        for bean in seen.objects.bodies:
            inside = self._is_in_cup(bean)
            if not inside:
                self._counted.discard(bean.name)
            if bean.holders:
                self._carriers[bean.name] = bean.holders[0]
            elif bean.at_rest:
                carrier = self._carriers.pop(bean.name, "")
                if inside and bean.name not in self._counted:
                    self._counted.add(bean.name)
                    yield Event.success("In the cup", carrier)
                elif carrier and not inside:
                    self._drops += 1
                    yield Event.drop("The bean missed the cup", carrier)
        self.completed = len(self._counted)

    def prompt(self) -> str:
        """Say the one rule."""
        return "Pinch a bean, and let it go over the cup"

    def metrics(self) -> Iterator[Metric]:
        """Count the drops."""
        yield Metric("drops", self._drops, "", "Beans that were let go and lay outside the cup.")

    def demonstrate(self, seen: Snapshot, _status: TaskStatus) -> Iterator[Move]:
        """Deliver a bean that is held, or else fetch the one that is nearest to its tool."""
        beans = [bean for bean in seen.objects.bodies if not self._is_in_cup(bean)]
        if held := [bean for bean in beans if bean.holders]:
            yield from self._deliver(seen, held[0])
        elif lying := [bean for bean in beans if bean.at_rest]:
            bean = min(lying, key=lambda bean: math.dist(self._fetcher(seen, bean), bean.position))
            yield from self._fetch(seen, bean)

    def _is_in_cup(self, bean: BodyState) -> bool:
        # A heap may rise above the rim, but what lies on the rim itself is not in.
        across = math.dist(bean.position[:2], self._cup[:2])
        return not bean.holders and across < self._sizes.cup_radius - WALL

    def _side_of(self, bean: BodyState) -> Side:
        return Side.LEFT if bean.position.x < self._cup.x else Side.RIGHT

    def _fetcher(self, seen: Snapshot, bean: BodyState) -> Point:
        return seen.tool(self._side_of(bean)).contact

    def _aloft(self, point: Point) -> Point:
        return point._replace(z=self._cup.z + self._sizes.cup_height + _OVER_THE_RIM)

    def _fetch(self, seen: Snapshot, bean: BodyState) -> Iterator[Move]:
        side, place = self._side_of(bean), bean.position
        yield Move(side, self._aloft(seen.tool(side).contact), within=0.005, stop=False, jaw=0.7)
        yield Move(side, self._aloft(place), within=0.004)
        yield Move(side, place._replace(z=place.z + _OVER_A_BEAN), jaw=0.0, speed=0.05)

    def _deliver(self, seen: Snapshot, bean: BodyState) -> Iterator[Move]:
        side = bean.holders[0]
        jaws = seen.tool(side).contact
        x, y = (jaws[axis] + self._cup[axis] - bean.position[axis] for axis in (0, 1))
        yield Move(side, self._aloft(jaws), within=0.004, stop=False)
        yield Move(side, self._aloft(Point(x, y, 0.0)), jaw=0.8)
