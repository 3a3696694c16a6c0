"""Read `--config FILE`: a section for each node, and `run` for the options themselves."""

from pathlib import Path
from typing import Any, NamedTuple

from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.parameters import build, check_values, parameters
from lapsim_ros.core.yaml_file import (
    ROS_PARAMETERS,
    dotted,
    has_ros_section,
    prefix_errors,
    read_mapping,
)
from lapsim_ros.runtime import table
from lapsim_ros.runtime.options import MODES, options
from lapsim_ros.runtime.ros_sections import assign, find_sections

RUN_SECTION = "run"
_SIM_TIME = "use_sim_time"


class Config(NamedTuple):
    """Each section's values by dotted name, and what to tell the user of the rest of the file."""

    sections: dict[str, dict[str, Any]]
    warnings: list[str]


def read_config(path: Path, namespace: str | None = None, outer: str = "") -> Config:
    """Read a config file, a ROS parameter file, or a mixture of the two.

    Args:
        path: The file.
        namespace: The trainer's, if an option gives it. Otherwise it is the file's, or the default.
        outer: The namespace that a launch file puts around the trainer's.
    """
    tree = read_mapping(path)
    with prefix_errors(path):
        ros = {
            key: value
            for key, value in tree.items()
            if has_ros_section({key: value}) and key.rpartition("/")[2] != RUN_SECTION
        }
        plain = _plain_sections({key: value for key, value in tree.items() if key not in ros})
        if namespace is None:
            default = options("run")["namespace"].default("run")
            namespace = plain.get(RUN_SECTION, {}).get("namespace", default)
        sections, warnings = _ros_sections(ros, f"{outer}/{namespace.strip('/')}".strip("/"))
        for name, values in plain.items():
            sections[name] = sections.get(name, {}) | values
        for name, values in sections.items():
            _check_together(name, values)
    return Config(sections, [f"{path}: {warning}" for warning in warnings])


def _plain_sections(tree: dict[str, Any]) -> dict[str, dict[str, Any]]:
    sections: dict[str, dict[str, Any]] = {}
    for full_name, value in dotted(tree).items():
        path_name = full_name.rpartition("/")[2].lstrip(".").replace(f"{ROS_PARAMETERS}.", "")
        section, _, name = path_name.partition(".")
        _check_section(section, is_empty=not name and value is None, has_names=bool(name))
        if name in sections.setdefault(section, {}):
            raise LapsimError(f"'{path_name}' is given twice; keep one")
        if name:
            sections[section][name] = value
    return {section: _check(section, values) for section, values in sections.items()}


def _ros_sections(tree: dict[str, Any], namespace: str) -> Config:
    pairs, warnings = assign([*find_sections(tree)], namespace)
    sections: dict[str, dict[str, Any]] = {}
    clocks: dict[str, Any] = {}
    for node, section in pairs:
        for name, value in section.values_for(node).items():
            try:
                sections.setdefault(node, {}).update(_check(node, {name: value}))
            except LapsimError as error:
                if section.node:
                    raise
                warnings.append(f"ignoring a value under '{section.name}' {error}")
        if _SIM_TIME in section.values:
            clocks[node] = _check(RUN_SECTION, {_SIM_TIME: section.values[_SIM_TIME]})[_SIM_TIME]
    if any(clocks.values()):  # The graph has one clock.
        sections[RUN_SECTION] = {_SIM_TIME: True}
    return Config(sections, warnings)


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
    with prefix_errors(f"in '{section}'"):
        if section != RUN_SECTION:
            checked = check_values(table.settings_type(section), values)
            if checked.get("enable_at_start"):
                raise LapsimError(
                    "a file may not set servos moving; "
                    "remove 'enable_at_start', and give --enable-servos each time"
                )
            return checked
        known = {name: option for mode in MODES for name, option in options(mode).items()}
        del known["config"], known["enable_servos"]
        for name in values:
            if name not in known:
                raise LapsimError(f"'{name}' is no option for a file; {suggest(name, known)}")
        return {name: known[name].parameter.check(value) for name, value in values.items()}


def _check_together(section: str, values: dict[str, Any]) -> None:
    if section != RUN_SECTION:
        with prefix_errors(f"in '{section}'"):
            build(table.settings_type(section), values)
