"""The `policy` node: a lab's learnt policy steers, through the same commands as a person."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing.pool import AsyncResult
from typing import Any, NamedTuple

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
from lapsim_ros.learning.policy_file import Policy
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
_PERIOD = 1 / RATE
_PATIENCE = 0.8 * _PERIOD  # s for which a tick waits for the answer; a later tick takes a late one
_ECHO_SECONDS = 0.2  # after which a command that no scene shows has been refused
_STAMP_ROUNDING = 1e-6  # s that a stamp may lose in a message
_AVERAGED_ACTIONS = 10
_SLOW = f"the policy cannot act {RATE} times a second, so the tools move more slowly than it learnt"
_STALLED = f"the policy takes over {COMMAND_LIFETIME} s to act, so the tools hold; make it quicker"

_Attempt = tuple[int, int]  # a simulator's id, and an attempt on it


class _Question(NamedTuple):
    """An observation that the policy has yet to answer."""

    answer: "AsyncResult[Any]"
    attempt: _Attempt
    asked_at: float


class PolicyNode:
    """Asks the policy for an action 30 times a second, while the tools may move and servos follow.

    A policy that fails, or gives something that is no action, ends the run with the tools held.
    """

    def __init__(self, ports: Ports, settings: PolicySettings) -> None:
        if not settings.file:
            raise LapsimError("there is no policy; give --policy a .py file")
        self._ports = ports
        self._settings = settings
        self._policy = Policy(user_path(settings.file).absolute())
        self._exercise = find_exercise(settings.exercise or ANY_PEG_TASK)
        self._situation = situation = Situation(aids=settings.aids)
        self._view = View(situation)
        if self._policy.observation == "pixels":
            self._view.prepare()
        self._observer: Observer
        self._observed: _Attempt | None = None
        self._question: _Question | None = None
        self._scene_at = self._acted_at = -math.inf
        self._action_stamp = self._seconds_to_act = 0.0
        self._commands = {side: ports.publisher(topics.COMMAND[side]) for side in Side}
        for topic, field in _HEARD.items():
            ports.subscribe(topic, partial(setattr, situation, field))
        ports.subscribe(topics.OBJECTS, self._on_objects, topics.Delivery.NEWEST)
        ports.subscribe(topics.SCENE, self._on_scene, topics.Delivery.NEWEST)
        ports.subscribe(topics.CHOICE, self._on_choice)
        ports.every(_PERIOD, self._tick)
        ports.on_shutdown(self._hold)
        ports.on_shutdown(self._view.close)
        ports.on_shutdown(self._policy.close)

    def _on_objects(self, objects: ObjectStates) -> None:
        self._situation.objects = objects

    def _on_scene(self, scene: Scene) -> None:
        before, self._situation.scene = self._situation.scene, scene
        self._scene_at = self._ports.steady()
        if before and before.attempt_key != scene.attempt_key:
            self._hold()  # or the last attempt's target would still be in force

    def _on_choice(self, choice: TaskChoice) -> None:
        if choice.number:
            with suppress(LapsimError):  # the simulator says what is wrong with it
                exercise = follow_choice(choice.task, self._settings.exercise)
                self._exercise = find_exercise(exercise or ANY_PEG_TASK)

    def _tick(self) -> None:
        scene, box = self._situation.scene, self._situation.description
        if not scene or not box or self._ports.steady() - self._scene_at > COMMAND_LIFETIME:
            self._ports.report(Level.OK, "waiting for the simulator")
        elif (awaited := readiness.awaited(scene) or self._unheard(scene)) == readiness.SERVOS:
            self._ports.report(Level.WARN, f"waiting for {awaited}")
            self._hold()
        elif awaited:
            self._ports.report(Level.OK, f"waiting for {awaited}")
            # Commands that move nothing, since the referee goes LIVE on the first valid one.
            self._send({side: box.to_fractions(scene.tool(side).setpoint) for side in Side})
        else:
            self._steer(box, scene)

    def _unheard(self, scene: Scene) -> str:
        """Name who has yet to speak of the scene's attempt, since topics overtake one another."""
        situation, attempt = self._situation, scene.attempt_key
        status, model, objects = situation.status, situation.model, situation.objects
        if not status or (status.simulator_id, status.trial.attempt) != attempt:
            return "the referee"
        if not model or model.simulator_id != scene.simulator_id:
            return "the simulator"
        behind = model.has_object_states and (objects.simulator_id, objects.attempt) != attempt
        return "the simulator" if behind else ""

    def _steer(self, box: Description, scene: Scene) -> None:
        if not self._question and self._shows_last_action(scene):
            self._question = self._ask(box, scene)
            self._question.answer.wait(_PATIENCE)
        if not (question := self._question):
            return
        seconds = self._ports.steady() - question.asked_at
        if seconds > COMMAND_LIFETIME:
            self._ports.report(Level.WARN, _STALLED)
        if question.answer.ready():
            action, self._question = question.answer.get(), None
            if question.attempt == scene.attempt_key and seconds <= COMMAND_LIFETIME:
                self._act(action, box, scene)
                self._seconds_to_act += (seconds - self._seconds_to_act) / _AVERAGED_ACTIONS
                slow = self._seconds_to_act > _PERIOD
                self._ports.report(*((Level.WARN, _SLOW) if slow else (Level.OK, "steering")))

    def _shows_last_action(self, scene: Scene) -> bool:
        """Tell whether a scene is new enough. Acting on an older one would swing the tools."""
        command = scene.tool(self._exercise.steered_tools[0]).command
        overdue = self._ports.steady() - self._acted_at > _ECHO_SECONDS
        return command.stamp >= self._action_stamp - _STAMP_ROUNDING or overdue

    def _ask(self, box: Description, scene: Scene) -> _Question:
        situation, attempt, now = self._situation, scene.attempt_key, self._ports.steady()
        assert situation.status is not None
        if first := attempt != self._observed:
            setup = replace(Setup.of(box, situation.model), attempt=scene.directive.attempt)
            render = partial(self._view.render, self._policy.image_size)
            self._observer = Observer(self._policy.observation, self._exercise(setup), render)
            self._observed = attempt
        objects = situation.objects if self._exercise.has_object_states else NO_OBJECTS
        moment = self._observer.moment(Snapshot(scene, objects), situation.status)
        return _Question(
            self._policy.ask(self._observer.observe(moment), first=first), attempt, now
        )

    def _act(self, action: object, box: Description, scene: Scene) -> None:
        assert self._situation.status is not None
        actions = Actions(self._policy.action, self._exercise.steered_tools)
        with prefix_errors(
            f"{self._settings.file}, in the task {self._situation.status.trial.task}"
        ):
            commands = actions.to_commands(action, box, scene)
        self._action_stamp, self._acted_at = self._send(commands), self._ports.steady()

    def _hold(self) -> None:
        self._send({})

    def _send(self, commands: dict[Side, Joints]) -> float:
        """Command the tools, and return the stamp. One that is left out holds."""
        stamp, source = self._ports.now(), self._ports.name
        for side, publisher in self._commands.items():
            publisher.publish(
                ToolCommand.of(commands[side], stamp=stamp, source=source)
                if side in commands
                else ToolCommand.hold(stamp=stamp, source=source)
            )
        return stamp


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    return run_node("policy", PolicySettings, PolicyNode)


if __name__ == "__main__":
    raise SystemExit(main())
