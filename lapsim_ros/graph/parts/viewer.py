"""The `viewer` node: shows the run, in a window or on the terminal."""

from functools import partial

from lapsim_ros.display.situation import Situation
from lapsim_ros.display.terminal import Terminal
from lapsim_ros.graph import topics
from lapsim_ros.graph.ports import Ports
from lapsim_ros.graph.roll_call import RollCall
from lapsim_ros.graph.topics import Delivery
from lapsim_ros.settings.viewer import ViewerSettings
from lapsim_ros.signals.health import NodeSettings
from lapsim_ros.signals.task import TaskResult

_TERMINAL_PERIOD = 0.1  # s


class ViewerNode:
    """Gathers the situation from the graph, and reports it."""

    def __init__(self, ports: Ports, settings: ViewerSettings) -> None:
        self._ports = ports
        self.situation = situation = Situation(input=settings.input)
        self._terminal = Terminal(situation, ports.log)
        self._roll_call = RollCall(ports)
        ports.subscribe(topics.DESCRIPTION, partial(setattr, situation, "description"))
        ports.subscribe(topics.SCENE, partial(setattr, situation, "scene"), Delivery.NEWEST)
        ports.subscribe(topics.HANDS, lambda hands: situation.see_hands(hands, ports.steady()))
        ports.subscribe(topics.CALIBRATION, partial(setattr, situation, "calibration"))
        ports.subscribe(
            topics.CALIBRATION_STATUS, partial(setattr, situation, "calibration_status")
        )
        ports.subscribe(topics.TASK_STATUS, partial(setattr, situation, "status"))
        ports.subscribe(topics.SERVO_STATE, partial(setattr, situation, "servos"))
        ports.subscribe(topics.TASK_EVENTS, self._terminal.show_event)
        ports.subscribe(topics.TASK_RESULT, self._on_result)
        ports.subscribe(topics.SETTINGS, self._on_node_settings)
        ports.every(_TERMINAL_PERIOD, self._update)

    def _on_result(self, result: TaskResult) -> None:
        if result != self.situation.last_result:
            self.situation.last_result = result
            self._terminal.show_result(result)

    def _on_node_settings(self, settings: NodeSettings) -> None:
        self.situation.simulated |= settings.node == "virtual_operator"

    def _update(self) -> None:
        self.situation.problems = tuple(self._roll_call.problems())
        self.situation.simulated |= self._roll_call.heard("virtual_operator")
        self._terminal.update(self._ports.steady())
