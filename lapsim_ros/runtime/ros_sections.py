"""Find the parameters of our nodes in a ROS parameter file, by the rules of rcl and rclpy.

The keys above `ros__parameters` join into a node's full name, in which `*` stands for one part
and `**` for any number. Every section that matches applies, and a later one wins.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import OWNED_BY_ROS, near_misses, parameters
from lapsim_ros.core.topics import full_name
from lapsim_ros.core.yaml_file import ROS_PARAMETERS, dotted, has_ros_section
from lapsim_ros.runtime import table

_WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}
_IN_EVERY_DUMP = "start_type_description_service"
# These follow from which nodes run, so a dump has the values of the graph that it was taken from.
_WIRING = (
    *("wait_for", "wait_for_calibration", "wait_for_referee", "exit_when_done"),
    *("accept_commands", "device", "exercise", "fist", "input", "rig_tools"),
)


class Section(NamedTuple):
    """The parts of a section's full name, and its values by dotted name."""

    path: tuple[str, ...]
    values: dict[str, Any]

    @property
    def name(self) -> str:
        """Its full name."""
        return "/" + "/".join(self.path)

    @property
    def node(self) -> str | None:
        """The node that it names; None if a wildcard stands there."""
        return None if self.path[-1] in _WILDCARDS else self.path[-1]

    def matches(self, namespace: str, node: str) -> bool:
        """Tell whether ROS would give it to a node."""
        pattern = "".join(_WILDCARDS.get(part) or re.escape(f"/{part}") for part in self.path)
        return re.fullmatch(pattern, full_name(namespace, node), re.IGNORECASE) is not None

    def values_for(self, node: str) -> dict[str, Any]:
        """Return what applies to a node. Under a wildcard, that is only what the node declares."""
        declared = parameters(table.settings_type(node))
        return {
            name: value
            for name, value in self.values.items()
            if (name in declared if self.node is None else not name.startswith(OWNED_BY_ROS))
            and not (name in _WIRING and _IN_EVERY_DUMP in self.values)
        }


def find_sections(tree: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[Section]:
    """Yield the `ros__parameters` sections of a file, in order."""
    loose = {key: value for key, value in tree.items() if not has_ros_section({key: value})}
    for key, value in tree.items():
        if key == ROS_PARAMETERS and path and isinstance(value, dict | None):
            yield Section(path, dotted(loose) | dotted(value or {}))
        elif key == ROS_PARAMETERS:
            raise LapsimError(f"'{key}' goes under a node's name, with 'name: value' lines below")
        elif has_ros_section(value):
            yield from find_sections(value, (*path, *filter(None, key.split("/"))))
        elif value and ROS_PARAMETERS not in tree:
            raise LapsimError(f"'{key}' is outside '{ROS_PARAMETERS}'; indent it under that")


def assign(sections: list[Section], namespace: str) -> tuple[list[tuple[str, Section]], list[str]]:
    """Pair the trainer's nodes with their sections, in order. Also return warnings."""
    borrowed, warnings = _from_another_namespace(sections, namespace)
    pairs = [
        (node, section)
        for section in sections
        for node in table.NODES
        if section.matches(namespace, node) or (section.node == node and section in borrowed)
    ]
    for section in sections:
        if section.node is None and (nodes := [node for node, each in pairs if each is section]):
            known = {name for node in nodes for name in parameters(table.settings_type(node))}
            warnings += near_misses(section.values, [*known, *OWNED_BY_ROS], "parameter")
        elif section.node and (len(section.path) == 1 or section.matches(namespace, section.node)):
            warnings += near_misses([section.node], table.NODES, "section")
    return pairs, warnings


def _from_another_namespace(
    sections: list[Section], namespace: str
) -> tuple[list[Section], list[str]]:
    """Return the sections that apply though ROS would not match them, and warnings.

    A section with no namespace serves any. So does a file that was written for one other trainer.
    """
    unmatched = [
        section
        for section in sections
        if section.node in table.NODES and not section.matches(namespace, section.path[-1])
    ]
    ours = [section for section in unmatched if _is_ours(section)]
    bare = [section for section in ours if len(section.path) == 1]
    here = {each.node for each in sections if "/".join(each.path[:-1]) == namespace.lower()}
    trainers = {section.path[:-1] for section in ours if section not in bare}
    borrowed = ours if len(trainers) == 1 and not here else bare
    return borrowed, [
        f"ignoring the section '{section.name}', since this run's namespace is '{namespace}'; "
        "if it is meant, rename it or give --namespace"
        for section in unmatched
        if section not in borrowed and section.node not in here and (section in ours or not here)
    ]


def _is_ours(section: Section) -> bool:
    """Tell one of our nodes from a lab's own of the same name, such as `camera`."""
    node = section.path[-1]
    declared = parameters(table.settings_type(node))
    unknown = section.values_for(node).keys() - declared.keys()
    return len(near_misses(unknown, declared, "parameter")) == len(unknown)
