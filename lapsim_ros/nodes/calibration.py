"""The `calibration` node as a process."""

from lapsim_ros.graph.parts.calibration import CalibrationNode
from lapsim_ros.nodes._process import run_node
from lapsim_ros.settings.calibration import CalibrationSettings


def main() -> int:
    """Run the node."""
    return run_node("calibration", CalibrationSettings, CalibrationNode)


if __name__ == "__main__":
    raise SystemExit(main())
