"""A flat drawing of what was done against what was asked, for an exercise's report."""

from typing import NamedTuple

Flat = tuple[float, float]  # m to the right and up


class Figure(NamedTuple):
    """Lines and dots of one meaning. `label` names them in the legend."""

    label: str
    lines: tuple[tuple[Flat, ...], ...] = ()
    dots: tuple[Flat, ...] = ()


class Diagram(NamedTuple):
    """What was `done`, over its `target`, on the outline of the `material`."""

    title: str
    material: Figure
    target: Figure
    done: Figure
