"""What every node says of itself under either scheduler: its settings and its health."""

import json

from lapsim_ros.core import topics
from lapsim_ros.core.parameters import flatten
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.health import GOODBYE, HEARTBEAT_PERIOD, Diagnostics, Level, NodeSettings
from lapsim_ros.core.versions import versions


class Announcer:
    """Publishes a node's settings when they change, and its health as a heartbeat."""

    def __init__(self, ports: Ports, settings: object) -> None:
        """Announce a node that is ready."""
        self._ports = ports
        self._settings = ports.publisher(topics.SETTINGS)
        self._diagnostics = ports.publisher(topics.DIAGNOSTICS)
        self._announced = ""
        ports.on_settings(self._announce_settings)
        ports.heartbeat_callbacks.append(self._beat)
        ports.every(HEARTBEAT_PERIOD, self._beat)
        self._announce_settings(settings)
        self._beat()

    def say_goodbye(self) -> None:
        """Tell the others that the coming silence is meant."""
        self._ports.report(Level.OK, GOODBYE)
        self._beat()

    def _announce_settings(self, settings: object) -> None:
        values = json.dumps(flatten(settings))
        if values == self._announced:  # The viewer takes a repeat for a restart.
            return
        self._announced = values
        self._settings.publish(
            NodeSettings(
                stamp=self._ports.now(),
                node=self._ports.name,
                values=values,
                versions=json.dumps(versions()),
            )
        )

    def _beat(self) -> None:
        reports = (self._ports.health,)
        self._diagnostics.publish(Diagnostics(stamp=self._ports.now(), reports=reports))
