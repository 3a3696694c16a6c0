"""Read one value the way people write it, or say exactly what is wrong with it."""

import math
import re
import typing
from collections.abc import Iterable
from typing import Any, NamedTuple

from lapsim_ros.core.errors import LapsimError, suggest

_TRUTH = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_ROS_INTEGER_LIMIT = 2**63


class Rule(NamedTuple):
    """What a parameter means and which values it takes. Limits are inclusive."""

    description: str = ""
    unit: str = ""
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    length: int | None = None
    live: bool = False

    @property
    def allowed(self) -> str:
        """The valid values in words; empty if any will do."""
        if self.choices:
            return ", ".join(self.choices)
        if self.low is not None and self.high is not None:
            return f"{self.low:.10g} to {self.high:.10g}"
        if self.low is not None:
            return f"{self.low:.10g} or more"
        return "" if self.high is None else f"{self.high:.10g} or less"


def coerce(name: str, value: object, kind: Any, rule: Rule) -> Any:
    """Return `value` as `kind`: `bool`, `int`, `float`, `str`, or a tuple of one of them."""
    if typing.get_origin(kind) is tuple:
        return _sequence(name, value, typing.get_args(kind)[0], rule)
    if not isinstance(value, str | int | float):
        found = "no value" if value is None else "several values"
        raise LapsimError(f"'{name}' has {found}; give it exactly one")
    if kind is bool:
        return _flag(name, value)
    if kind is str:
        return _text(name, value, rule)
    return _number(name, value, kind, rule)


def _sequence(name: str, value: object, kind: type, rule: Rule) -> tuple[Any, ...]:
    if isinstance(value, str) and kind is not str:
        _refuse_decimal_comma(name, value.strip())
    if isinstance(value, str):
        items: list[object] = [*value.strip("[] ").replace(",", " ").split()]
    else:
        items = list(value) if isinstance(value, Iterable) else [value]
    if rule.length is not None and len(items) != rule.length:
        raise LapsimError(
            f"'{name}' has {len(items)} values; give {rule.length}, "
            "separated by commas and with a point before decimals"
        )
    return tuple(coerce(name, item, kind, rule) for item in items)


def _flag(name: str, value: object) -> bool:
    truth = _TRUTH.get(str(value).strip().lower())
    if truth is None:
        raise LapsimError(f"'{name}' is {value!r}; write true or false")
    return truth


def _text(name: str, value: object, rule: Rule) -> str:
    text = str(value)
    if not rule.choices:
        return text
    wanted = text.strip().lower()
    for choice in rule.choices:
        if choice.lower() == wanted:
            return choice
    raise LapsimError(f"'{name}' cannot be {text!r}; {suggest(wanted, rule.choices)}")


def _refuse_decimal_comma(name: str, text: str) -> None:
    # 1,000 is one or a thousand, depending on who wrote it.
    if _DECIMAL_COMMA.fullmatch(text):
        raise LapsimError(
            f"'{name}' is '{text}'; write a point before decimals, and no comma in a number"
        )


def _number(name: str, value: object, kind: type, rule: Rule) -> float:
    text = str(value).strip().replace("\N{MINUS SIGN}", "-")
    unit = f" {rule.unit}" if rule.unit else ""
    _refuse_decimal_comma(name, text)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) < _ROS_INTEGER_LIMIT:
        in_unit = f", in{unit}" if unit else ""
        raise LapsimError(f"'{name}' is {value!r}; write a plain number{in_unit}")
    if kind is int and not number.is_integer():
        raise LapsimError(f"'{name}' is {text}; write a whole number")
    too_low = rule.low is not None and number < rule.low
    if too_low or (rule.high is not None and number > rule.high):
        raise LapsimError(f"'{name}' is {text}, which is out of range; use {rule.allowed}{unit}")
    return int(number) if kind is int else number
