"""The `policy` node: a lab's learnt policy steers, through the same commands as a person."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from numpy.typing import NDArray

from lapsim_ros.control import readiness
from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.choice import TaskChoice
from lapsim_ros.core.types.commands import COMMAND_LIFETIME, ToolCommand
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.objects import NO_OBJECTS, ObjectStates, Snapshot
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.user_path import user_path
from lapsim_ros.core.yaml_file import prefix_errors
from lapsim_ros.exercises.catalogue import ANY_PEG_TASK, find_exercise, follow_choice
from lapsim_ros.learning.actions import RATE, Actions
from lapsim_ros.learning.observations import Observer
from lapsim_ros.learning.policy_file import load_policy
from lapsim_ros.learning.settings import PolicySettings
from lapsim_ros.sim.mechanics import Setup
from lapsim_ros.ui.endoscope.view import View
from lapsim_ros.ui.situation import Situation

_HEARD: dict[topics.Topic[Any], str] = {
    topics.DESCRIPTION: "description",
    topics.SCENE_MODEL: "model",
    topics.TASK_STATUS: "status",
    topics.TASK_MARKS: "marks",
}
_TOO_SLOW = f"the policy cannot act {RATE} times a second, so it steers later than it learnt to"
_AVERAGED_ACTIONS = 30


class PolicyNode:
    """Asks the policy for an action 30 times a second, while the tools may move and servos follow.

    A policy that fails, or gives something that is no action, ends the run with the tools held.
    """

    def __init__(self, ports: Ports, settings: PolicySettings) -> None:
        if not settings.file:
            raise LapsimError("there is no policy; give --policy a .py file")
        self._ports = ports
        self._settings = settings
        self._policy = load_policy(user_path(settings.file).absolute())
        self._exercise = find_exercise(settings.exercise or ANY_PEG_TASK)
        self._situation = situation = Situation()
        self._view = View(situation)
        if self._policy.observation == "pixels":
            self._view.prepare()
        self._observers: dict[tuple[int, int], Observer] = {}  # of the present attempt
        self._scene_at = -math.inf
        self._seconds_to_act = 0.0
        self._commands = {side: ports.publisher(topics.COMMAND[side]) for side in Side}
        for topic, field in _HEARD.items():
            ports.subscribe(topic, partial(setattr, situation, field))
        ports.subscribe(topics.OBJECTS, self._on_objects, topics.Delivery.NEWEST)
        ports.subscribe(topics.SCENE, self._on_scene, topics.Delivery.NEWEST)
        ports.subscribe(topics.CHOICE, self._on_choice)
        ports.every(1 / RATE, self._tick)
        ports.on_shutdown(partial(self._send, {}))
        ports.on_shutdown(self._view.close)

    def _on_objects(self, objects: ObjectStates) -> None:
        self._situation.objects = objects

    def _on_scene(self, scene: Scene) -> None:
        self._situation.scene, self._scene_at = scene, self._ports.steady()

    def _on_choice(self, choice: TaskChoice) -> None:
        if choice.number:
            with suppress(LapsimError):  # the simulator says what is wrong with it
                exercise = follow_choice(choice.task, self._settings.exercise)
                self._exercise = find_exercise(exercise or ANY_PEG_TASK)

    def _tick(self) -> None:
        scene, box = self._situation.scene, self._situation.description
        if not scene or not box or self._ports.steady() - self._scene_at > COMMAND_LIFETIME:
            self._ports.report(Level.OK, "waiting for the simulator")
        elif awaited := readiness.awaited(scene) or self._unheard(scene):
            level = Level.WARN if awaited == readiness.SERVOS else Level.OK
            self._ports.report(level, f"waiting for {awaited}")
            # Commands that move nothing, since the referee goes LIVE on the first valid one.
            self._send({side: box.to_fractions(scene.tool(side).setpoint) for side in Side})
        else:
            start = self._ports.steady()
            self._send(self._act(box, scene))
            seconds = self._ports.steady() - start
            self._seconds_to_act += (seconds - self._seconds_to_act) / _AVERAGED_ACTIONS
            slow = self._seconds_to_act > 1.5 / RATE
            self._ports.report(*((Level.WARN, _TOO_SLOW) if slow else (Level.OK, "steering")))

    def _unheard(self, scene: Scene) -> str:
        """Name who has yet to speak of the scene's attempt, since topics overtake one another."""
        situation, attempt = self._situation, (scene.simulator_id, scene.directive.attempt)
        status, model, objects = situation.status, situation.model, situation.objects
        if not status or (status.simulator_id, status.trial.attempt) != attempt:
            return "the referee"
        if not model or model.simulator_id != scene.simulator_id:
            return "the simulator"
        behind = model.has_object_states and (objects.simulator_id, objects.attempt) != attempt
        return "the simulator" if behind else ""

    def _act(self, box: Description, scene: Scene) -> dict[Side, Joints]:
        situation, policy = self._situation, self._policy
        assert situation.status is not None
        attempt = (scene.simulator_id, scene.directive.attempt)
        if attempt not in self._observers:
            setup = replace(Setup.of(box, situation.model), attempt=scene.directive.attempt)
            observer = Observer(policy.observation, self._exercise(setup), self._pixels)
            self._observers = {attempt: observer}
            policy.reset()
        observer = self._observers[attempt]
        objects = situation.objects if self._exercise.has_object_states else NO_OBJECTS
        moment = observer.moment(Snapshot(scene, objects), situation.status)
        action = policy.act(observer.observe(moment))
        with prefix_errors(self._settings.file):
            actions = Actions(policy.action, self._exercise.steered_tools)
            return actions.to_commands(action, box, scene)

    def _pixels(self) -> NDArray[Any]:
        return self._view.render(self._policy.image_size)

    def _send(self, commands: dict[Side, Joints]) -> None:
        """Command the tools; one that is left out holds."""
        stamp, source = self._ports.now(), self._ports.name
        for side, publisher in self._commands.items():
            publisher.publish(
                ToolCommand.of(commands[side], stamp=stamp, source=source)
                if side in commands
                else ToolCommand.hold(stamp=stamp, source=source)
            )


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    return run_node("policy", PolicySettings, PolicyNode)


if __name__ == "__main__":
    raise SystemExit(main())
