"""What a page needs to know before an attempt: the exercises, the inputs and how they steer."""

from typing import Any

from lapsim_ros.core import topics
from lapsim_ros.core.names import LONGEST_NAME
from lapsim_ros.exercises.catalogue import task_name
from lapsim_ros.ui import bindings, menu
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.web.settings import WebSettings

_BY_KEYS = ("keyboard", "gamepad")


class Catalogue:
    """Works the menu out again only when a node's settings or the box have changed."""

    def __init__(self, situation: Situation, settings: WebSettings) -> None:
        self.offers: dict[str, menu.Offer] = {}
        self._situation = situation
        self._settings = settings
        self._made_from: object = None
        self._state: dict[str, Any] = {}

    def state(self) -> dict[str, Any]:
        """Return it by the names in `static/types.js`."""
        situation = self._situation
        if (known := (dict(situation.settings), situation.description)) != self._made_from:
            self._made_from = known
            self.offers = {it.name: it for it in menu.offers(situation, self._settings.task_file)}
            self._state = self._describe()
        return self._state

    def _describe(self) -> dict[str, Any]:
        situation = self._situation
        return {
            # The paths of this machine are none of a page's business.
            "offers": [
                offer._asdict() | {"task": None, "picture": offer.picture is not None}
                for offer in self.offers.values()
            ],
            "has_menu": "player" not in situation.settings,
            "page_inputs": self._settings.page_inputs,
            "chosen": {
                "name": situation.setting("referee.participant", ""),
                "exercise": task_name(situation.setting("referee.task", "")),
                "level": situation.setting("referee.level", ""),
            },
            "names_exercise": self._settings.keeps_choice,
            "longest_name": LONGEST_NAME,
            "hand_moves": menu.hand_moves(situation),
            "steering_keys": {name: bindings.steering_keys(name) for name in _BY_KEYS},
            "camera_mirrored": situation.setting("hand_tracker.mirrored", False),
            "camera_recorded": situation.setting("recorder.camera", False)
            or any(topics.CAMERA_JPEG in name for name in situation.setting("recorder.topics", ())),
        }
