import pytest

from lapsim_ros.settings.referee import RefereeSettings
from lapsim_ros.signals.task import Trial
from lapsim_ros.tasks.catalogue import make_task
from lapsim_ros.tasks.scorer import Scorer
from support.scenes import Script


@pytest.fixture
def play(description):
    """Start an attempt at a task; give its scorer, and a script that feeds it."""

    def start(task, **settings):
        rules = make_task(RefereeSettings(task=task, **settings), description)
        scorer = Scorer(rules, Trial(attempt=1, task=task), description)
        script = Script(description, scorer.observe, rules.start_seats)
        script.step()
        return scorer, script

    return start
