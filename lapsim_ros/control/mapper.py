"""From tracked hands to tool commands and finger flexion."""

from typing import NamedTuple

from lapsim_ros.control.clock import FrameClock
from lapsim_ros.control.clutch import Clutch
from lapsim_ros.control.mapper_settings import CommandMapperSettings
from lapsim_ros.control.precise import PreciseSteering
from lapsim_ros.control.record import check_record
from lapsim_ros.control.reference import ReferenceSteering
from lapsim_ros.control.steering import Steering
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import Calibration, HandCalibration
from lapsim_ros.core.types.commands import ToolCommand
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.hands import Hands
from lapsim_ros.vision.features import Features, features_by_side
from lapsim_ros.vision.flexion import FlexionMeter

SOURCE = "hands"


class HandOutput(NamedTuple):
    """What one frame gives for one side. An unseen hand has no flexion and no features."""

    command: ToolCommand
    flexion: tuple[float, ...] = ()
    features: Features | None = None


class _Channel:
    """Everything that one hand's commands depend on."""

    def __init__(self, profile: str) -> None:
        self.steering: Steering = PreciseSteering() if profile == "precise" else ReferenceSteering()
        self.calibrate(None)

    def calibrate(self, home: HandCalibration | None) -> None:
        self.steering.calibrate(home)
        self.clutch = Clutch()
        self.flexion = (
            FlexionMeter(home.straight_angles, home.curled_angles) if home else FlexionMeter()
        )


class CommandMapper:
    """Maps both hands. `settings`, `description` and `clutched` may change between frames."""

    def __init__(
        self, settings: CommandMapperSettings, description: Description | None = None
    ) -> None:
        self.settings = settings
        self.description = description
        self.clutched = False
        self.record: Calibration | None = None
        self._clock = FrameClock()
        self._attempt = 0
        self._channels = {side: _Channel(settings.profile) for side in Side}

    def calibrate(self, record: Calibration) -> None:
        """Steer by a new record. One that is unusable raises `LapsimError`, and the tools hold."""
        if record == self.record:
            return
        try:
            check_record(record, self.settings.profile)
        except LapsimError:
            self._use(None)
            raise
        self._use(record)

    def obey(self, directive: Directive) -> None:
        """Forget the clutch's offset when a new attempt puts the tools back."""
        if directive.attempt != self._attempt:
            self._attempt = directive.attempt
            for channel in self._channels.values():
                channel.clutch = Clutch()

    def update(self, hands: Hands) -> dict[Side, HandOutput]:
        """Map one frame, left then right."""
        time = self._clock.tick(hands.stamp)
        outputs = dict.fromkeys(
            Side, HandOutput(ToolCommand.hold(stamp=hands.stamp, source=SOURCE))
        )
        if time is not None:
            for side, hand in features_by_side(hands).items():
                outputs[side] = self._map(side, hand, time, hands.stamp)
        return outputs

    def _use(self, record: Calibration | None) -> None:
        self.record = record
        for side, channel in self._channels.items():
            channel.calibrate(record.of(side) if record else None)

    def _map(self, side: Side, hand: Features, time: float, stamp: float) -> HandOutput:
        channel, description = self._channels[side], self.description
        flexion = channel.flexion.update(hand.angles, time)
        grip = float(flexion[1:].mean()) if self.settings.jaw == "fist" else None
        deflection = channel.steering.measure(hand, time, grip)
        command = ToolCommand.hold(stamp=stamp, source=SOURCE)
        if deflection and description:
            deflection = channel.clutch.update(deflection, held=self.clutched)
            pose = channel.steering.pose(deflection, description, side, self.settings)
            command = ToolCommand.of(description.to_fractions(pose), stamp=stamp, source=SOURCE)
        return HandOutput(command, tuple(flexion.tolist()), hand)
