"""Open a servo bus or a whole rig, real or emulated."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from lapsim_ros.hardware.bus import ServoBus
from lapsim_ros.hardware.emulated_rig import emulate, place_at_neutral
from lapsim_ros.hardware.emulator.process import Emulator
from lapsim_ros.hardware.families import bus_type
from lapsim_ros.hardware.multi_port import MultiPortDriver
from lapsim_ros.hardware.rig import EMULATED_PORT, Rig
from lapsim_ros.hardware.serial_port import SerialPort
from lapsim_ros.hardware.servo_driver import ServoDriver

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
    rig: Rig, *, configure: bool = True, ready: bool = False
) -> Iterator[MultiPortDriver]:
    """Connect to a rig's servos and check them, leaving their torque as it is.

    Emulated direct tools start at their known pose or, with `ready`, homed and at neutral.
    """
    if configure:
        rig.refuse_leaders()
    with ExitStack() as stack:
        ports, emulated = [], []
        for part in rig.by_port():
            device = part.port
            if device == EMULATED_PORT:
                emulated.append((part, emulator := stack.enter_context(emulate(part))))
                device = emulator.port
            bus = stack.enter_context(open_bus(rig.driver, device, rig.baud))
            ports.append(ServoDriver(part, bus))
        driver = MultiPortDriver(ports)
        if configure:
            driver.configure()
        for part, emulator in emulated if ready else ():
            driver.home(joint for joint in part.joints if joint.multi_turn)
            place_at_neutral(part, emulator)
        yield driver
