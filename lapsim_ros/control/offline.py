"""Calibration and mapping of recorded hands, with no graph around them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lapsim_ros.control import calibration_file
from lapsim_ros.control.calibration_settings import CalibrationSettings
from lapsim_ros.control.guide import Guide
from lapsim_ros.control.mapper import CommandMapper, HandOutput
from lapsim_ros.control.mapper_settings import CommandMapperSettings
from lapsim_ros.core.geometry.kinematics import tip_point
from lapsim_ros.core.types.basics import Point, Side
from lapsim_ros.core.types.calibration import CalibrationStatus
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.hands import Hands


class Row(NamedTuple):
    """One hand in one frame. `tip` is the commanded shaft tip in metres, if there is a command."""

    side: Side
    status: CalibrationStatus
    output: HandOutput
    tip: Point | None


class OfflineControl:
    """What the `calibration` and `command_mapper` nodes would make of some frames."""

    def __init__(
        self,
        calibration: CalibrationSettings,
        mapping: CommandMapperSettings,
        description: Description,
    ) -> None:
        self.guide = Guide(calibration)
        self._mapper = CommandMapper(mapping, description)
        self._description = description
        if calibration.load:
            self.guide.adopt(calibration_file.load(calibration))

    def rows(self, frames: Iterable[Hands]) -> Iterator[Row]:
        """Yield two rows for each frame, left then right."""
        description = self._description
        for hands in frames:
            self.guide.update(hands)
            if self.guide.record:
                self._mapper.calibrate(self.guide.record)
            status = self.guide.status(hands.stamp)
            for side, output in self._mapper.update(hands).items():
                pose = description.to_joints(output.command.fractions)
                tip = tip_point(description, side, pose) if output.command.valid else None
                yield Row(side, status, output, tip)
