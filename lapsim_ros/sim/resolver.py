"""Turn commanded poses into setpoints that keep to the rate limits and every constraint.

A move is cut into substeps too short to pass through anything. A substep that meets a plane slides
along it, by giving way in insertion. One that is still blocked is tried joint by joint, and each
blocked joint is bisected up to the obstacle. A gap that is already negative, as with a rig that was
left outside the workspace, may stay as it is or improve.

Nothing can pass through a plane, so with `coarse_walls` a move that can meet only planes is made in
one piece. It keeps the same constraints, but may come to rest at another place on them.
"""

import itertools
import math
import operator
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from lapsim_ros.core.geometry.kinematics import shaft_direction
from lapsim_ros.core.geometry.view import CLEARANCE, dot
from lapsim_ros.core.types.basics import Joints, Side, clip
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.model import Tool, with_tools
from lapsim_ros.core.types.scene import Contact, Limit, Obstacle
from lapsim_ros.sim.clearance import Clearances, Pair
from lapsim_ros.sim.mechanics import Load

LONGEST_MOVE = 0.05  # s of travel in one step, however long the step
SUBSTEP = 0.00075  # m
MOST_SUBSTEPS = 64
BISECTIONS = 9
# For a rig that stands outside the constraints; rad/s and m/s.
HOMING_RATES = Joints(math.radians(4), math.radians(4), 0.015, math.radians(45), math.radians(90))
# How far a setpoint may lead its rig, which would otherwise cut unchecked corners; rad and m.
LEASH = Joints(0.03, 0.03, 0.006, 0.6, math.inf)

_OUTSIDE = 0.001  # m; less than this is a servo's own error
_TOLERANCE = 1e-10  # m
_TOUCHING = 1e-5  # m; bisection ends nearer than this
_INTERPOLATIONS = 4
_SLANTS = tuple(0.25**power for power in range(5))  # of a substep's swing
_JOINT_ORDER = ("jaw", "roll", "yaw", "pitch", "insertion")
_OBSTACLES = {Limit.BOARD: Obstacle.BOARD, Limit.OTHER_TOOL: Obstacle.TOOL}


class Request(NamedTuple):
    """Where one tool's setpoint is, where it should go, and what it holds."""

    start: Joints
    target: Joints
    load: Load | None = None
    measured: Joints | None = None  # of a rig


class Resolution(NamedTuple):
    """A setpoint, what kept it from its target, and what it rests against."""

    pose: Joints
    limits: tuple[Limit, ...] = ()
    contacts: tuple[Contact, ...] = ()


@dataclass
class _Move:
    side: Side
    pose: Joints
    goal: Joints
    insertion_range: tuple[float, float]  # what the joint's range and its rate limit leave
    deepest: float  # m below the pivot, for the ends of the jaws
    travel: float  # m; no point of the tool goes further on the way to the goal
    sweep: float  # m; nor further than this, if it has to give way in insertion
    leashed: bool
    pairs: list[Pair]  # those near enough to matter
    floors: list[float]  # m; the least gap allowed for each of them
    give: float = SUBSTEP  # m by which insertion may give way in one substep
    stuck: bool = False  # a further substep would get nowhere


def approach(start: Joints, target: Joints, most: Joints) -> Joints:
    """Move each joint towards its target, by no more than `most`."""
    spans = zip(start, target, most, strict=True)
    return Joints._make([clip(goal, value - step, value + step) for value, goal, step in spans])


def _with_real_jaws(box: Description, real: Description) -> Description:
    """A rig keeps its jaws whatever instrument it plays, and they must stay clear too."""
    length, radius = max(box.jaw_length, real.jaw_length), max(box.jaw_radius, real.jaw_radius)
    return replace(box, jaw_length=length, jaw_radius=radius)


