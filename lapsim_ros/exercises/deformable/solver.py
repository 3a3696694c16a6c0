"""Position-based dynamics (XPBD) in small substeps, with one pass over the constraints in each.

Importing this compiles it, or loads it from numba's cache. It uses plain IEEE arithmetic in a
fixed order, so a run repeats bit for bit. It is one file, since the cache notices no change in
another.
"""

import math
from typing import Any

import numba
import numpy as np
from numba import float64, int64

from lapsim_ros.core.geometry.shapes import Points
from lapsim_ros.exercises.deformable.particles import BEND, EYELET, LINK, PARTICLE, Indices, Records

Vector = tuple[float, float, float]

# No particle moves by more than a small part of a thread's radius in a substep, so no thread can
# jump through another.
TOP_SPEED = 0.4  # m/s
_MOST_CONTACT_FORCE = 1.0  # N from a tool, which would otherwise squeeze thread through thread
_DEEP, _MOST_PASSES = 0.85, 4  # of the distance at which strands touch; to get them back to that
_MOST_FRICTION = 0.1  # N at one contact; with more, a tight knot winds its own tension up
_MOST_PAIRS = 8192
_RUN = 12  # consecutive links, which are ruled out together in the search for pairs
_NEIGHBOURS = 2  # links along a strand that touch at rest
_FLOOR_FRICTION = 0.4
_SLIDING = 0.6  # m/s through an eyelet, for each newton
_FASTEST_SLIDING = 0.25  # m/s
_TENSION_SMOOTHING = 0.1  # the share of a substep in the measured tension
_TINY = 1e-30
_NOWHERE = (0.0, 0.0, 0.0)
# Two links that press on each other, at the shares `s` and `t` of their lengths.
_CONTACT = np.dtype(
    [("first", "i8"), ("second", "i8"), ("s", "f8"), ("t", "f8"), ("weight", "f8"), ("grip", "f8")]
)

_inlined = numba.njit(forceinline=True, error_model="numpy")
_compiled = numba.njit(error_model="numpy")


@_inlined
def _row(x: Points, i: int) -> Vector:
    return x[i, 0], x[i, 1], x[i, 2]


@_inlined
def _vector(field: Points) -> Vector:
    return field[0], field[1], field[2]


@_inlined
def _plus(a: Vector, b: Vector, scale: float) -> Vector:
    return a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]


@_inlined
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@_inlined
def _shift(x: Points, i: int, direction: Vector, scale: float) -> None:
    x[i, 0] += scale * direction[0]
    x[i, 1] += scale * direction[1]
    x[i, 2] += scale * direction[2]


@_inlined
def _point_on(x: Points, link: Any, share: float) -> Vector:
    start = _row(x, link.a)
    return _plus(start, _plus(_row(x, link.b), start, -1.0), share)


@_inlined
def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@_inlined
def _nearest_shares(x: Points, first: Any, second: Any) -> tuple[float, float]:
    """Return how far along each of two links they come nearest to each other."""
    p, q = _row(x, first.a), _row(x, second.a)
    u, v = _plus(_row(x, first.b), p, -1.0), _plus(_row(x, second.b), q, -1.0)
    apart = _plus(p, q, -1.0)
    uu, vv, uv = _dot(u, u) + _TINY, _dot(v, v) + _TINY, _dot(u, v)
    ua, va = _dot(u, apart), _dot(v, apart)
    s = _clip((uv * va - vv * ua) / (abs(uu * vv - uv * uv) + _TINY), 0.0, 1.0)
    t = _clip((uv * s + va) / vv, 0.0, 1.0)
    return _clip((uv * t - ua) / uu, 0.0, 1.0), t


