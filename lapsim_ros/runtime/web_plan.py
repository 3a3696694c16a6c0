"""What `--web` changes in a plan."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameter_values import Rule, coerce
from lapsim_ros.core.types.choice import INPUTS
from lapsim_ros.recording.settings import RUNS_FOLDER
from lapsim_ros.referee.settings import RefereeSettings


@dataclass(frozen=True)
class WebPlan:
    """A run with a page. Without `inputs` the page looks on, and something else steers."""

    port: int | None  # None leaves it to the node's parameter
    inputs: tuple[str, ...]
    keeps_window: bool
    keeps_choice: bool

    @classmethod
    def of(cls, mode: str, flags: Mapping[str, Any], chosen: Mapping[str, Any]) -> "WebPlan | None":
        """Return the page that the options ask for, if any."""
        asked = chosen["web"].strip()
        port = None
        try:
            if asked.isdecimal():
                port = coerce("web", asked, int, Rule(high=65535))
            elif not coerce("web", asked, bool, Rule()):
                return None
        except LapsimError:
            raise LapsimError(f"'web' is '{asked}'; give a port up to 65535, or true") from None
        if "web" in chosen["without"]:
            return None
        inputs: tuple[str, ...] = ()
        if mode == "run" and not (chosen["points"] or chosen["policy"]):
            if chosen["input"] == "keyboard":
                inputs = ("keyboard",)
            elif chosen["input"] == "hands" and not flags.get("camera"):
                inputs = INPUTS
        # The window has the keys that enable a rig, and shows the exercise to whoever steers here.
        window = bool(chosen["rig"]) or (mode == "run" and not inputs)
        named = bool({"task", "level"} & flags.keys()) or chosen["task"] != RefereeSettings.task
        return cls(port, inputs, keeps_window=window, keeps_choice=named)

    def graph(self, nodes: list[str]) -> list[str]:
        """Return the nodes with the page, which brings its own camera and keys."""
        if "hands" in self.inputs:
            nodes = [*(node for node in nodes if node != "camera"), "teleop"]
        return [*nodes, "web"]

    def implied(self, chosen: Mapping[str, Any], steering: str) -> dict[str, dict[str, Any]]:
        """Return the parameters that follow from there being a page."""
        runs = chosen["out"] or str(RUNS_FOLDER)
        implied: dict[str, dict[str, Any]] = {
            "web": {
                "runs": runs,
                "input": steering,
                "page_inputs": self.inputs,
                "keeps_choice": self.keeps_choice,
            },
            "viewer": {"page_steers": bool(self.inputs)},
            "referee": {"wait_to_start": bool(self.inputs), "exit_when_done": False},
        }
        if "hands" in self.inputs:
            implied["referee"]["input"] = "hands"
            implied["teleop"] = {"device": "keyboard"}
            implied["calibration"] = {"remember": True}
            implied["hand_tracker"] = {"image_transport": "compressed", "pictures_may_stop": True}
        return implied
