"""What each instrument looks like, as far as the endoscope and the markers share it."""

from dataclasses import replace
from typing import NamedTuple

from lapsim_ros.core import palette
from lapsim_ros.core.geometry.kinematics import ToolPoints, tool_points
from lapsim_ros.core.types.basics import Joints, Side
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.model import SceneModel, with_tools


class Look(NamedTuple):
    """The colours of an instrument's jaws and hinge. One that does not open is a single rod."""

    jaws: palette.Colour = palette.STEEL
    hinge: palette.Colour = palette.STEEL
    opens: bool = True


_LOOKS = {
    "needle_driver": Look(hinge=palette.GOLD),
    "loop_applicator": Look(palette.WHITE_PLASTIC, palette.WHITE_PLASTIC, opens=False),
}


class Instrument(NamedTuple):
    """One hand's instrument, and the geometry with its jaws."""

    side: Side
    name: str
    box: Description

    @property
    def look(self) -> Look:
        """Its colours. An unknown name looks like a grasper."""
        return _LOOKS.get(self.name, Look())

    def points(self, pose: Joints) -> ToolPoints:
        """Return where its parts are drawn. Both jaws of a rod lie on the shaft's axis."""
        if self.look.opens:
            return tool_points(self.box, self.side, pose)
        return tool_points(replace(self.box, hinge_offset=0.0), self.side, pose._replace(jaw=0.0))


def instruments(description: Description, model: SceneModel) -> list[Instrument]:
    """Return the left instrument and the right one."""
    names = dict(zip(Side, (tool.name for tool in model.tools), strict=False))
    boxes = with_tools(description, model.tools)
    return [Instrument(side, names.get(side, "grasper"), boxes[side]) for side in Side]
