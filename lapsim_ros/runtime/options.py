"""The options of a run. Each is a flag of `lapsim` and a launch argument of the same name."""

from dataclasses import dataclass
from typing import Any

from lapsim_ros.core.parameter_values import Rule
from lapsim_ros.core.parameters import Parameter, parameters
from lapsim_ros.core.types.choice import STEERING_INPUTS
from lapsim_ros.runtime import table

MODES = ("run", "demo", "replay")
_RUN, _DEMO, _LIVE, _REPLAY = ("run",), ("demo",), ("run", "demo"), ("replay",)


@dataclass(frozen=True)
class Option:
    """An option either stands for node parameters, or shapes the graph and has its own rule."""

    name: str
    modes: tuple[str, ...]
    targets: tuple[str, ...] = ()  # as node.parameter
    own: Parameter | None = None

    @property
    def parameter(self) -> Parameter:
        """The type, default, description and valid values, under this option's name."""
        if self.own:
            return self.own
        node, _, name = self.targets[0].partition(".")
        target = parameters(table.settings_type(node))[name]
        return Parameter(self.name, target.kind, target.default, target.rule)

    def default(self, mode: str) -> Any:
        """Return the value that applies when nobody gives one."""
        # A demo plays the task that has an end to show.
        return "structured" if (mode, self.name) == ("demo", "task") else self.parameter.default


def _own(name: str, modes: tuple[str, ...], default: object, rule: Rule) -> Option:
    kind = tuple[str, ...] if isinstance(default, tuple) else type(default)
    return Option(name, modes, own=Parameter(name, kind, default, rule))


_OPTIONS = (
    Option("run", _REPLAY, ("player.run",)),
    Option("from", _REPLAY, ("player.source",)),
    Option("speed", _REPLAY, ("player.speed",)),
    Option("loop", _REPLAY, ("player.loop",)),
    Option("bag_namespace", _REPLAY, ("player.bag_namespace",)),
    Option("image_topic", _REPLAY, ("player.image_topic",)),
    _own(
        "input",
        _RUN,
        "hands",
        Rule("What steers", choices=STEERING_INPUTS),
    ),
    Option("leaders", _RUN, ("leader.file",)),
    Option("camera", _RUN, ("camera.source",)),
    Option("mirrored", ("run", "replay"), ("hand_tracker.mirrored",)),
    Option("detector", ("run", "replay"), ("hand_tracker.detector",)),
    Option("hands", MODES, ("calibration.hands", "referee.hands")),
    Option("profile", MODES, ("command_mapper.profile", "calibration.profile", "player.profile")),
    Option("fulcrum", MODES, ("command_mapper.fulcrum",)),
    Option("jaw", MODES, ("command_mapper.jaw",)),
    Option("calibration", _RUN, ("calibration.load",)),
    Option("save_calibration", _RUN, ("calibration.save",)),
    Option("task", MODES, ("referee.task",)),
    Option("level", MODES, ("referee.level", "simulator.level")),
    Option("dominant_hand", MODES, ("referee.dominant_hand",)),
    Option("grasp", MODES, ("simulator.grasp",)),
    Option("operator", _DEMO, ("virtual_operator.operator",)),
    Option("seed", _LIVE, ("simulator.seed", "virtual_operator.seed")),
    Option("vary_layout", _LIVE, ("simulator.vary_layout",)),
    Option("participant", MODES, ("referee.participant",)),
    Option("condition", MODES, ("referee.condition",)),
    Option("trials", _LIVE, ("referee.trials",)),
    Option("rig", MODES, ("servo_bridge.rig",)),
    Option("enable_servos", _LIVE, ("servo_bridge.enable_at_start",)),
    _own("points", _RUN, "", Rule("Visit the points in this file, saved by `lapsim reach`")),
    Option("policy", _RUN, ("policy.file",)),
    _own("crtk", _LIVE, False, Rule("Offer the CRTK topics for reading, whatever steers")),
    _own("intercept", _LIVE, False, Rule("Send the input's commands to */raw_command instead")),
    Option("out", MODES, ("recorder.out",)),
    Option("record_camera", _RUN, ("recorder.camera",)),
    Option("record", _LIVE, ("recorder.topics",)),
    Option("headless", MODES, ("viewer.headless",)),
    _own("web", MODES, "false", Rule("Serve the trainer as a page, on port 8642 or this one")),
    Option("web_host", MODES, ("web.host",)),
    Option("web_cert", MODES, ("web.certificate",)),
    Option("web_key", MODES, ("web.key",)),
    _own("config", MODES, "", Rule("A YAML file of parameters; other options override it")),
    _own("namespace", MODES, "lapsim", Rule("The namespace of every node, topic and frame")),
    _own("without", MODES, (), Rule("Nodes that are not part of the graph", choices=table.NODES)),
    _own(
        "only",
        _LIVE,
        (),
        Rule("The nodes to run on this host; others run the rest", choices=table.NODES),
    ),
    _own("network", _LIVE, False, Rule("Let other hosts see and command the graph")),
    _own(
        "use_sim_time",
        MODES,
        False,
        Rule("Take the time from /clock, as under `ros2 bag play --clock`"),
    ),
)


def options(mode: str) -> dict[str, Option]:
    """Return the options of `run`, `demo` or `replay` by name."""
    return {option.name: option for option in _OPTIONS if mode in option.modes}
