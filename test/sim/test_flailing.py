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
from support.puppet import LEFT, Puppet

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
    puppet, worst, seen = Puppet(grasp), dict.fromkeys(LIMITS, 0), Counter()
    for seed in range(math.ceil(FLAIL_SECONDS / ROUND_SECONDS)):
        puppet.scenes = puppet.scenes[-1:]
        puppet.flail(seed, ROUND_SECONDS)
        come_home(puppet)
        for name, value in measurements(puppet):
            if value > max(LIMITS[name], worst[name]):
                print(f"round {seed}: {name} {value:.3g}")
            worst[name] = max(worst[name], value)
        seen.update(str(ring.status) for ring in puppet.scene.rings)
        seen.update({str(contact.other) for scene in puppet.scenes for contact in scene.contacts})
        return_rings(puppet, number=seed + 1)
    print(grasp, worst, dict(seen))
    assert not [name for name, limit in LIMITS.items() if worst[name] > limit]
    assert {"ring", "peg", "board"} <= seen.keys()


def measurements(puppet):
    for before, after in itertools.pairwise(puppet.scenes):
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
    warnings = puppet.world._mechanics._bodies._data.warning
    yield "solver warnings", sum(warning.number for warning in warnings)
    yield "stuck tools", tools_astray(puppet)
    yield "stuck rings", rings_astray(puppet)


def tools_astray(puppet):
    box = puppet.description
    homes = {side: tip_point(box, side, box.neutral(side)) for side in Side}
    return sum(math.dist(puppet.scene.tool(side).tip, home) > 1e-4 for side, home in homes.items())


def rings_astray(puppet):
    return sum(ring.status in (RingStatus.HELD, RingStatus.MOVING) for ring in puppet.scene.rings)


def come_home(puppet):
    """Do as a person would: draw back, part crossed shafts, and shake off what hangs on a jaw."""
    for side in Side:
        puppet.targets[side] = puppet.targets[side]._replace(insertion=0.19, jaw=0.8)
    puppet.wait(0.7)
    for parting in (0.1, -0.1, 0.2, -0.2, None):
        for side in Side:
            puppet.targets[side] = puppet.description.neutral(side)._replace(jaw=0.8)
        puppet.wait(2)
        if parting is None or not (tools_astray(puppet) or rings_astray(puppet)):
            return
        for side, pose in puppet.targets.items():
            pitch = pose.pitch + (parting if side is LEFT else -parting)
            puppet.targets[side] = pose._replace(pitch=pitch, jaw=0.0)
        puppet.wait(1)


def return_rings(puppet, number):
    requests = (RingReturn(number=number, ring=ring, seat=ring) for ring in range(6))
    puppet.direct(ring_returns=tuple(requests))
    puppet.wait(0.1)
    puppet.direct(ring_returns=())
