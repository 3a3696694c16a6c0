"""The `servo_bridge` node: real tools follow the setpoints, and report where they stand."""

import json
import math
import os
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import build
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.health import Level, NodeSettings
from lapsim_ros.core.types.servos import BridgeState, ServoState
from lapsim_ros.core.types.standard import Bool, Reply
from lapsim_ros.core.yaml_file import prefix_errors
from lapsim_ros.hardware.bridge import Bridge
from lapsim_ros.hardware.bridge_settings import ServoBridgeSettings
from lapsim_ros.hardware.connect import open_servos
from lapsim_ros.hardware.cycle_times import CycleTimes
from lapsim_ros.hardware.driver import Driver, RigError
from lapsim_ros.hardware.job_control import JobControl
from lapsim_ros.hardware.restart import StoredFault, is_first_start
from lapsim_ros.hardware.rig import Rig
from lapsim_ros.hardware.rig_file import load_rig
from lapsim_ros.runtime.transport import domain_id
from lapsim_ros.sim.settings import SimulatorSettings

if TYPE_CHECKING:
    from lapsim_ros.runtime.ros.ports import RosPorts

_WATCH_PERIOD = 0.1  # s between counts of the publishers, and reports
_STATE_PERIOD = 1.0  # s between states that say nothing new
_BRIEF_STATE = 0.5  # s; a shorter one, such as a hold in a stall, is not worth a warning
_CYCLES_KEPT = 200
_JOB_PERIOD = 0.04  # s


def read_rig(settings: ServoBridgeSettings) -> Rig:
    """Read the rig file that the settings name."""
    if not settings.rig:
        raise LapsimError("there is no rig file; name one with --rig, or the parameter 'rig'")
    return load_rig(Path(settings.rig))


class ServoBridgeNode:
    """Drives a rig from the setpoints. Without a `driver`, it opens the rig's serial ports."""

    def __init__(
        self,
        ports: Ports,
        settings: ServoBridgeSettings,
        driver: Driver | None = None,
        stored: StoredFault | None = None,
    ) -> None:
        rig = read_rig(settings)
        self._ports = ports
        self._connection = ExitStack()
        if driver is None:
            with prefix_errors(settings.rig):
                driver = self._connection.enter_context(open_servos(rig, ready=True))
            for warning in driver.warnings:
                ports.log(f"{settings.rig}: {warning}", Level.WARN)
        self.bridge = bridge = Bridge(rig, driver, enable_at_start=settings.enable_at_start)
        self._stored = stored
        self._latched = stored.load() if stored else ""
        if self._latched:
            bridge.restore(self._latched)
        self.cycle_times = CycleTimes(_CYCLES_KEPT)
        self._measured = {side: ports.publisher(topics.MEASURED[side]) for side in rig.tools}
        self._states = ports.publisher(topics.SERVO_STATE)
        self._state: ServoState | None = None
        self._state_changed = self._state_sent = -math.inf

        ports.on_shutdown(self._close)
        ports.subscribe(topics.ESTOP, self.on_estop)
        ports.subscribe(
            topics.DESCRIPTION, lambda new: self._disable_for(bridge.setpoints.on_description(new))
        )
        ports.subscribe(topics.SETTINGS, self._on_announced_settings)
        for side in rig.tools:
            ports.subscribe(topics.SETPOINT[side], partial(self._on_setpoint, side))
        ports.serve(topics.ENABLE_SERVOS, self._enable)
        ports.serve(topics.DISABLE_SERVOS, self._disable)
        ports.serve(topics.STOP_SERVOS, self._stop)
        ports.serve(topics.RESET_SERVOS, lambda: bridge.reset(ports.steady()))
        ports.serve(topics.HOME_SERVOS, bridge.home)
        ports.every(1 / rig.rate, self._cycle)
        ports.every(_WATCH_PERIOD, self._watch)

    def on_estop(self, pressed: Bool) -> None:
        """Take a message of the emergency stop. A release does nothing: the fault is latched."""
        if pressed.data:
            self.bridge.emergency_stop(pressed_at=self._ports.steady())
            self._store_fault()

    def _on_announced_settings(self, announced: NodeSettings) -> None:
        """Learn the lab's own box, since the description may be an exercise's."""
        if announced.node != "simulator":
            return
        with suppress(ValueError, AttributeError, LapsimError):  # not our simulator's
            values = json.loads(announced.values).items()
            if box := {name: value for name, value in values if name.startswith("box.")}:
                self.bridge.know_box(build(SimulatorSettings, box).box.describe(grasp=""))

    def _stop(self) -> Reply:
        self.bridge.emergency_stop()
        self._store_fault()
        self._state_sent = -math.inf  # the caller may be waiting to see it
        return Reply(True, "stopped; reset the fault to go on")

    def _store_fault(self) -> None:
        if self._stored is None or self.bridge.latched == self._latched:
            return
        self._latched = self.bridge.latched
        try:
            self._stored.save(self._latched)
        except OSError as error:
            self._ports.log(f"a restart may not find the fault as it is now: {error}", Level.ERROR)

    def _cycle(self) -> None:
        start = self._ports.steady()
        self.bridge.cycle(start)
        self._store_fault()
        stamp = self._ports.now()
        for side, publisher in self._measured.items():
            publisher.publish(self.bridge.measurement(side, stamp))
        state = self.bridge.state(0.0)
        if state != self._state:
            self._state, self._state_changed, self._state_sent = state, start, -math.inf
        if start - self._state_sent >= _STATE_PERIOD:
            self._state_sent = start
            self._states.publish(replace(state, stamp=stamp))
        self.cycle_times.add(start, self._ports.steady())

    def _watch(self) -> None:
        self._count_publishers()
        state = self.bridge.state(0.0)
        brief = self._ports.steady() - self._state_changed < _BRIEF_STATE
        level = Level.WARN if state.reason and not brief else Level.OK
        level = Level.ERROR if state.state is BridgeState.FAULT else level
        self._ports.report(
            level,
            state.state if level is Level.OK else f"{state.state}: {state.reason}",
            state=state.state,
            joint=state.joint,
            rate_hz=round(self.cycle_times.rate, 1),
            cycle_p95_ms=round(1000 * self.cycle_times.p95, 2),
        )

    def _count_publishers(self) -> None:
        count = max(self._ports.count_publishers(topics.SETPOINT[side]) for side in self._measured)
        self._disable_for(self.bridge.setpoints.on_publishers(count, self._ports.steady()))

    def _on_setpoint(self, side: Side, setpoint: ToolCommand) -> None:
        self._disable_for(self.bridge.setpoints.on_setpoint(side, setpoint, self._ports.steady()))

    def _disable_for(self, reason_to_disable: str) -> None:
        if reason_to_disable:
            self.bridge.disable(reason_to_disable)

    def _enable(self) -> Reply:
        self._count_publishers()
        return self.bridge.enable(self._ports.steady())

    def _disable(self) -> Reply:
        self.bridge.disable("disabled on request")
        return Reply(True, "disabled")

    def _close(self) -> None:
        with self._connection:
            self._store_fault()
            try:
                self.bridge.close()
            except RigError as error:
                self._ports.log(f"the servos may still have torque: {error}", Level.ERROR)


