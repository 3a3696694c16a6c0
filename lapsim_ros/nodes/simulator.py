"""The `simulator` node's process."""

import secrets
from functools import partial

from lapsim_ros.nodes.parts.simulator import SimulatorNode
from lapsim_ros.runtime.ros.process import run_node
from lapsim_ros.sim.settings import SimulatorSettings


def main() -> int:
    """Run the node under an id of its own, by which the others notice a restart."""
    wiring = partial(SimulatorNode, simulator_id=1 + secrets.randbelow(2**32 - 1))
    return run_node("simulator", SimulatorSettings, wiring)


if __name__ == "__main__":
    raise SystemExit(main())
