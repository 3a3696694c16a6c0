"""The launch arguments: the options of `lapsim`, under the same names, and `rviz`."""

import inspect
from collections.abc import Iterable

from launch import LaunchContext
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions

from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.parameter_values import Rule
from lapsim_ros.core.parameters import Parameter
from lapsim_ros.runtime.options import options

RVIZ = Parameter("rviz", bool, False, Rule("Show the markers in RViz as well"))
_READ_BY_LAUNCH = ("emulate_tty", "launch-prefix", "sigkill_timeout", "sigterm_timeout")


def launch_arguments(mode: str) -> dict[str, Parameter]:
    """Return the arguments of a mode's launch file by name, each with that mode's default."""
    arguments = [
        Parameter(name, option.parameter.kind, option.default(mode), option.parameter.rule)
        for name, option in options(mode).items()
    ]
    return {argument.name: argument for argument in (*arguments, RVIZ)}


def declaration(argument: Parameter) -> DeclareLaunchArgument:
    """Describe an argument for `ros2 launch --show-args`. The plan checks its value."""
    description = argument.rule.description
    if isinstance(argument.default, tuple):
        default = ",".join(argument.default)
        description += ", separated by commas"
    else:
        default = str(argument.default).lower() if argument.kind is bool else str(argument.default)
    if argument.rule.allowed:
        description += f" ({argument.rule.allowed})"
    return DeclareLaunchArgument(argument.name, default_value=default, description=description)


def refuse_unknown(typed: Iterable[str], known: Iterable[str]) -> None:
    """Raise on a misspelt `name:=value`, which launch itself would silently ignore."""
    names = list(known)
    for word in typed:
        name = word.partition(":=")[0]
        if name not in names and not name.startswith(_READ_BY_LAUNCH):
            raise LapsimError(f"there is no launch argument '{name}'; {suggest(name, names)}")


def passed_names(context: LaunchContext) -> set[str]:
    """Return the arguments that the include of our file names. Call this while that is visited.

    Launch merges them into the including file's own and keeps no record, so the action is taken
    from the call stack.
    """
    for frame in inspect.stack(context=0):
        for value in frame.frame.f_locals.values():
            if isinstance(value, IncludeLaunchDescription):
                return {
                    perform_substitutions(context, normalize_to_list_of_substitutions(name))
                    for name, _ in value.launch_arguments
                }
    return set()
