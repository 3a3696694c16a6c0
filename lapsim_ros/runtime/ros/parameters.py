"""A settings class as ROS parameters."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import Parameter, build, flatten, near_misses, parameters
from lapsim_ros.runtime.environment import CHECKED_PARAMETERS

T = TypeVar("T")


def declare_settings(
    node: Node,
    settings_type: type[T],
    on_change: Callable[[T], None],
    checks: Iterable[Callable[[T], None]] = (),
) -> T:
    """Check the overrides that `node` was started with, and declare every parameter."""
    settings = build(settings_type, _overrides(node, parameters(settings_type)))
    values = flatten(settings)
    for name, parameter in parameters(settings_type).items():
        value = list(values[name]) if isinstance(values[name], tuple) else values[name]
        node.declare_parameter(name, value, _descriptor(parameter), ignore_override=True)

    def changed(changes: list[Any]) -> T:
        return build(settings_type, values | {c.name: c.value for c in changes if c.name in values})

    def check(changes: list[Any]) -> SetParametersResult:
        try:
            wanted = changed(changes)
            for own_check in checks:
                own_check(wanted)
        except LapsimError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def apply(changes: list[Any]) -> None:
        updated = changed(changes)
        if flatten(updated) != values:
            values.update(flatten(updated))
            on_change(updated)

    node.add_on_set_parameters_callback(check)
    node.add_post_set_parameters_callback(apply)
    return settings


def _overrides(node: Node, declared: dict[str, Parameter]) -> dict[str, object]:
    """Return the overrides that are this node's. A `/**` section also brings those of others."""
    # rclpy's public way to list them is to declare them all, which fails on an empty list.
    given = node._parameter_overrides  # noqa: SLF001
    warnings = near_misses(given, declared, "parameter")
    values = {}
    for name in sorted(given.keys() & declared.keys()):
        value = given[name].value
        try:
            values[name] = declared[name].check(() if value is None else value)
        except LapsimError as error:
            if CHECKED_PARAMETERS not in os.environ:
                raise
            warnings.append(f"ignoring a global parameter of the launch: {error}")
    for warning in warnings:
        node.get_logger().warning(warning)
    return values


def _descriptor(parameter: Parameter) -> ParameterDescriptor:
    rule = parameter.rule
    descriptor = ParameterDescriptor(
        description=f"{rule.description} [{rule.unit}]" if rule.unit else rule.description,
        additional_constraints=rule.allowed,
        read_only=not rule.live,
        dynamic_typing=True,  # so that 50 is as good as 50.0
    )
    if rule.low is not None and rule.high is not None:
        if parameter.kind is float:
            span = FloatingPointRange(from_value=float(rule.low), to_value=float(rule.high))
            descriptor.floating_point_range = [span]
        elif parameter.kind is int:
            whole = IntegerRange(from_value=int(rule.low), to_value=int(rule.high), step=1)
            descriptor.integer_range = [whole]
    return descriptor
