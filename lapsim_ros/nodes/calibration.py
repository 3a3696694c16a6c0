"""The `calibration` node as a process."""

from lapsim_ros.control.calibration_settings import CalibrationSettings
from lapsim_ros.nodes.parts.calibration import CalibrationNode
from lapsim_ros.runtime.priority import lower_priority
from lapsim_ros.runtime.ros.ports import RosPorts
from lapsim_ros.runtime.ros.process import run_node

_NICENESS = 5


def wire(ports: RosPorts, settings: CalibrationSettings) -> None:
    """Let the mapper, which the same message wakes, go first."""
    CalibrationNode(ports, settings)
    lower_priority(_NICENESS)


def main() -> int:
    """Run the node."""
    return run_node("calibration", CalibrationSettings, wire)


if __name__ == "__main__":
    raise SystemExit(main())