class Resolver:
    """Resolves both tools together. No call depends on an earlier one."""

    def __init__(
        self,
        description: Description,
        rigs: Collection[Side] = (),
        *,
        tools: tuple[Tool, ...] = (),
        untangle: bool = True,
        coarse_walls: bool = False,
    ) -> None:
        self._coarse_walls = coarse_walls
        self.has_untangled = False  # in the last call
        self._untangles = untangle and not rigs  # only simulated contact keeps tools apart then
        self._boxes = {
            side: _with_real_jaws(box, description) if side in rigs else box
            for side, box in with_tools(description, tools).items()
        }
        self._clearances = Clearances(self._boxes, rigs)

    def resolve(
        self, requests: Mapping[Side, Request], max_rates: Joints, seconds: float
    ) -> dict[Side, Resolution]:
        """Return each tool's next setpoint, `seconds` later."""
        clearances, seconds = self._clearances, min(seconds, LONGEST_MOVE)
        self.has_untangled = False
        for side, request in requests.items():
            clearances.carry(side, request.load)
            clearances.place(side, request.start)
            if request.measured:
                clearances.place_shadow(side, request.measured)
        gaps = {side: clearances.gaps(clearances.pairs(side)) for side in Side}
        moves = [self._plan(side, requests[side], gaps[side], max_rates, seconds) for side in Side]
        for move, other in zip(moves, reversed(moves), strict=True):
            self._select_pairs(move, gaps[move.side], other)
        self._sweep(moves)
        return {move.side: self._outcome(move, requests[move.side].target) for move in moves}

    def _plan(
        self, side: Side, request: Request, gaps: list[float], rates: Joints, seconds: float
    ) -> _Move:
        start, description = request.start, self._boxes[side]
        if request.target == start and not request.measured:  # as most of the time for one tool
            return _Move(side, start, start, (0.0, 0.0), 0.0, 0.0, 0.0, False, [], [])
        most = Joints(*(rate * seconds for rate in rates))
        deepest = self._deepest(side, request)
        if request.measured and self._is_outside(side, gaps):
            most, deepest = _homing_step(start, request.target, rates, seconds), math.inf
        goal = free_goal = approach(start, request.target, most)
        if request.measured:
            goal = _leashed(start, goal, request.measured)
        insertion_range = (
            max(description.low.insertion, start.insertion - most.insertion),
            min(description.high.insertion, start.insertion + most.insertion),
        )
        yaw, pitch, insertion, roll, jaw = (abs(a - b) for a, b in zip(start, goal, strict=True))
        reach = description.high.insertion + description.jaw_length
        travel = insertion + reach * (yaw + pitch) + description.jaw_length * (roll + jaw / 2)
        sweep = travel + most.insertion if travel else 0.0
        leashed = goal != free_goal
        return _Move(side, start, goal, insertion_range, deepest, travel, sweep, leashed, [], [])

    def _deepest(self, side: Side, request: Request) -> float:
        """Return how far below the pivot the jaws may give way.

        The walls meet the shaft at a shallow angle, so a slide on them would dive among objects.
        """
        box = self._boxes[side]
        overhead = box.board_top.z + box.peg_height + box.ring_radius + box.ring_tube_radius
        now, wanted = (
            (pose.insertion + box.jaw_length) * -shaft_direction(pose).z
            for pose in (request.start, request.target)
        )
        return max(box.pivot(side).z - overhead, now + _TOLERANCE, wanted + _TOUCHING)

    def _is_outside(self, side: Side, gaps: list[float]) -> bool:
        pairs = zip(self._clearances.pairs(side), gaps, strict=True)
        return any(gap < -_OUTSIDE and not pair.of_load for pair, gap in pairs)

    def _select_pairs(self, move: _Move, gaps: list[float], other: _Move) -> None:
        """Pick the pairs that could close in this step; none, if the way to the goal is free."""
        sweep, others = move.sweep, other.sweep
        if min(gaps) > move.travel + others + _TOUCHING:
            return
        near = [
            (pair, gap, own_share)
            for pair, gap in zip(self._clearances.pairs(move.side), gaps, strict=True)
            if (own_share := gap - _TOUCHING - (0.0 if pair.normal else others)) < sweep
        ]
        if any(own_share < move.travel for _, _, own_share in near):
            move.pairs = [pair for pair, _, _ in near]
            move.floors = [min(gap, -_TOLERANCE) for _, gap, _ in near]

    def _sweep(self, moves: list[_Move]) -> None:
        for move in moves:
            if move.travel and not move.pairs:
                move.pose = move.goal
                self._clearances.place(move.side, move.pose)
        if not (moves := [move for move in moves if move.pose != move.goal]):
            return
        if self._coarse_walls and all(pair.normal for move in moves for pair in move.pairs):
            for move in moves:
                self._slide_at_once(move)
        else:
            self._slide_in_substeps(moves)

    def _slide_in_substeps(self, moves: list[_Move]) -> None:
        count = max(1, *(math.ceil(move.travel / SUBSTEP) for move in moves))
        # A hair more than an equal share, so that rounding cannot leave a tool short of its goal.
        share = (1 + 1e-9) / count
        strides = [
            Joints(*(abs(a - b) * share for a, b in zip(move.pose, move.goal, strict=True)))
            for move in moves
        ]
        for _ in range(min(count, MOST_SUBSTEPS)):
            for move, stride in zip(moves, strides, strict=True):
                if move.stuck:
                    continue
                before = move.pose
                self._substep(move, approach(before, move.goal, stride))
                move.stuck = math.dist(move.pose, before) < _TOLERANCE
                if not move.stuck:  # it may have made way for the other tool
                    for other in moves:
                        other.stuck = other.stuck and all(pair.normal for pair in other.pairs)

    def _slide_at_once(self, move: _Move) -> None:
        move.give = math.inf
        if pose := self._admit(move, move.goal):
            move.pose = pose
            return
        slacks = self._slacks(move, move.pose)
        for joint in _JOINT_ORDER:
            if (wanted := getattr(move.goal, joint)) != getattr(move.pose, joint):
                slacks = self._move_up_to_planes(
                    move, move.pose._replace(**{joint: wanted}), slacks
                )
        self._clearances.place(move.side, move.pose)

    def _move_up_to_planes(self, move: _Move, end: Joints, slacks: list[float]) -> list[float]:
        """Go towards `end`, and return the slacks there. They change almost linearly on the way."""
        for _ in range(_INTERPOLATIONS):
            ahead = self._slacks(move, end)
            crossed = [(now, then) for now, then in zip(slacks, ahead, strict=True) if then < 0]
            if not crossed:
                move.pose = end
                return ahead
            share = min((now - _TOUCHING / 2) / (now - then) for now, then in crossed)
            if share <= 0:
                break
            end = Joints._make([a + share * (b - a) for a, b in zip(move.pose, end, strict=True)])
        return slacks

    def _substep(self, move: _Move, wanted: Joints) -> None:
        if pose := self._admit(move, wanted):
            move.pose = pose
            return
        before = move.pose
        for joint in [j for j in _JOINT_ORDER if getattr(wanted, j) != getattr(move.pose, j)]:
            move.pose = self._furthest(move, joint, getattr(wanted, joint))
        beside_tool = not all(pair.normal for pair in move.pairs)
        wedged = beside_tool and math.dist(move.pose, before) < _TOLERANCE
        if wedged and wanted.insertion < before.insertion:
            move.pose = self._draw_back_aslant(move, wanted)
            if self._untangles and math.dist(move.pose, before) < _TOLERANCE:
                move.pose = self._untangle(move, wanted)
        self._clearances.place(move.side, move.pose)

    def _draw_back_aslant(self, move: _Move, wanted: Joints) -> Joints:
        """Look for a way out of a wedge, as between a plane and the other tool."""
        back = move.pose._replace(insertion=wanted.insertion)
        for joint, share in itertools.product(("yaw", "pitch"), _SLANTS):
            start, end = getattr(back, joint), getattr(wanted, joint)
            slanted = back._replace(**{joint: start + share * (end - start)})
            if slanted != back and (pose := self._admit(move, slanted)):
                return pose
        return move.pose

    def _untangle(self, move: _Move, wanted: Joints) -> Joints:
        """Draw back without regard to the parts of the other tool that this one already overlaps.

        Setpoints overlap when jaws lose an object that had propped them open. Each overlap may only
        improve, so two on opposite sides of a jaw would hold it for ever.
        """
        limits = zip(move.pairs, move.floors, strict=True)
        kept = [(pair, floor) for pair, floor in limits if pair.normal or floor > -CLEARANCE]
        if len(kept) == len(move.pairs):
            return move.pose
        move.pairs, move.floors = [pair for pair, _ in kept], [floor for _, floor in kept]
        self.has_untangled = True
        back = move.pose._replace(insertion=wanted.insertion)
        return self._admit(move, back) or self._draw_back_aslant(move, wanted)

    def _furthest(self, move: _Move, joint: str, wanted: float) -> Joints:
        """Return the pose with one joint as near to `wanted` as the constraints admit."""

        def attempt(share: float) -> Joints | None:
            value = wanted - (1 - share) * (wanted - getattr(move.pose, joint))
            return self._admit(move, move.pose._replace(**{joint: value}))

        if whole := attempt(1.0):
            return whole
        if not attempt(0.5**BISECTIONS):  # the usual case while a tool leans on something
            return move.pose
        best, free, blocked = move.pose, 0.0, 1.0
        for _ in range(BISECTIONS):
            middle = (free + blocked) / 2
            if pose := attempt(middle):
                best, free = pose, middle
            else:
                blocked = middle
        return best

    def _admit(self, move: _Move, pose: Joints) -> Joints | None:
        """Return `pose`, its insertion changed if the planes need it, or None if it is barred."""
        slacks, shaft = self._slacks(move, pose), shaft_direction(pose)
        low, high = move.insertion_range
        if shaft.z < 0:
            high = min(high, move.deepest / -shaft.z - self._boxes[move.side].jaw_length)
        if min(slacks, default=0.0) >= 0 and low <= pose.insertion <= high:
            return pose
        low, high = (
            max(low, move.pose.insertion - move.give),
            min(high, move.pose.insertion + move.give),
        )
        for pair, slack in zip(move.pairs, slacks, strict=True):
            if not pair.normal or slack > 2 * move.give:
                continue
            slope = dot(pair.normal, shaft)
            if slope > _TOLERANCE:
                low = max(low, pose.insertion - (slack - _TOLERANCE / 100) / slope)
            elif slope < -_TOLERANCE:
                high = min(high, pose.insertion - (slack - _TOLERANCE / 100) / slope)
        insertion = min(max(pose.insertion, low), high)
        if low > high or insertion == pose.insertion:
            return None
        pose = pose._replace(insertion=insertion)
        return pose if min(self._slacks(move, pose), default=0.0) >= 0 else None

    def _slacks(self, move: _Move, pose: Joints) -> list[float]:
        self._clearances.place(move.side, pose)
        return list(map(operator.sub, self._clearances.gaps(move.pairs), move.floors))

    def _outcome(self, move: _Move, target: Joints) -> Resolution:
        if move.pose == target and not move.pairs:
            return Resolution(move.pose)
        gaps = self._clearances.gaps(move.pairs)
        touching = [pair for pair, gap in zip(move.pairs, gaps, strict=True) if gap < _TOUCHING]
        blocked = move.pose != move.goal
        limits = dict.fromkeys(pair.limit for pair in touching if blocked)
        obstacles = {_OBSTACLES.get(pair.limit): pair for pair in touching if not pair.of_load}
        contacts = tuple(
            Contact(tool=move.side, other=obstacle, position=self._clearances.nearest_point(pair))
            for obstacle, pair in obstacles.items()
            if obstacle
        )
        if not limits and move.pose != target:
            limits = {Limit.RIG if move.leashed else Limit.RATE: None}
        return Resolution(move.pose, tuple(limits), contacts)


def _leashed(start: Joints, goal: Joints, measured: Joints) -> Joints:
    """Stop each joint at the end of its leash, but never pull one back."""
    spans = zip(start, goal, measured, LEASH, strict=True)
    return Joints(
        *(
            min(max(wanted, min(old, actual - slack)), max(old, actual + slack))
            for old, wanted, actual, slack in spans
        )
    )


def _homing_step(start: Joints, target: Joints, rates: Joints, seconds: float) -> Joints:
    """Return a slow step straight at the target: if that is inside, it worsens no gap."""
    distances = [abs(a - b) for a, b in zip(start, target, strict=True)]
    slowest = map(min, rates, HOMING_RATES)
    needed = max(distance / rate for distance, rate in zip(distances, slowest, strict=True))
    return Joints(*(distance * seconds / max(needed, seconds) for distance in distances))
