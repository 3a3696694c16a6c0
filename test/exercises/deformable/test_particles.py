import numpy as np
import pytest

from lapsim_ros.core.types.basics import Point
from lapsim_ros.exercises.deformable.instruments import GRASPER, SCISSORS, Stand
from lapsim_ros.exercises.deformable.particles import Medium, Particles
from lapsim_ros.exercises.deformable.thread import MEDIUM, MOST_TENSION, RADIUS, Thread

WEIGHTLESS = MEDIUM._replace(gravity=0.0)


def line(start, direction, count):
    return (np.array(start) + np.outer(np.arange(count), direction)) / 1000


def test_a_mass_on_a_spring_hangs_as_hooke_says():
    particles = Particles(Medium(gravity=2.0, damping=15.0, substeps=4))
    hook, mass = particles.add((0, 0, 0)), particles.add((0, 0, -0.01), mass=0.01)
    (spring,) = particles.link(hook, mass, compliance=0.05)
    particles.advance(1920)
    assert particles.positions[mass[0], 2] == pytest.approx(-0.011, abs=1e-5)
    assert particles.links["tension"][spring] == pytest.approx(0.02, rel=0.01)


@pytest.mark.parametrize(("pull", "slides"), [(0.05, False), (0.3, True)])
def test_a_thread_slides_through_an_eyelet_only_above_its_friction(pull, slides):
    particles = Particles(WEIGHTLESS)
    thread = Thread(particles, line((0, 0, 0), (1, 0, 0), 40), floor=-1.0)
    hole, hand = particles.add([(0.03, 0, 0), (0.03, 0.2, 0)])
    particles.add_eyelet(friction=0.1)
    (eyelet,) = particles.eyelets
    eyelet["particle"], eyelet["at"], eyelet["low"], eyelet["high"] = hole, 30, 5, 37
    particles.link(hand, thread.own[-1], length=0.0, strength=pull)
    particles.advance(960)
    assert eyelet["at"] == pytest.approx(5 if slides else 30, abs=0.5)


def test_the_hardest_pull_does_not_take_a_thread_through_another():
    particles = Particles(WEIGHTLESS)
    bar = Thread(particles, line((-10, 0, 0), (1, 0, 0), 21), floor=-1.0)
    particles.link(particles.add(bar.points[[0, -1]]), bar.own[[0, -1]])
    hooked = Thread(particles, line((0.3, -15, 1), (0, 1, 0), 31), floor=-1.0)
    below = particles.add((0, 0, -1))
    particles.link(below, hooked.own[[0, -1]], length=0.0, strength=MOST_TENSION)
    particles.advance(240)
    assert hooked.points[[0, -1], 2].max() < -0.012
    assert hooked.points[:, 2].max() > bar.points[10, 2] + RADIUS


def test_a_stand_exchanges_once_a_visit_and_only_for_empty_jaws():
    here, away = Point(0, 0, 0.005), Point(0, 0, 0.05)
    stand = Stand(Point(0, 0, 0), [GRASPER, SCISSORS])

    def exchanges(place, seconds, empty=True):
        return sum(stand.visit(place, 0.1, empty=empty) for _ in range(round(seconds / 0.1)))

    assert exchanges(here, 0.4) + exchanges(away, 0.1) + exchanges(here, 0.4) == 0
    assert exchanges(away, 0.1) + exchanges(here, 3, empty=False) == 0
    assert exchanges(here, 5) == 1
    assert stand.tools[0] == SCISSORS
    assert exchanges(away, 0.1) + exchanges(here, 1) == 1
    assert stand.tools[0] == GRASPER
