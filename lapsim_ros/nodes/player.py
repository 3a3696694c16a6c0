"""The player: a bag in; the recorded scene, or what steered it, out."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.user_path import user_path
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.ledger import PROGRAMS
from lapsim_ros.recording.replay.contents import choose_source
from lapsim_ros.recording.replay.settings import PlayerSettings
from lapsim_ros.recording.replay.watch import Watch
from lapsim_ros.recording.run_folder import open_run
from lapsim_ros.runtime.heartbeat_monitor import HeartbeatMonitor

if TYPE_CHECKING:
    from lapsim_ros.runtime.ros.ports import RosPorts

_WATCH_PERIOD = 1 / 60  # s
_DRIVE_PERIOD = 1 / 240  # s; how far a message may be from its recorded time
_LONGEST_STEP = 0.1  # s; after a stall the player falls behind, and sends no burst
_DISCOVERY_SECONDS = 0.5  # from hearing a node until its other topics are surely connected
_BRIDGE = "servo_bridge"


class PlayerNode:
    """Plays a bag, once the nodes that it feeds are ready."""

    def __init__(self, ports: Ports, settings: PlayerSettings) -> None:
        self._ports = ports
        self._settings = settings
        run = open_run(user_path(settings.run), settings.bag_namespace)
        ports.on_shutdown(run.bag.close)
        if run.recovered:
            ports.log(f"{settings.run} was cut short; playing what was saved", Level.WARN)
        source = choose_source(run.bag, settings.source, settings.image_topic)
        self._heartbeats = HeartbeatMonitor(ports)
        self._start_at: float | None = None
        self._last_tick: float | None = None
        self._advance: Callable[[float], bool]
        self._repeat_settings(run.bag, source)
        if source == "scene":
            self._advance = Watch(run.bag, settings).connect(ports)
            ports.every(_WATCH_PERIOD, self._tick)
        else:
            self._wire_drive(run.bag, source)

    def _wire_drive(self, bag: Bag, source: str) -> None:
        from lapsim_ros.recording.replay.drive import Drive

        drive = Drive(self._ports, bag, source, self._settings)

        def advance(seconds: float) -> bool:
            drive.advance(seconds)
            return drive.ended

        self._advance = advance
        self._ports.every(_DRIVE_PERIOD, self._tick)

    def _repeat_settings(self, bag: Bag, source: str) -> None:
        """Speak for the nodes that the bag replaces, so that a simulated run stays labelled."""
        absent = {*PROGRAMS, *(["hand_tracker"] if source != "camera" else [])}
        for _, _, announced in bag.signals(topics.SETTINGS):
            if announced.node in absent:
                absent.remove(announced.node)
                self._ports.publisher(topics.SETTINGS).publish(announced)

    def _tick(self) -> None:
        if self._heartbeats.heard(_BRIDGE) and _BRIDGE not in self._settings.wait_for:
            raise LapsimError(
                "another trainer's servos are in this namespace, and a replay could move them; "
                "stop that trainer, or choose another --namespace"
            )
        now = self._ports.steady()
        if self._start_at is None:
            unready = self._heartbeats.unready(self._settings.wait_for)
            self._ports.report(Level.OK, f"waiting for {unready[0]}" if unready else "playing")
            self._start_at = None if unready else now + _DISCOVERY_SECONDS
        elif now >= self._start_at:
            seconds = 0.0 if self._last_tick is None else min(now - self._last_tick, _LONGEST_STEP)
            self._last_tick = now
            if self._advance(seconds) and self._settings.exit_at_end:
                self._ports.finish()


def _start_on_ros(ports: "RosPorts", settings: PlayerSettings) -> None:
    """Find the referee's services early, so that a recorded pause is repeated on time."""
    for service in (topics.PAUSE, topics.RESUME, topics.RETRY):
        ports.prepare_call(service)
    PlayerNode(ports, settings)


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    return run_node("player", PlayerSettings, _start_on_ros)


if __name__ == "__main__":
    raise SystemExit(main())
