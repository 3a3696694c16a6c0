"""The serial port that the makers' SDKs talk through.

It takes the place of their `PortHandler`, which spins a core while it waits, goes by the wall
clock, and lets two programs share a bus.
"""

# ruff: noqa: N802 - the SDKs call these methods by name

import errno
import os
import select
import termios
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import serial

from lapsim_ros.hardware.driver import RigError

_BITS_PER_BYTE = 10
_REPLY_MARGIN = 0.025  # s; a USB adapter's default latency timer and ten default return delays
_WRITE_TIMEOUT = 0.5  # s
_BUSY = "is in use by another program, such as a running trainer; close that first"
_OPEN_ADVICE = {
    errno.ENOENT: "does not exist; plug the adapter in, and look in /dev/serial/by-id",
    errno.EACCES: "gives no permission; run 'sudo usermod -aG dialout $USER' and log in again",
    errno.EAGAIN: _BUSY,
    errno.EBUSY: _BUSY,
}


class SerialPort:
    """A port held exclusively. If it fails, it closes and raises `RigError`."""

    def __init__(self, device: str, baud: int) -> None:
        self.device = device
        self.baud = baud
        self.is_using = False  # the SDKs' own lock
        self._serial: serial.Serial | None = None
        self._received = bytearray()
        self._sent_bytes = 0
        self._deadline = 0.0
        self._timed_out = False

    def open(self, baud: int | None = None) -> None:
        """Open the device, or open it anew, perhaps at another baud rate."""
        self.close()
        self.baud = baud or self.baud
        try:
            self._serial = serial.Serial(self.device, self.baud, timeout=0, exclusive=True)
        except (OSError, ValueError, termios.error) as error:
            unusable = f"is no serial port that takes {self.baud} baud; check its name"
            advice = _OPEN_ADVICE.get(getattr(error, "errno", 0), unusable)
            raise RigError(f"port '{self.device}' {advice}") from None
        with suppress(ValueError):  # only some adapters have a latency timer to shorten
            self._serial.set_low_latency_mode(True)

    def close(self) -> None:
        """Let go of the device."""
        if self._serial is not None:
            with suppress(OSError):
                self._serial.close()
        self._serial, self.is_using = None, False

    def getBaudRate(self) -> int:
        """Return the baud rate."""
        return self.baud

    def clearPort(self) -> None:
        """Drop what has arrived unasked or too late."""
        self._received.clear()
        with self._using() as port:
            port.reset_input_buffer()

    def writePort(self, packet: Sequence[int]) -> int:
        """Send a packet, and return its length."""
        unsent = bytes(packet)
        # Not pyserial's write, whose timeout takes a stall of this process for a dead port.
        with self._using() as port:
            while unsent:
                if not select.select([], [port], [], _WRITE_TIMEOUT)[1]:
                    raise OSError(errno.ETIMEDOUT, "the device takes no data")
                unsent = unsent[os.write(port.fileno(), unsent) :]
        self._sent_bytes = len(packet)
        return self._sent_bytes

    def setPacketTimeout(self, reply_bytes: int) -> None:
        """Start to wait for a reply of some length."""
        on_the_wire = (self._sent_bytes + reply_bytes) * _BITS_PER_BYTE / self.baud
        self.setPacketTimeoutMillis(1000 * (on_the_wire + _REPLY_MARGIN))

    def setPacketTimeoutMillis(self, milliseconds: float) -> None:
        """Start to wait for some time."""
        self._deadline = time.monotonic() + milliseconds / 1000
        self._timed_out = False

    def isPacketTimeout(self) -> bool:
        """Tell whether the wait is over. A reply that came while this process stalled counts."""
        return self._timed_out

    def readPort(self, length: int) -> bytes:
        """Return `length` bytes, or fewer once the wait is over."""
        while len(self._received) < length and not self._timed_out:
            left = self._deadline - time.monotonic()
            with self._using() as port:
                if select.select([port], [], [], max(0.0, left))[0]:
                    if not (data := os.read(port.fileno(), 4096)):
                        raise OSError(errno.EIO, "the device has gone")
                    self._received += data
            self._timed_out = left <= 0  # this was the one look that a late reader gets
        taken = bytes(self._received[: max(0, length)])
        del self._received[: len(taken)]
        return taken

    @contextmanager
    def _using(self) -> Iterator[serial.Serial]:
        try:
            if self._serial is None:
                raise OSError(errno.EBADF, "the port is closed")
            yield self._serial
        except (OSError, termios.error):
            self.close()
            raise RigError(f"port '{self.device}' was unplugged; plug it in again") from None
