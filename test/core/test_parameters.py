from dataclasses import dataclass, field

import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import build, flatten, param, parameters
from lapsim_ros.runtime import table


@dataclass(frozen=True)
class Inner:
    point: tuple[float, ...] = param((0.0, 0.0), "A point", unit="m", low=-1, high=1, length=2)


@dataclass(frozen=True)
class Example:
    rate: float = param(60.0, "A rate", unit="Hz", low=1e-3, high=100)
    count: int = param(1, "A count")
    mode: str = param("snap", "A mode", choices=("snap", "friction"))
    name: str = param("", "A name")
    on: bool = param(False, "A switch")
    inner: Inner = field(default_factory=Inner)


@pytest.mark.parametrize(
    ("name", "written", "meant"),
    [
        ("rate", 50, 50.0),
        ("rate", " 50 ", 50.0),
        ("rate", "1e-3", 0.001),
        ("count", "3.0", 3),
        ("mode", "Friction", "friction"),
        ("name", "007", "007"),
        ("on", "Yes", True),
        ("inner.point", ["0.5", 1], (0.5, 1.0)),
        ("inner.point", "0.5, -1", (0.5, -1.0)),
    ],
)
def test_values_are_read_as_people_write_them(name, written, meant):
    value = flatten(build(Example, {name: written}))[name]
    assert (value, type(value)) == (meant, type(meant))


@pytest.mark.parametrize(
    ("name", "written", "fix"),
    [
        ("rat", 1, "did you mean 'rate'"),
        ("rate", 500, "use 0.001 to 100 Hz"),
        ("rate", "0,5", "write a point"),
        ("rate", "nan", "plain number, in Hz"),
        ("rate", "fast", "plain number"),
        ("rate", True, "plain number"),
        ("rate", None, "exactly one"),
        ("rate", [1, 2], "exactly one"),
        ("count", 1.5, "whole number"),
        ("mode", "frction", "did you mean 'friction'"),
        ("on", "maybe", "true or false"),
        ("inner.point", ["0", "5", "0", "1"], "give 2"),
        ("inner.point", "0,5", "write a point"),
    ],
)
def test_a_wrong_value_is_named_with_its_fix(name, written, fix):
    with pytest.raises(LapsimError, match=fix) as error:
        build(Example, {name: written})
    assert name in str(error.value)


@pytest.mark.parametrize("node", table.NODES)
def test_every_default_passes_its_own_rule(node):
    defaults = table.settings_type(node)()
    assert build(type(defaults), flatten(defaults)) == defaults
    assert all(parameter.rule.description for parameter in parameters(type(defaults)).values())