def _start_on_ros(ports: "RosPorts", settings: ServoBridgeSettings) -> ServoBridgeNode:
    from rclpy.qos import qos_profile_sensor_data
    from std_msgs.msg import Bool as BoolMessage

    from lapsim_ros.runtime.ros.rig_topics import connect_ros_driver

    if ports.node.get_parameter("use_sim_time").value:
        raise LapsimError("a rig's speed limits and time-outs need real time; unset use_sim_time")
    name = f"{domain_id(os.environ)}{ports.node.get_fully_qualified_name()}"
    if settings.enable_at_start and not is_first_start(name):
        ports.log("this may be a restart, so the servos wait to be enabled", Level.WARN)
        settings = replace(settings, enable_at_start=False)
    rig = read_rig(settings)
    job = JobControl()
    driver = connect_ros_driver(ports, rig, rig.ros) if rig.ros else None
    node = ServoBridgeNode(ports, settings, driver, StoredFault(name, *_connections(ports, rig)))
    ports.every(_JOB_PERIOD, lambda: _disable_if_suspended(job, node))
    # The node's reliable reader would never hear a button that sends with best effort.
    on_estop = ports.decoding(topics.ESTOP, node.on_estop)
    ports.node.create_subscription(
        BoolMessage, topics.ESTOP.name, on_estop, qos_profile_sensor_data
    )
    return node


def _disable_if_suspended(job: JobControl, node: ServoBridgeNode) -> None:
    if job.was_suspended():
        node.bridge.disable("the trainer was suspended")


def _connections(ports: "RosPorts", rig: Rig) -> tuple[str, ...]:
    """Name a real rig by the ways to it, which stay the same from one run to the next."""
    if rig.ros:
        return (f"{domain_id(os.environ)}{ports.node.resolve_topic_name(rig.ros.command_topic)}",)
    return rig.devices


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    return run_node("servo_bridge", ServoBridgeSettings, _start_on_ros)


if __name__ == "__main__":
    raise SystemExit(main())
