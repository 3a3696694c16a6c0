"""The `recorder` executable."""

from lapsim_ros.nodes.parts.recorder import RecorderNode, recorded_topics, stand_ins
from lapsim_ros.recording.settings import RecorderSettings
from lapsim_ros.runtime.priority import lower_priority
from lapsim_ros.runtime.ros.ports import RosPorts
from lapsim_ros.runtime.ros.process import run_node
from lapsim_ros.runtime.ros.raw_feed import RawFeed

_NICENESS = 5


def wire(ports: RosPorts, settings: RecorderSettings) -> None:
    """Feed the recorder serialized messages, which it stores as they are."""
    namespace = ports.node.get_namespace()
    recorder = RecorderNode(ports, settings, namespace, may_be_restarted=True)
    wanted = recorded_topics(settings, namespace)
    feed = RawFeed(ports, wanted, stand_ins(settings, namespace), recorder.record)
    ports.shutdown_callbacks.insert(0, lambda: feed.drain(everything=True))  # before it closes
    lower_priority(_NICENESS)


def main() -> int:
    """Run the node."""
    return run_node("recorder", RecorderSettings, wire)


if __name__ == "__main__":
    raise SystemExit(main())
