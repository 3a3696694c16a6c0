"""Have the referee begin an attempt at what a menu has chosen."""

import math
from collections.abc import Callable, Mapping

from lapsim_ros.core import topics
from lapsim_ros.core.names import name_key
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.standard import Reply
from lapsim_ros.ui.situation import Situation

_PATIENCE_SECONDS = 30.0  # A page may be open before the other nodes have started.
_ASK_AGAIN_SECONDS = 3.0  # for a referee that has not answered


class Starter:
    """Asks until the referee answers. The answer goes to `on_reply`."""

    def __init__(
        self, ports: Ports, situation: Situation, on_reply: Callable[[Reply], None]
    ) -> None:
        self._ports = ports
        self._situation = situation
        self._on_reply = on_reply
        self._values: dict[str, str] = {}
        self._attempt_before = 0
        self._called: tuple[str, int] | None = None  # whom last, and in which attempt
        self._give_up_at = -math.inf
        self._ask_at = math.inf

    @property
    def starting(self) -> bool:
        """Whether an attempt has been asked for, and has yet to begin."""
        return self._ports.steady() < self._give_up_at and self._attempt == self._attempt_before

    def start(self, participant: str, choice: Mapping[str, str]) -> None:
        """Begin an attempt with these parameters of the referee. A newcomer is calibrated."""
        self._values = {"participant": participant, **choice}
        self._attempt_before, self._ask_at = self._attempt, self._ports.steady()
        self._give_up_at = self._ask_at + _PATIENCE_SECONDS
        self.update()

    def update(self) -> None:
        """Ask, if it is time to."""
        now = self._ports.steady()
        if self._attempt != self._attempt_before:
            self._give_up_at = -math.inf
        elif -math.inf < self._give_up_at <= now:
            self._on_answer(Reply(False, "The exercise did not start; see the lab's terminal"))
        if self.starting and now >= self._ask_at and "referee" in self._situation.settings:
            self._ask_at = now + _ASK_AGAIN_SECONDS
            # Unless paused, an attempt whose clock has not started would begin anew by itself.
            self._ports.call(topics.PAUSE, self._choose)

    @property
    def _attempt(self) -> int:
        return self._situation.status.trial.attempt if self._situation.status else 0

    def _choose(self, paused: Reply) -> None:
        if paused.was_offered:
            self._ports.set_parameters("referee", self._values, self._begin)

    def _begin(self, chosen: Reply) -> None:
        if not chosen.success:
            self._on_answer(chosen)
            return
        status, name = self._situation.status, self._values["participant"]
        newcomer = status and name_key(status.trial.participant) != name_key(name)
        # Called twice for one person, the referee would make up the name of a second.
        is_first_call, self._called = self._called != (name, self._attempt), (name, self._attempt)
        service = topics.NEXT_PARTICIPANT if newcomer and is_first_call else topics.RETRY
        self._ports.call(service, self._on_answer)

    def _on_answer(self, reply: Reply) -> None:
        if reply.was_offered:
            self._ask_at = math.inf
            if not reply.success:
                self._give_up_at = -math.inf
            self._on_reply(reply)
