"""Ask the nodes that subscribe to a rig's commands what they would take them for."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rcl_interfaces.msg import ParameterType
from rcl_interfaces.srv import GetParameters
from rclpy.node import Node, NodeNameNonExistentError
from rclpy.parameter import parameter_value_to_python

from lapsim_ros.hardware.ros_driver import Listener

# Those of ros2_control's forward controllers.
_PARAMETERS = {
    "joints": ParameterType.PARAMETER_STRING_ARRAY,
    "interface_name": ParameterType.PARAMETER_STRING,
}
_NAMING_SECONDS = 10.0  # after which a subscriber whose node is unknown is taken to have none
_DISCOVERY_SECONDS = 2.0  # after which a node that shows no parameter service is taken to have none
_ANSWER_SECONDS = 5.0
_LOOK_PERIOD = 0.1  # s between looks at the graph, while the number of subscribers stays the same
_ASK_PERIOD = 0.5  # s
_UNNAMED = "a new subscriber"


class _ParameterQuery:
    """The request for the parameters of one subscriber's node."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._began, self._named, self._asked = time.monotonic(), math.inf, -math.inf
        self._client: Any = None
        self._values: dict[str, Any] = {}

    def pursue(self, name: str, namespace: str) -> Listener:
        """Ask for what is still unknown, and return what is known."""
        now = time.monotonic()
        if not namespace.startswith("/"):  # the middleware's placeholder for an unknown node
            return Listener(_UNNAMED, now - self._began > _NAMING_SECONDS)
        self._named = min(self._named, now)
        full_name = f"{namespace.rstrip('/')}/{name}"
        service = f"{full_name}/get_parameters"
        missing = _PARAMETERS.keys() - self._values.keys()
        if not self._client and service in self._services(name, namespace):
            self._client = self._node.create_client(GetParameters, service)
        if not self._client:
            return Listener(full_name, now - self._named > _DISCOVERY_SECONDS)
        if self._client.service_is_ready() and now - self._asked > _ASK_PERIOD:
            self._asked = now
            for parameter in missing:  # singly, since a node that lacks one gives none
                answer = self._client.call_async(GetParameters.Request(names=[parameter]))
                answer.add_done_callback(partial(self._on_answer, parameter))
        joints, interface = self._values.get("joints", ()), self._values.get("interface_name", "")
        return Listener(full_name, not missing, tuple(joints), interface)

    @property
    def is_overdue(self) -> bool:
        """Whether it has had so long to answer that its node cannot be running a controller."""
        return time.monotonic() - self._named > _ANSWER_SECONDS

    def close(self) -> None:
        """Ask no more."""
        if self._client:
            self._node.destroy_client(self._client)

    def _services(self, name: str, namespace: str) -> dict[str, list[str]]:
        try:
            return dict(self._node.get_service_names_and_types_by_node(name, namespace))
        except NodeNameNonExistentError:
            return {}

    def _on_answer(self, parameter: str, answer: Any) -> None:
        values, kind = answer.result().values, _PARAMETERS[parameter]
        fits = values and values[0].type == kind
        self._values[parameter] = parameter_value_to_python(values[0]) if fits else ""


class Controllers:
    """Finds out which controllers subscribe to a publisher. One that restarts is asked anew."""

    def __init__(self, node: Node, publisher: Any, warn: Callable[[str], object]) -> None:
        self._node = node
        self._publisher = publisher
        self._warn = warn
        self._queries: dict[bytes, _ParameterQuery] = {}
        self._listeners: list[Listener] = []
        self._count, self._looked = 0, -math.inf
        self._unchecked = False

    def listeners(self) -> list[Listener]:
        """Return the nodes that a command would reach just now."""
        count = self._publisher.get_subscription_count()
        if count != self._count or time.monotonic() - self._looked > _LOOK_PERIOD:
            self._count, self._looked = count, time.monotonic()
            self._look()
        # The middleware may match a subscriber before the graph lists it.
        unlisted = int(count) - len(self._listeners)
        return self._listeners + unlisted * [Listener(_UNNAMED, answered=False)]

    def _look(self) -> None:
        topic = self._publisher.topic_name
        before, self._queries, self._listeners = self._queries, {}, []
        for info in self._node.get_subscriptions_info_by_topic(topic):
            key = bytes(info.endpoint_gid)
            query = self._queries[key] = (
                before.pop(key) if key in before else _ParameterQuery(self._node)
            )
            self._listeners.append(query.pursue(info.node_name, info.node_namespace))
        for gone in before.values():
            gone.close()
        if any(listener.joints for listener in self._listeners):  # so the others merely watch
            asked = zip(self._listeners, self._queries.values(), strict=True)
            self._listeners = [
                listener._replace(answered=listener.answered or query.is_overdue)
                for listener, query in asked
            ]
        was_unchecked = self._unchecked
        self._unchecked = bool(self._listeners) and all(
            listener.answered and not listener.joints for listener in self._listeners
        )
        if self._unchecked and not was_unchecked:
            self._warn(
                f"no subscriber of {topic} has a 'joints' parameter, so command_order cannot be "
                "checked; a wrong order makes the rig jump"
            )
