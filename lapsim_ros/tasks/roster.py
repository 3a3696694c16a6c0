"""Who is practising, and which trial is next."""

import re

from lapsim_ros.settings.referee import RefereeSettings
from lapsim_ros.signals.directive import Directive
from lapsim_ros.signals.task import Trial
from lapsim_ros.tasks.catalogue import task_name


class Roster:
    """Numbers each participant's trials."""

    def __init__(self, settings: RefereeSettings) -> None:
        self.participant = settings.participant
        self.condition = settings.condition
        self.trials_done = 0
        self._settings = settings

    @property
    def all_done(self) -> bool:
        """Whether the planned trials are over; with no plan, after the first."""
        return self.trials_done >= max(self._settings.trials, 1)

    def carry_on_from(self, directive: Directive) -> None:
        """Take over from the referee that ran before this one."""
        self.participant, self.condition = directive.participant, directive.condition
        self.trials_done = directive.trials_done

    def apply(self, settings: RefereeSettings) -> None:
        """Take up a changed name or condition."""
        if settings.participant != self._settings.participant:
            self.participant, self.trials_done = settings.participant, 0
        if settings.condition != self._settings.condition:
            self.condition = settings.condition
        self._settings = settings

    def count(self, trial: Trial) -> None:
        """Count a trial as done, unless its participant has left meanwhile."""
        if trial.participant == self.participant:
            self.trials_done = trial.number

    def move_on_from(self, trial: Trial) -> None:
        """Call the next participant: by the name set since `trial`, or else P07 becomes P08."""
        self.trials_done = 0
        if self.participant != trial.participant:
            return
        if numbered := re.fullmatch(r"(.*?)(\d+)", self.participant):
            stem, digits = numbered.groups()
            self.participant = f"{stem}{int(digits) + 1:0{len(digits)}}"
        else:
            self.participant = f"{self.participant or 'participant'}-2"

    def trial(self, attempt: int) -> Trial:
        """Label an attempt. One that repeats an abandoned attempt has the same trial number."""
        return Trial(
            attempt=attempt,
            task=task_name(self._settings.task),
            participant=self.participant,
            condition=self.condition,
            number=self.trials_done + 1,
            planned=self._settings.trials,
        )
