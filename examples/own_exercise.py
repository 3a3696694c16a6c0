"""An exercise of your own: `lapsim demo --task examples/own_exercise.py`."""

import math
from collections.abc import Iterator

from lapsim_ros.api import Circle, Event, Exercise, Metric, Move, Side, Snapshot, TaskStatus

HALF_EDGE, SPOT_RADIUS, HOVER = 0.003, 0.007, 0.018  # m


class ParkTheBlock(Exercise):
    """Lift the block over the fence, and put it down on the green spot."""

    counted = "blocks"
    time_limit = 90.0

    def set_up(self) -> None:
        """Lay it out. The seed moves the spot."""
        self.start = self.on_board(-0.02, 0.0, HALF_EDGE)
        self.spot = self.on_board(0.018, self.random.uniform(-0.012, 0.012), HALF_EDGE)
        self.total = 1
        self.miss = math.nan

    def model(self) -> str:
        """Describe the objects once, for the physics, the picture and RViz."""
        x, y, z = self.on_board(0.0, 0.0, 0.003)
        return f"""
        <mujoco><worldbody>
          <geom name="fence" type="box" pos="{x} {y} {z}" size=".001 .03 .003" rgba=".6 .4 .2 1"/>
          <body name="block" pos="{" ".join(map(str, self.start))}">
            <freejoint/>
            <geom type="box" size="{f"{HALF_EDGE} " * 3}" mass=".001" rgba=".9 .2 .2 1"/>
          </body>
        </worldbody></mujoco>"""

    def update(self, seen: Snapshot) -> Iterator[Event]:
        """Count the block once it rests on the spot."""
        block = seen.body("block")
        if block.at_rest and math.dist(block.position, self.spot) < SPOT_RADIUS:
            self.completed, self.miss = 1, math.dist(block.position, self.spot)
            yield Event.success("Parked")

    def prompt(self) -> str:
        """Tell the trainee."""
        return "Put the block on the green spot"

    def marks(self) -> Iterator[Circle]:
        """Paint the spot on the board."""
        yield Circle(self.spot, SPOT_RADIUS, (0.3, 0.8, 0.4, 1.0))

    def metrics(self) -> Iterator[Metric]:
        """Give the window, the report and the exports a figure."""
        yield Metric("miss", self.miss, "m", "Distance of the block from the middle of the spot.")

    def demonstrate(self, seen: Snapshot, _status: TaskStatus) -> Iterator[Move]:
        """Fetch the block if the left tool is empty, and else put it down."""
        holding = seen.holds(Side.LEFT)
        goal = self.spot if holding else seen.body("block").position
        here = seen.tool(Side.LEFT).contact
        yield Move(Side.LEFT, here._replace(z=goal.z + HOVER), within=0.004)
        yield Move(Side.LEFT, goal._replace(z=goal.z + HOVER), jaw=0.0 if holding else 0.7)
        yield Move(Side.LEFT, goal._replace(z=goal.z + 0.004), jaw=1.0 if holding else 0.0)
