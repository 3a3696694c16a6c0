"""The `referee` executable."""

from lapsim_ros.nodes.parts.referee import RefereeNode
from lapsim_ros.referee.settings import RefereeSettings
from lapsim_ros.runtime.priority import lower_priority
from lapsim_ros.runtime.ros.ports import RosPorts
from lapsim_ros.runtime.ros.process import run_node

_READ_PERIOD = 0.05  # s; scoring is in scene time, so reading late changes no result


def wire(ports: RosPorts, settings: RefereeSettings) -> None:
    """Keep out of the control path's way."""
    ports.read_in_batches(_READ_PERIOD)
    RefereeNode(ports, settings)
    # The tools hold if its directive is late, so it keeps its full share.
    lower_priority(niceness=0)


def main() -> int:
    """Run the node."""
    return run_node("referee", RefereeSettings, wire)


if __name__ == "__main__":
    raise SystemExit(main())