@_compiled
def _bounds(x: Points, links: Records, solid: Indices, margin: float) -> tuple[Points, Points]:
    """Return a box round each solid link, and one round each run of them: least, then most."""
    boxes = np.empty((len(solid), 6))
    for m, i in enumerate(solid):
        link = links[i]
        for axis in range(3):
            a, b, pad = x[link.a, axis], x[link.b, axis], link.radius + margin / 2
            boxes[m, axis], boxes[m, axis + 3] = min(a, b) - pad, max(a, b) + pad
    runs = boxes[::_RUN].copy()
    for m in range(len(solid)):
        for axis in range(3):
            runs[m // _RUN, axis] = min(runs[m // _RUN, axis], boxes[m, axis])
            runs[m // _RUN, axis + 3] = max(runs[m // _RUN, axis + 3], boxes[m, axis + 3])
    return boxes, runs


@_inlined
def _are_apart(boxes: Points, m: int, others: Points, n: int) -> bool:
    apart = False
    for axis in range(3):
        apart |= (boxes[m, axis] > others[n, axis + 3]) | (others[n, axis] > boxes[m, axis + 3])
    return apart


@_inlined
def _may_touch(x: Points, links: Records, i: int, j: int, margin: float) -> bool:
    first, second = links[i], links[j]
    meet = first.kind & second.meets and second.kind & first.meets
    if not meet or (first.kind == second.kind and j - i <= _NEIGHBOURS):
        return False
    s, t = _nearest_shares(x, first, second)
    gap = _plus(_point_on(x, first, s), _point_on(x, second, t), -1.0)
    return bool(_dot(gap, gap) < (first.radius + second.radius + margin) ** 2)


@_compiled
def _find_pairs(x: Points, links: Records, solid: Indices, margin: float, pairs: Indices) -> int:
    """List the solid links that are within a margin of touching, and return how many pairs."""
    (boxes, runs), count = _bounds(x, links, solid, margin), 0
    for m in range(len(solid)):
        for run in range(m // _RUN, len(runs)):
            if _are_apart(boxes, m, runs, run):
                continue
            for n in range(max(run * _RUN, m + 1), min((run + 1) * _RUN, len(solid))):
                if _are_apart(boxes, m, boxes, n) or count == len(pairs):
                    continue
                if _may_touch(x, links, solid[m], solid[n], margin):
                    pairs[count, 0], pairs[count, 1] = solid[m], solid[n]
                    count += 1
    return count


@_compiled
def _solve_links(x: Points, w: Points, links: Records, dt: float) -> None:
    for parity in range(2):  # Every other link first, so that none waits for its neighbour.
        for index in range(parity, len(links), 2):
            link = links[index]
            if link.strength == 0.0:
                continue
            start = _plus(_row(x, link.a), _vector(link.offset), 1.0)
            span = _plus(_row(x, link.b), start, -1.0)
            length = math.sqrt(_dot(span, span)) + _TINY
            softness = (w[link.a] + w[link.b]) * dt * dt + link.compliance + _TINY
            most = 0.0 if link.is_stop else link.strength
            force = _clip((length - link.length) / softness, -link.strength, most)
            link.tension += _TENSION_SMOOTHING * (force - link.tension)
            pull = force * dt * dt / length
            _shift(x, link.a, span, pull * w[link.a])
            _shift(x, link.b, span, -pull * w[link.b])


@_inlined
def _kink(x: Points, a: int, middle: int, b: int) -> Vector:
    return _plus(_plus(_row(x, a), _row(x, b), 1.0), _row(x, middle), -2.0)


@_compiled
def _solve_bends(x: Points, before: Points, w: Points, bends: Records) -> None:
    for third in range(3):
        for index in range(third, len(bends), 3):
            bend = bends[index]
            i = bend.middle
            a, b = i - bend.stride, i + bend.stride
            kink = _kink(x, a, i, b)
            size = math.sqrt(_dot(kink, kink)) + _TINY
            bend.kept = _clip(bend.kept, size - bend.elastic, size)
            weight = w[a] + 4 * w[i] + w[b] + _TINY
            push = _plus(_NOWHERE, kink, bend.stiffness * (size - bend.kept) / size)
            push = _plus(push, _plus(kink, _kink(before, a, i, b), -1.0), bend.damping)
            share = 1 / weight
            _shift(x, a, push, -share * w[a])
            _shift(x, i, push, 2 * share * w[i])
            _shift(x, b, push, -share * w[b])


@_compiled
def _solve_eyelets(x: Points, w: Points, links: Records, eyelets: Records, dt: float) -> None:
    """Slide by the tensions on both sides, since a chain's corners would catch on a real hole."""
    for eyelet in eyelets:
        if eyelet.particle < 0:
            continue
        index = int(eyelet.at)
        surplus = links[index - 1].tension - links[index + 1].tension
        surplus -= _clip(surplus, -eyelet.friction, eyelet.friction)
        speed = _clip(_SLIDING * surplus, -_FASTEST_SLIDING, _FASTEST_SLIDING)
        eyelet.at = _clip(eyelet.at + speed * dt / links[index].length, eyelet.low, eyelet.high)
        link, s = links[int(eyelet.at)], eyelet.at % 1.0
        gap = _plus(_row(x, eyelet.particle), _point_on(x, link, s), -1.0)
        wa, wb, own = (1 - s) * w[link.a], s * w[link.b], w[eyelet.particle]
        most = eyelet.strength * dt * dt / (math.sqrt(_dot(gap, gap)) + _TINY)
        pull = min(1 / ((1 - s) * wa + s * wb + own + _TINY), most)
        _shift(x, link.a, gap, pull * wa)
        _shift(x, link.b, gap, pull * wb)
        _shift(x, eyelet.particle, gap, -pull * own)


@_inlined
def _gap(x: Points, first: Any, second: Any, contact: Any) -> Vector:
    return _plus(_point_on(x, first, contact.s), _point_on(x, second, contact.t), -1.0)


@_inlined
def _shove(x: Points, w: Points, first: Any, second: Any, contact: Any, impulse: Vector) -> None:
    _shift(x, first.a, impulse, (1 - contact.s) * w[first.a])
    _shift(x, first.b, impulse, contact.s * w[first.b])
    _shift(x, second.a, impulse, (contact.t - 1) * w[second.a])
    _shift(x, second.b, impulse, -contact.t * w[second.b])


@_compiled
def _push_apart(
    x: Points, w: Points, links: Records, pairs: Indices, contacts: Records, dt: float
) -> int:
    """Part the pairs that overlap, list them in `contacts`, and return how many there are."""
    count = 0
    for pair in range(len(pairs)):
        first, second, contact = links[pairs[pair, 0]], links[pairs[pair, 1]], contacts[count]
        contact.s, contact.t = s, t = _nearest_shares(x, first, second)
        gap, touching = _gap(x, first, second, contact), first.radius + second.radius
        if _dot(gap, gap) >= touching * touching:
            continue
        distance = math.sqrt(_dot(gap, gap)) + _TINY
        weight = (1 - s) ** 2 * w[first.a] + s * s * w[first.b] + _TINY
        weight += (1 - t) ** 2 * w[second.a] + t * t * w[second.b]
        push = (touching - distance) / weight
        if w[first.a] == 0.0 or w[second.a] == 0.0:
            push = min(push, _MOST_CONTACT_FORCE * dt * dt)
        _shove(x, w, first, second, contact, _plus(_NOWHERE, gap, push / distance))
        contact.first, contact.second, contact.weight = pairs[pair, 0], pairs[pair, 1], weight
        friction = min(first.friction, second.friction)
        contact.grip = min(friction * push, _MOST_FRICTION * dt * dt)
        count += 1
    return count


@_compiled
def _undo_overlaps(x: Points, w: Points, links: Records, contacts: Records) -> None:
    """Part again the strands that later pushes have driven deep into each other, as in a knot."""
    for _ in range(_MOST_PASSES):
        is_clear = True
        for contact in contacts:
            first, second = links[contact.first], links[contact.second]
            gap, least = _gap(x, first, second, contact), _DEEP * (first.radius + second.radius)
            if _dot(gap, gap) < least * least and w[first.a] > 0.0 and w[second.a] > 0.0:
                scale = (least / (math.sqrt(_dot(gap, gap)) + _TINY) - 1) / contact.weight
                _shove(x, w, first, second, contact, _plus(_NOWHERE, gap, scale))
                is_clear = False
        if is_clear:
            return


@_compiled
def _rub(x: Points, before: Points, w: Points, links: Records, contacts: Records) -> None:
    """Apply friction. Between the pushes it would take them for slips, and drive a taut strand."""
    for contact in contacts:
        first, second = links[contact.first], links[contact.second]
        gap = _gap(x, first, second, contact)
        slip = _plus(gap, _gap(before, first, second, contact), -1.0)
        slip = _plus(slip, gap, -_dot(slip, gap) / (_dot(gap, gap) + _TINY))
        drag = min(1 / contact.weight, contact.grip / (math.sqrt(_dot(slip, slip)) + _TINY))
        _shove(x, w, first, second, contact, _plus(_NOWHERE, slip, -drag))


@_compiled
def _end_substep(x: Points, before: Points, v: Points, particles: Records, dt: float) -> None:
    """Stop the free particles at their floors, limit their speed, and note it."""
    for i in range(len(x)):
        if particles[i].inverse_mass == 0.0:
            continue
        dx, dy, dz = _plus(_row(x, i), _row(before, i), -1.0)
        depth = particles[i].floor - x[i, 2]
        if depth > 0:
            kept = max(0.0, 1 - _FLOOR_FRICTION * depth / (math.sqrt(dx * dx + dy * dy) + _TINY))
            dx, dy, dz = kept * dx, kept * dy, dz + depth
        squared = dx * dx + dy * dy + dz * dz
        if squared > (TOP_SPEED * dt) ** 2:
            kept = TOP_SPEED * dt / math.sqrt(squared)
            dx, dy, dz = kept * dx, kept * dy, kept * dz
        for axis, moved in enumerate((dx, dy, dz)):
            x[i, axis], v[i, axis] = before[i, axis] + moved, moved * (1 / dt)


_POINTS = float64[:, ::1]
_RECORDS = [numba.from_dtype(kind)[::1] for kind in (PARTICLE, LINK, BEND, EYELET)]
_SIGNATURE = numba.void(*[_POINTS] * 3, *_RECORDS, int64, float64, float64, int64)


@numba.njit(_SIGNATURE, cache=True, error_model="numpy")
def advance(  # noqa: PLR0913, PLR0917 - numba takes no object
    x: Points,
    v: Points,
    goals: Points,
    particles: Records,
    links: Records,
    bends: Records,
    eyelets: Records,
    steps: int,
    timestep: float,
    damping: float,
    substeps: int,
) -> None:
    """Move positions `x` and velocities `v` on by some physics steps. See `Particles`."""
    dt, w, before = timestep / substeps, particles["inverse_mass"].copy(), x.copy()
    solid, pairs = np.flatnonzero(links["kind"]), np.empty((_MOST_PAIRS, 2), np.int64)
    contacts = np.empty(_MOST_PAIRS, _CONTACT)
    for driven in np.flatnonzero(w == 0.0):
        v[driven] = (goals[driven] - x[driven]) / (steps * timestep)
    for _ in range(steps):
        count = _find_pairs(x, links, solid, 2 * TOP_SPEED * timestep, pairs)
        for _ in range(substeps):
            for i in range(len(x)):
                if w[i] > 0.0:
                    _shift(v, i, _plus(_vector(particles[i].gravity), _row(v, i), -damping), dt)
                before[i, 0], before[i, 1], before[i, 2] = _row(x, i)
                _shift(x, i, _row(v, i), dt)
            _solve_bends(x, before, w, bends)
            _solve_links(x, w, links, dt)
            _solve_eyelets(x, w, links, eyelets, dt)
            pressing = _push_apart(x, w, links, pairs[:count], contacts, dt)
            _rub(x, before, w, links, contacts[:pressing])
            _undo_overlaps(x, w, links, contacts[:pressing])
            _end_substep(x, before, v, particles, dt)
