"""Thrash the tools about. `LAPSIM_FLAIL_SECONDS=600 pytest -s` gives the figures in the docs."""

import itertools
import math
import os
from collections import Counter

import pytest

from lapsim_ros.core.geometry.kinematics import tip_point
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.directive import RingReturn
from lapsim_ros.core.types.scene import RingStatus
from support.scripted_world import LEFT, ScriptedWorld

FLAIL_SECONDS = float(os.environ.get("LAPSIM_FLAIL_SECONDS", "10"))
ROUND_SECONDS = 10  # after which the tools go home, and the rings are put back
LIMITS = {
    "ring speed, m/s": 1.5,
    "tip speed, m/s": 1.5,
    "ring sunk into board or floor, mm": 0.8,  # half the tube's radius
    "contact force, N": 50,  # 0.09 kg of tool, stopped from 1.5 m/s in the contacts' 2.5 ms
    "jaw angle, degrees": 65,
    "solver warnings": 0,
    "stuck tools": 0,
    "stuck rings": 0,
}


@pytest.mark.timeout(120 + 10 * FLAIL_SECONDS)
@pytest.mark.parametrize("grasp", ["assisted", "friction"])
def test_flailing_leaves_nothing_exploded_tunnelled_or_stuck(grasp):
    scripted, worst, seen = ScriptedWorld(grasp), dict.fromkeys(LIMITS, 0), Counter()
    for seed in range(math.ceil(FLAIL_SECONDS / ROUND_SECONDS)):
        scripted.scenes = scripted.scenes[-1:]
        scripted.flail(seed, ROUND_SECONDS)
        come_home(scripted)
        for name, value in measurements(scripted):
            if value > max(LIMITS[name], worst[name]):
                print(f"round {seed}: {name} {value:.3g}")
            worst[name] = max(worst[name], value)
        seen.update(str(ring.status) for ring in scripted.scene.rings)
        seen.update({str(contact.other) for scene in scripted.scenes for contact in scene.contacts})
        return_rings(scripted, number=seed + 1)
    print(grasp, worst, dict(seen))
    assert not [name for name, limit in LIMITS.items() if worst[name] > limit]
    assert {"ring", "peg", "board"} <= seen.keys()


def measurements(scripted):
    for before, after in itertools.pairwise(scripted.scenes):
        for old, new in zip(before.rings, after.rings, strict=True):
            x, y, z = new.position
            ground = -0.112 if abs(x) < 0.05 and 0.002 < y < 0.082 else -0.120
            yield "ring sunk into board or floor, mm", 1000 * (ground + 0.0016 - z)
            yield "ring speed, m/s", math.dist(old.position, new.position) / after.duration
        for side in Side:
            travel = math.dist(before.tool(side).tip, after.tool(side).tip)
            yield "tip speed, m/s", travel / after.duration
            yield "jaw angle, degrees", math.degrees(after.tool(side).measured.jaw)
        for contact in after.contacts:
            yield "contact force, N", contact.force
    warnings = scripted.world._mechanics._bodies.data.warning
    yield "solver warnings", sum(warning.number for warning in warnings)
    yield "stuck tools", tools_astray(scripted)
    yield "stuck rings", rings_astray(scripted)


def tools_astray(scripted):
    box = scripted.description
    homes = {side: tip_point(box, side, box.neutral(side)) for side in Side}
    return sum(
        math.dist(scripted.scene.tool(side).tip, home) > 1e-4 for side, home in homes.items()
    )


def rings_astray(scripted):
    return sum(ring.status in (RingStatus.HELD, RingStatus.MOVING) for ring in scripted.scene.rings)


def come_home(scripted):
    """Do as a person would: draw back, part crossed shafts, and shake off what hangs on a jaw."""
    for side in Side:
        scripted.targets[side] = scripted.targets[side]._replace(insertion=0.19, jaw=0.8)
    scripted.wait(0.7)
    for parting in (0.1, -0.1, 0.2, -0.2, None):
        for side in Side:
            scripted.targets[side] = scripted.description.neutral(side)._replace(jaw=0.8)
        scripted.wait(2)
        if parting is None or not (tools_astray(scripted) or rings_astray(scripted)):
            return
        for side, pose in scripted.targets.items():
            pitch = pose.pitch + (parting if side is LEFT else -parting)
            scripted.targets[side] = pose._replace(pitch=pitch, jaw=0.0)
        scripted.wait(1)


def return_rings(scripted, number):
    requests = (RingReturn(number=number, ring=ring, seat=ring) for ring in range(6))
    scripted.direct(ring_returns=tuple(requests))
    scripted.wait(0.1)
    scripted.direct(ring_returns=())
