"""Read `--config FILE`: a section for each node, and `run` for the options themselves."""

from pathlib import Path
from typing import Any

from lapsim_ros.errors import LapsimError, suggest
from lapsim_ros.graph import table
from lapsim_ros.graph.options import MODES, options
from lapsim_ros.settings.declare import build, check_values, parameters
from lapsim_ros.settings.yaml_file import blaming, dotted, read_mapping

RUN_SECTION = "run"
_ROS_WRAPPER = "ros__parameters."


def read_config(path: Path) -> dict[str, dict[str, Any]]:
    """Return each section's checked values by dotted name.

    A ROS parameter file, with `/lapsim/simulator:` and `ros__parameters:`, reads the same.
    """
    tree = read_mapping(path)
    sections: dict[str, dict[str, Any]] = {}
    with blaming(path):
        for full_name, value in dotted(tree).items():
            path_name = full_name.rpartition("/")[2].lstrip(".").replace(_ROS_WRAPPER, "")
            section, _, name = path_name.partition(".")
            _check_section(section, is_empty=not name and value is None, has_names=bool(name))
            if name in sections.setdefault(section, {}):
                raise LapsimError(f"'{path_name}' is given twice; keep one")
            if name:
                sections[section][name] = value
        return {section: _check(section, values) for section, values in sections.items()}


def _check_section(section: str, *, is_empty: bool, has_names: bool) -> None:
    valid = (RUN_SECTION, *table.NODES)
    if section in valid and (is_empty or has_names):
        return
    owners = [RUN_SECTION] if section in options("run") | options("demo") else []
    owners += [node for node in table.NODES if section in parameters(table.settings_type(node))]
    if owners:
        raise LapsimError(f"'{section}' is in no section; indent it under '{owners[0]}:'")
    if section in valid:
        raise LapsimError(f"'{section}' is a section; indent 'name: value' lines under it")
    raise LapsimError(f"unknown section '{section}'; {suggest(section, valid)}")


def _check(section: str, values: dict[str, Any]) -> dict[str, Any]:
    with blaming(f"in '{section}'"):
        if "enable_at_start" in values:
            raise LapsimError("a file may not set servos moving; give --enable-servos each time")
        if section != RUN_SECTION:
            build(table.settings_type(section), values)
            return check_values(table.settings_type(section), values)
        known = {name: option for mode in MODES for name, option in options(mode).items()}
        del known["config"], known["enable_servos"]
        for name in values:
            if name not in known:
                raise LapsimError(f"'{name}' is no option for a file; {suggest(name, known)}")
        return {name: known[name].parameter.check(value) for name, value in values.items()}
