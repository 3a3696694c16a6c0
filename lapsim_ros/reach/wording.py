"""Reaches and visits in words, for the window and the terminal alike."""

import math
import statistics
from collections.abc import Iterable, Sequence

from lapsim_ros.core.geometry.reach import Reach
from lapsim_ros.core.types.basics import Side
from lapsim_ros.reach.sequence import PickedPoint
from lapsim_ros.reach.uv_table import Spot
from lapsim_ros.reach.visit import Outcome

HEADINGS = (
    "tool",
    "yaw deg",
    "pitch deg",
    "insertion mm",
    "command (yaw pitch insertion roll jaw)",
    "residual mm",
    "to normal deg",
    "limited by",
)


def millimetres(point: Iterable[float]) -> str:
    """Word a position that is in metres."""
    return "(" + ", ".join(f"{value * 1000:z.2f}" for value in point) + ") mm"


def point_line(number: int, point: PickedPoint, spot: Spot | None) -> str:
    """Word a point, with its place on the map if it has one."""
    normal = ", ".join(f"{value:z.3f}" for value in point.normal)
    place = f"{millimetres(point.position)}, normal ({normal})"
    line = f"Point {number}, for the {point.tool} tool: {place}"
    if spot and point.pixel:
        return f"{line}, pixel {point.pixel[0]},{point.pixel[1]}, face {spot.face}"
    return line


def cells(side: Side, reach: Reach) -> tuple[str, ...]:
    """Return one tool's row under `HEADINGS`."""
    singular = [f"singular: {reach.singular}"] if reach.singular else []
    return (
        str(side),
        f"{math.degrees(reach.pose.yaw):z.2f}",
        f"{math.degrees(reach.pose.pitch):z.2f}",
        f"{reach.pose.insertion * 1000:.2f}",
        " ".join(f"{fraction:.4f}" for fraction in reach.command),
        f"{reach.residual * 1000:.3f}",
        "no normal" if reach.angle is None else f"{math.degrees(reach.angle):.1f}",
        ", ".join([*reach.limits, *singular]) or "nothing",
    )


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Lay rows out in columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def outcome_line(outcome: Outcome, total: int) -> str:
    """Word what became of a point."""
    commanded = millimetres(outcome.commanded)
    line = f"point {outcome.number}/{total}, {outcome.tool}: commanded {commanded}"
    limits = f"; limited by {', '.join(outcome.limits)}" if outcome.limits else ""
    if outcome.measured is None or outcome.joint_errors is None:
        return f"{line}, skipped{limits}"
    yaw, pitch, insertion, _, _ = outcome.joint_errors
    return (
        f"{line}, measured {millimetres(outcome.measured)}, error {outcome.error * 1000:.2f} mm "
        f"(yaw {math.degrees(yaw):+z.2f} deg, pitch {math.degrees(pitch):+z.2f} deg, "
        f"insertion {insertion * 1000:+z.2f} mm){limits}"
    )


def summary_line(outcomes: Sequence[Outcome]) -> str:
    """Word a whole visit."""
    errors = [outcome.error * 1000 for outcome in outcomes if not outcome.limits]
    line = f"reached {len(errors)} of {len(outcomes)} points"
    if not errors:
        return line
    return (
        f"{line}; error {statistics.mean(errors):.2f} mm on average, {max(errors):.2f} mm at most"
    )
