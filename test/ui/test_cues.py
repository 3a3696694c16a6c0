from lapsim_ros.core.types.calibration import CalibrationStatus, Stage
from lapsim_ros.core.types.health import Level
from lapsim_ros.ui.cues import Cue, CueWatch
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.wording import Notice


def test_each_second_of_the_countdown_ticks_once():
    watch, heard = CueWatch(), []
    for left in (3.0, 2.5, 2.0, 1.5, 1.0, 0.5):
        status = CalibrationStatus(stamp=1.0, stage=Stage.LIVE_COUNTDOWN, seconds_left=left)
        heard += watch.update(Situation(calibration_status=status), [])
    assert heard == [Cue.TICK] * 3


def test_trouble_sounds_when_it_begins_and_when_it_gets_worse():
    watch, warning, error = CueWatch(), Notice(Level.WARN, "a"), Notice(Level.ERROR, "b")
    heard = [watch.update(Situation(), n) for n in ([warning], [warning], [warning, error], [])]
    assert heard == [{Cue.WARNING}, set(), {Cue.ALARM}, set()]
