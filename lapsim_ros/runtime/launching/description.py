"""Starts a plan's nodes under `ros2 launch`, and looks after them as `lapsim run` does."""

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ament_index_python.packages import PackageNotFoundError, get_package_prefix
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import GroupAction, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.event_handlers import OnShutdown
from launch.events.process import ProcessExited
from launch.logging import get_logger
from launch_ros.actions import Node

from lapsim_ros.core.errors import BAD_INPUT_EXIT_CODE, LapsimError
from lapsim_ros.core.parameters import near_misses
from lapsim_ros.core.paths import PACKAGE, share_dir
from lapsim_ros.runtime.claims import reserve
from lapsim_ros.runtime.launching.arguments import (
    RVIZ,
    declaration,
    launch_arguments,
    passed_names,
    refuse_unknown,
)
from lapsim_ros.runtime.restarts import SHUTDOWN_SECONDS, RestartBudget

if TYPE_CHECKING:
    from lapsim_ros.runtime.launching.planner import LaunchPlan

_ENABLE = "enable_servos"  # an including file's own may be meant for another robot
_WEB = "web"  # an including file's own may be meant for another server
_PUSHED_NAMESPACE = "ros_namespace"  # where PushRosNamespace keeps it
_RESPAWN_SECONDS = 0.5  # Also lets a shutdown overtake the respawn of a node that ended the run.
_END_WITH_LAUNCH = "setpriv --pdeathsig TERM"  # On SIGTERM, launch leaves its processes running.


def describe(mode: str, launch_file: str) -> LaunchDescription:
    """Return the description of a `run`, `demo` or `replay`, for the file at `launch_file`."""
    declarations = [declaration(argument) for argument in launch_arguments(mode).values()]
    # The nodes come first, while only the given arguments are set: a default must not override
    # the config file. The group keeps the defaults from a launch file that includes this one.
    start = OpaqueFunction(function=_start, args=[mode, Path(launch_file).name])
    return LaunchDescription([GroupAction([start, *declarations])])


def _start(context: LaunchContext, mode: str, file_name: str) -> list[Action]:
    known = launch_arguments(mode)
    configurations = context.launch_configurations
    given = {name: text for name, text in configurations.items() if name in known}
    if any(Path(word).name == file_name for word in sys.argv):  # not included by another file
        refuse_unknown(context.argv, known)
        inherited = set()
    else:
        inherited = given.keys() - passed_names(context)
    names = [name for name in configurations if name != _PUSHED_NAMESPACE]
    warnings = near_misses(names, known, "launch argument")
    typed = {word.partition(":=")[0] for word in context.argv}
    if _ENABLE in inherited - typed and given.pop(_ENABLE).lower() != "false":
        warnings.append(f"ignoring the including file's {_ENABLE}; pass it to enable our servos")
    if _WEB in inherited and given.pop(_WEB).lower() != "false":
        warnings.append(f"ignoring the including file's {_WEB}; pass it to serve our page")
    try:
        with_rviz = RVIZ.check(given.pop(RVIZ.name, RVIZ.default))
    except LapsimError as error:
        if RVIZ.name not in inherited:
            raise
        with_rviz = False
        warnings.append(f"ignoring the including file's argument: {error}")
    outer_namespace = configurations.get(_PUSHED_NAMESPACE) or ""
    plan = _ask_planner(mode, given, sorted(inherited & given.keys()), outer_namespace)
    for warning in (*warnings, *plan["warnings"]):
        get_logger(PACKAGE).warning(warning)
    nodes = [*_nodes(plan, context), *([_rviz(plan)] if with_rviz else [])]
    reserved = reserve(plan["namespace"], plan["nodes"])
    release = OnShutdown(on_shutdown=lambda _event, _context: reserved.close())
    return [RegisterEventHandler(release), *nodes]


def _ask_planner(mode: str, *arguments: object) -> "LaunchPlan":
    planner = Path(get_package_prefix(PACKAGE), "libexec", PACKAGE, "planner")
    command = [str(planner), mode, *map(json.dumps, arguments)]
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    if answer.returncode != 0:
        raise LapsimError(answer.stderr.strip())
    plan: LaunchPlan = json.loads(answer.stdout)
    return plan


def _nodes(plan: "LaunchPlan", context: LaunchContext) -> list[Node]:
    # Files of our own, since launch_ros would read a participant called 007 as a number.
    folder = Path(tempfile.mkdtemp(prefix="lapsim-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    has_own_prefix = context.launch_configurations.get("launch-prefix")
    prefix = _END_WITH_LAUNCH if shutil.which("setpriv") and not has_own_prefix else None
    restarts = RestartBudget()
    nodes = []
    for name, planned in plan["nodes"].items():
        parameters = folder / f"{name}.yaml"
        parameters.write_text(planned["parameters"], encoding="utf-8")
        node = Node(
            package=PACKAGE,
            executable=name,
            exec_name=name,  # Its lines would otherwise be labelled with the prefix.
            namespace=f"/{plan['namespace']}",
            parameters=[parameters],
            remappings=[*planned["remappings"].items()],
            additional_env={
                "PYTHONUNBUFFERED": "1",
                **plan["environment"],
                **planned["environment"],
            },
            output="screen",
            prefix=prefix,
            respawn=True,
            respawn_delay=_RESPAWN_SECONDS,
            sigterm_timeout=str(SHUTDOWN_SECONDS),
            on_exit=partial(_on_exit, name, restarts),
        )
        nodes.append(node)
    return nodes


def _on_exit(
    node: str, restarts: RestartBudget, event: ProcessExited, context: LaunchContext
) -> Action | None:
    """End the launch unless the node is to respawn. Only an exception gives it a failing status."""
    if context.is_shutdown:
        return None
    if event.returncode == 0:
        return Shutdown(reason=f"{node} ended the run")
    if event.returncode == BAD_INPUT_EXIT_CODE:
        raise LapsimError(f"{node} cannot run; its message above gives the fix")
    restarts.spend(node)
    return None


def _rviz(plan: "LaunchPlan") -> Node:
    try:
        get_package_prefix("rviz2")
    except PackageNotFoundError:
        package = f"ros-{os.environ.get('ROS_DISTRO', 'jazzy')}-rviz2"
        raise LapsimError(f"RViz is not installed; run `sudo apt install {package}`") from None
    namespace = plan["namespace"]
    fixed_frame = f"{namespace}/trainer".lstrip("/")
    return Node(
        package="rviz2",
        executable="rviz2",
        namespace=f"/{namespace}",
        arguments=["-d", str(share_dir() / "rviz" / "lapsim.rviz"), "-f", fixed_frame],
        additional_env=plan["environment"],
    )
