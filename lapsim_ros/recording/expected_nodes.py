"""Know whether the recorder has heard every node that the first attempt waits for."""

from collections.abc import Collection

from lapsim_ros.core.types.health import NodeSettings
from lapsim_ros.recording.ledger import json_object


class ExpectedNodes:
    """The referee and the nodes in its `wait_for`, each heard once its settings have come.

    Any two nodes may find each other seconds after the rest. A short attempt would be over by then,
    and saved with no word of who steered.
    """

    def __init__(self, announcing: Collection[str]) -> None:
        """Only the nodes in `announcing` are expected, since a lab's own sends no settings."""
        self._announcing = announcing
        self._expected = {"referee"}
        self._heard = {"recorder"}

    @property
    def missing(self) -> list[str]:
        """Those that have yet to be heard."""
        return sorted(self._expected - self._heard)

    def hear(self, announced: NodeSettings) -> None:
        """Take note of a node's settings."""
        self._heard.add(announced.node)
        if announced.node != "referee":
            return
        awaited = json_object(announced.values).get("wait_for")
        if isinstance(awaited, list):
            self._expected.update(node for node in self._announcing if node in awaited)
