"""Open a servo bus or a whole rig, real or emulated."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from lapsim_ros.hardware.bus import ServoBus
from lapsim_ros.hardware.emulator.process import Emulator
from lapsim_ros.hardware.families import bus_type
from lapsim_ros.hardware.rig import EMULATED_PORT, Rig
from lapsim_ros.hardware.serial_port import SerialPort
from lapsim_ros.hardware.servo_driver import ServoDriver
from lapsim_ros.sim.box import BoxSettings

_TEN_SERVOS = dict.fromkeys(range(1, 11), 2048)  # by id, each at mid-turn


@contextmanager
def open_bus(family: str, device: str, baud: int) -> Iterator[ServoBus]:
    """Open a serial device for one family of servos. The emulated one has ten, at 1 Mbaud."""
    with ExitStack() as stack:
        if device == EMULATED_PORT:
            device = stack.enter_context(Emulator(family, 1_000_000, _TEN_SERVOS)).port
        port = stack.enter_context(closing(SerialPort(device, baud)))
        port.open()
        yield bus_type(family)(port)


@contextmanager
def open_servos(
    rig: Rig, *, configure: bool = True, at_neutral: bool = False
) -> Iterator[ServoDriver]:
    """Connect to a rig's servos and check them, leaving their torque as it is.

    Emulated ones start at their known pose or, with `at_neutral`, homed and ready to practise.
    """
    with ExitStack() as stack:
        emulator = stack.enter_context(emulate(rig)) if rig.port == EMULATED_PORT else None
        device = emulator.port if emulator else rig.port
        driver = ServoDriver(rig, stack.enter_context(open_bus(rig.driver, device, rig.baud)))
        if configure:
            driver.configure()
        if emulator and at_neutral:
            driver.home()
            place_at_neutral(rig, emulator)
        yield driver


def emulate(rig: Rig, *, real_time: bool = True) -> Emulator:
    """Start servos fresh from the factory but for ids and baud rate, each at its known pose."""
    shafts = {joint.id: joint.known_reading for joint in rig.joints}
    return Emulator(rig.driver, rig.baud, shafts, real_time=real_time)


def place_at_neutral(rig: Rig, emulator: Emulator) -> None:
    """Move emulated tools by hand, as it were, to where the default box's tools start."""
    description = BoxSettings().describe(grasp="")
    for joint in rig.joints:
        position = joint.clamp(getattr(description.neutral(joint.side), joint.axis))
        emulator.alter(joint.id, shaft=joint.to_reading(position))
