"""The servo families. Each is a folder here, with a `<Name>Bus` and an emulated `<Name>Servo`."""

import pkgutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lapsim_ros.hardware.bus import ServoBus
    from lapsim_ros.hardware.emulator.servo import Servo

FAMILIES = ("dynamixel", "feetech")
EMULATED_RIGS = (*FAMILIES, "so101")  # each is config/rigs/<name>_emulated.yaml


def bus_type(family: str) -> "type[ServoBus]":
    """Return a family's driver. This imports its maker's SDK, and no other."""
    found: type[ServoBus] = pkgutil.resolve_name(
        f"{__package__}.{family}.driver:{family.title()}Bus"
    )
    return found


def emulated_type(family: str) -> "type[Servo]":
    """Return a family's emulated servo."""
    found: type[Servo] = pkgutil.resolve_name(
        f"{__package__}.{family}.emulator:{family.title()}Servo"
    )
    return found
