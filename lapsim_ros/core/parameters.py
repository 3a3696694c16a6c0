"""Declare a parameter once; get validation, ROS descriptors and the reference page from it.

A node's settings are a frozen dataclass whose fields are `param(...)` or nested dataclasses of
the same kind, which give dotted names. Field types are `bool`, `int`, `float`, `str`, or a
`tuple[..., ...]` of one of them. A `__post_init__` may check fields together.
"""

import dataclasses
import difflib
import functools
import typing
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.parameter_values import Rule, coerce

T = TypeVar("T")

# What ROS itself declares for every node.
OWNED_BY_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides")
_NEAR_MISS = 0.8  # difflib's ratio; two swapped letters of five just reach it


def param(  # noqa: PLR0913 - one argument for each fact about a parameter
    default: T,
    description: str,
    *,
    unit: str = "",
    low: float | None = None,
    high: float | None = None,
    choices: tuple[str, ...] = (),
    length: int | None = None,
    live: bool = False,
) -> T:
    """Declare a field. `live` ones may change while the node runs; `length` fixes a tuple's."""
    rule = Rule(description, unit, low, high, choices, length, live)
    return dataclasses.field(default=default, metadata={"rule": rule})


@dataclasses.dataclass(frozen=True)
class Parameter:
    """One declared parameter, under its dotted name."""

    name: str
    kind: Any
    default: Any
    rule: Rule

    def check(self, value: object) -> Any:
        """Return `value` as this parameter's type, or raise `LapsimError`."""
        return coerce(self.name, value, self.kind, self.rule)


def parameters(settings_type: type) -> dict[str, Parameter]:
    """Return every parameter of a settings class by its dotted name."""
    return _declared(settings_type)


@functools.cache
def _declared(settings_type: type) -> dict[str, Parameter]:
    found = {}
    kinds = typing.get_type_hints(settings_type)
    for field in dataclasses.fields(settings_type):
        if "rule" in field.metadata:
            rule = field.metadata["rule"]
            found[field.name] = Parameter(field.name, kinds[field.name], field.default, rule)
            continue
        for inner in parameters(kinds[field.name]).values():
            name = f"{field.name}.{inner.name}"
            found[name] = dataclasses.replace(inner, name=name)
    return found


def check_values(settings_type: type, values: Mapping[str, object]) -> dict[str, Any]:
    """Check values given by dotted name, and return them in their declared types."""
    declared = parameters(settings_type)
    for name in values:
        if name not in declared:
            raise LapsimError(f"unknown setting '{name}'; {suggest(name, declared)}")
    return {name: declared[name].check(value) for name, value in values.items()}


def near_misses(names: Iterable[str], known: Iterable[str], kind: str) -> list[str]:
    """Return a warning for each of `names` that is not known, but looks like a misspelt one.

    This is for names that may be meant for other nodes, and so cannot be refused.
    """
    valid = list(known)
    return [
        f"ignoring the {kind} '{name}'; did you mean '{nearest}'?"
        for name in names
        if name not in valid
        for nearest in difflib.get_close_matches(name, valid, n=1, cutoff=_NEAR_MISS)
    ]


def build(settings_type: type[T], values: Mapping[str, object]) -> T:
    """Make settings from values given by dotted name; the rest keep their defaults."""
    return _assemble(settings_type, check_values(settings_type, values))


def _assemble(settings_type: type[T], values: Mapping[str, Any]) -> T:
    kinds = typing.get_type_hints(settings_type)
    arguments: dict[str, Any] = {}
    groups: dict[str, dict[str, Any]] = {}
    for name, value in values.items():
        group, dot, rest = name.partition(".")
        if dot:
            groups.setdefault(group, {})[rest] = value
        else:
            arguments[name] = value
    arguments |= {group: _assemble(kinds[group], inner) for group, inner in groups.items()}
    return settings_type(**arguments)


def flatten(settings: object) -> dict[str, Any]:
    """Return every value of some settings by its dotted name; the inverse of `build`."""
    settings_type: type = type(settings)
    return {
        name: functools.reduce(getattr, name.split("."), settings)
        for name in parameters(settings_type)
    }
