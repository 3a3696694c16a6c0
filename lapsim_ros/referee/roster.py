"""Who is practising, and which trial is next."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.task import Trial
from lapsim_ros.exercises.catalogue import task_name
from lapsim_ros.referee.settings import RefereeSettings


class Roster:
    """Numbers each participant's trials. `trials_done` counts those of the present sitting."""

    def __init__(self, settings: RefereeSettings, task: str = "") -> None:
        self.participant = settings.participant
        self.condition = settings.condition
        self.trials_done = 0
        self._settings = settings
        self.task = task or task_name(settings.task)
        self._last_numbers: Counter[str] = Counter()  # by participant

    @property
    def all_done(self) -> bool:
        """Whether the planned trials are over; with no plan, after the first."""
        return self.trials_done >= max(self._settings.trials, 1)

    def carry_on_from(self, directive: Directive) -> None:
        """Take over from the referee that ran before this one."""
        self.participant, self.condition = directive.participant, directive.condition
        self.trials_done = directive.trials_done
        self.count_on_from({self.participant: self.trials_done})

    def count_on_from(self, last_numbers: Mapping[str, int]) -> None:
        """Take note of each participant's last trial in earlier sittings."""
        self._last_numbers |= Counter(last_numbers)

    def renumbered(self, trial: Trial) -> Trial:
        """Return an unfinished trial with the number after its participant's last."""
        number = self._last_numbers[trial.participant] + 1
        planned = trial.planned and trial.planned + number - trial.number
        return replace(trial, number=number, planned=planned)

    def apply(self, settings: RefereeSettings) -> None:
        """Take up a changed name or condition."""
        if settings.participant not in (self._settings.participant, self.participant):
            self.participant, self.trials_done = settings.participant, 0
        if settings.condition != self._settings.condition:
            self.condition = settings.condition
        self._settings = settings

    def count(self, trial: Trial) -> None:
        """Count a trial as done; towards the plan, unless its participant has left meanwhile."""
        self.count_on_from({trial.participant: trial.number})
        if trial.participant == self.participant:
            self.trials_done += 1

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
        first_sitting = Trial(
            attempt=attempt,
            task=self.task,
            participant=self.participant,
            condition=self.condition,
            number=self.trials_done + 1,
            planned=self._settings.trials,
        )
        return self.renumbered(first_sitting)
