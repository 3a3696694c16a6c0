"""The `virtual_operator` node: a simulated person, in place of camera and hand tracker."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.choice import TaskChoice
from lapsim_ros.core.types.health import Level
from lapsim_ros.exercises.catalogue import ANY_PEG_TASK, find_exercise, follow_choice
from lapsim_ros.operator.demonstrator import Demonstrator
from lapsim_ros.operator.faults import OPERATORS
from lapsim_ros.operator.hand_model import Posture
from lapsim_ros.operator.operator import VirtualOperator
from lapsim_ros.operator.settings import VirtualOperatorSettings
from lapsim_ros.operator.view import View, Visible
from lapsim_ros.operator.webcam import Webcam
from lapsim_ros.sim.mechanics import Setup

FRAME_RATE = 30.0  # Hz


class VirtualOperatorNode:
    """Plays the exercise from what the window shows, and publishes nothing but `hands`."""

    def __init__(self, ports: Ports, settings: VirtualOperatorSettings) -> None:
        person, camera = np.random.default_rng(settings.seed).spawn(2)
        self._exercise = find_exercise(settings.exercise or ANY_PEG_TASK)
        self._at_start = settings.exercise
        self.operator = VirtualOperator(
            OPERATORS[settings.operator],
            person,
            self._demonstrator,
            needs_objects=self._exercise.has_object_states,
        )
        self._webcam = Webcam(camera)
        self._ports = ports
        self._last_frame = ports.steady()
        self._hands = ports.publisher(topics.HANDS)
        ports.subscribe(topics.CHOICE, self._on_choice)
        ports.subscribe(topics.DESCRIPTION, self._show)
        ports.subscribe(topics.SCENE, self._show, topics.Delivery.NEWEST)
        ports.subscribe(topics.SCENE_MODEL, self._show)
        ports.subscribe(topics.OBJECTS, self._show, topics.Delivery.NEWEST)
        ports.subscribe(topics.TASK_STATUS, self._show)
        ports.subscribe(topics.CALIBRATION_STATUS, self._show)
        ports.subscribe(topics.SERVO_STATE, self._show)
        ports.every(1 / FRAME_RATE, self._take_frame)
        ports.report(Level.OK, f"simulated operator '{settings.operator}'", seed=settings.seed)

    def _on_choice(self, choice: TaskChoice) -> None:
        if choice.number:
            with suppress(LapsimError):  # the simulator says what is wrong with it
                exercise = follow_choice(choice.task, self._at_start)
                self._exercise = find_exercise(exercise or ANY_PEG_TASK)
                self.operator.change_exercise(needs_objects=self._exercise.has_object_states)

    def _demonstrator(self, view: View) -> Demonstrator:
        setup = replace(Setup.of(view.box, view.model), attempt=view.task.trial.attempt)
        return self._exercise(setup).make_demonstrator()

    def _show(self, signal: Visible) -> None:
        self.operator.show(signal, self._ports.steady())

    def _take_frame(self) -> None:
        now = self._ports.steady()
        seconds, self._last_frame = now - self._last_frame, now
        self.film(self.operator.act(now, seconds), seconds)

    def film(self, postures: Mapping[Side, Posture], seconds: float) -> None:
        """Publish the frame that shows these hands, `seconds` after the last one."""
        self._hands.publish(self._webcam.capture(postures, self._ports.now(), seconds))


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    return run_node("virtual_operator", VirtualOperatorSettings, VirtualOperatorNode)


if __name__ == "__main__":
    raise SystemExit(main())
