"""The `player` executable."""

from lapsim_ros.core import topics
from lapsim_ros.nodes.parts.player import PlayerNode
from lapsim_ros.recording.replay.settings import PlayerSettings
from lapsim_ros.runtime.ros.ports import RosPorts
from lapsim_ros.runtime.ros.process import run_node


def wire(ports: RosPorts, settings: PlayerSettings) -> None:
    """Find the referee's services early, so that a recorded pause is repeated on time."""
    for service in (topics.PAUSE, topics.RESUME, topics.RETRY):
        ports.prepare_call(service)
    PlayerNode(ports, settings)


def main() -> int:
    """Run the node."""
    return run_node("player", PlayerSettings, wire)


if __name__ == "__main__":
    raise SystemExit(main())
