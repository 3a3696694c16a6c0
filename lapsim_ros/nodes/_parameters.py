"""A settings class as ROS parameters."""

from collections.abc import Callable
from typing import Any, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node

from lapsim_ros.errors import LapsimError
from lapsim_ros.settings.declare import Parameter, build, flatten, parameters

T = TypeVar("T")

_OWNED_BY_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides")


def declare_settings(node: Node, settings_type: type[T], on_change: Callable[[T], None]) -> T:
    """Check the overrides that `node` was started with, and declare every parameter."""
    overrides = {
        name: parameter.value
        for name, parameter in node.get_parameters_by_prefix("").items()
        if not name.startswith(_OWNED_BY_ROS)
    }
    settings = build(settings_type, overrides)
    values = flatten(settings)
    for name in overrides:
        node.undeclare_parameter(name)
    for name, parameter in parameters(settings_type).items():
        value = list(values[name]) if isinstance(values[name], tuple) else values[name]
        node.declare_parameter(name, value, _descriptor(parameter), ignore_override=True)

    def changed(changes: list[Any]) -> T:
        return build(settings_type, values | {c.name: c.value for c in changes if c.name in values})

    def check(changes: list[Any]) -> SetParametersResult:
        try:
            changed(changes)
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
