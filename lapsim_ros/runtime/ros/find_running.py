"""Prints one of the named nodes that is running. The arguments are a namespace and the names."""

import os
import sys
import time
from collections.abc import Collection

import rclpy
from rcl_interfaces.srv import ListParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from lapsim_ros.runtime.ros.deadline import exit_if_stuck

# Nodes greet a newcomer once, and Fast DDS drops a greeting that comes while the newcomer is still
# starting. The next is up to 3 s away, so several newcomers ask in turn.
_PROBES = 12
_PROBE_SECONDS = 0.025
_LAST_PROBE_SECONDS = 0.2
_ANSWER_SECONDS = 3.0
_ASK_SECONDS = 0.1
_TEARDOWN_SECONDS = 1


def find_running(probes: list[Node], namespace: str, names: Collection[str]) -> str | None:
    """Return a node that answers, and add the probes that looked for it to `probes`."""
    asked = set()
    for number in range(1, _PROBES + 1):
        probes.append(_probe(namespace, number))
        time.sleep(_PROBE_SECONDS if number < _PROBES else _LAST_PROBE_SECONDS)
        for probe in probes:
            for name, found_in in probe.get_node_names_and_namespaces():
                if found_in == namespace and name in names and name not in asked:
                    asked.add(name)
                    if _answers(probe, name):
                        return str(name)
    return None


def _probe(namespace: str, number: int) -> Node:
    """Join the graph as a hidden node that publishes nothing."""
    context = rclpy.Context()
    rclpy.init(args=[], context=context)
    return Node(
        f"_lapsim_start_{os.getpid()}_{number}",
        namespace=namespace,
        context=context,
        enable_rosout=False,
        start_parameter_services=False,
    )


def _answers(probe: Node, name: str) -> bool:
    """Tell a running node from a dead one that a discovery server still lists."""
    client = probe.create_client(ListParameters, f"{name}/list_parameters")
    executor = SingleThreadedExecutor(context=probe.context)
    executor.add_node(probe)
    answers, deadline = [], time.monotonic() + _ANSWER_SECONDS
    while time.monotonic() < deadline:
        # Asked again each time, since a request is lost until the server has found the client.
        answers.append(client.call_async(ListParameters.Request()))
        executor.spin_until_future_complete(answers[-1], _ASK_SECONDS)
        if any(answer.done() for answer in answers):
            return True
    return False


def main(namespace: str, *names: str) -> None:
    """Search, print the result, and leave the graph."""
    probes: list[Node] = []
    print(find_running(probes, namespace, names) or "", flush=True)
    with exit_if_stuck(_TEARDOWN_SECONDS, 0):
        for probe in probes:
            probe.destroy_node()
            probe.context.try_shutdown()


if __name__ == "__main__":
    main(*sys.argv[1:])
