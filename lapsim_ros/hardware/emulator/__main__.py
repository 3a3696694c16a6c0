"""The emulator's process: a chain of servos behind a pseudo-terminal, steered through stdin.

Each line in is a JSON list of a method of `_Server` and its arguments, and gets one line out.
The process ends when stdin closes, so it cannot outlive its parent, however that dies.
"""

import array
import fcntl
import json
import os
import select
import sys
import tempfile
import time
import tty
from contextlib import suppress
from pathlib import Path
from typing import Any

from lapsim_ros.hardware.emulator.arm_weight import ArmWeight
from lapsim_ros.hardware.emulator.chain import Chain

_TCGETS2 = 0x802C542A  # unlike tcgetattr, it also gives rates that have no B constant
_OUTPUT_SPEED = 10  # its index in struct termios2, as 32-bit words


class _Server:
    """Serves a chain on a pseudo-terminal, and the requests that inject faults into it."""

    def __init__(self, chain: Chain, port: Path, real_time: bool) -> None:
        self._chain = chain
        self._port = port
        self._real_time = real_time
        self._time = time.monotonic()
        self.terminal: tuple[int, ...] = ()
        self.plug()

    def plug(self) -> None:
        self.terminal = os.openpty()
        tty.setraw(self.terminal[1])
        os.set_blocking(self.terminal[0], False)
        self._port.symlink_to(os.ttyname(self.terminal[1]))

    def unplug(self) -> None:
        self._port.unlink()
        for descriptor in self.terminal:
            os.close(descriptor)
        self.terminal = ()

    def advance(self, seconds: float) -> None:
        self._chain.advance(seconds)

    def add_arm_weight(self, hinges: list[tuple[int, float]], compliance: float) -> None:
        servos = [(self._chain.servos[servo_id], zero) for servo_id, zero in hinges]
        self._chain.weights.append(ArmWeight(servos, compliance))

    def alter(self, servo_id: int, changes: dict[str, Any]) -> None:
        for name, value in changes.items():
            setattr(self._chain.servos[servo_id], name, value)

    def call(self, servo_id: int, method: str, arguments: list[Any]) -> Any:
        return getattr(self._chain.servos[servo_id], method)(*arguments)

    def look(self, name: str) -> list[tuple[int, Any]]:
        return [(key, getattr(servo, name)) for key, servo in self._chain.servos.items()]

    def keep_time(self) -> None:
        if self._real_time:
            before, self._time = self._time, time.monotonic()
            self.advance(self._time - before)

    def serve_port(self) -> None:
        ours, theirs = self.terminal
        settings = array.array("I", [0] * 16)
        fcntl.ioctl(theirs, _TCGETS2, settings)
        with suppress(BlockingIOError):  # nothing has come, or the host has stopped reading
            reply, delay = self._chain.receive(os.read(ours, 65536), settings[_OUTPUT_SPEED])
            if self._real_time:
                time.sleep(delay)
            os.write(ours, reply)


def _answer(value: object) -> None:
    os.write(sys.stdout.fileno(), json.dumps(value).encode() + b"\n")


def main() -> None:
    """Serve until stdin closes. The first line in describes the chain; the first out, its port."""
    family, baud, shafts, real_time = json.loads(sys.stdin.readline())
    with tempfile.TemporaryDirectory(prefix="lapsim-servos-") as folder, suppress(BrokenPipeError):
        port = Path(folder) / "port"
        server = _Server(Chain(family, baud, dict(shafts)), port, real_time)
        _answer(str(port))
        while True:
            ready, _, _ = select.select([sys.stdin.fileno(), *server.terminal[:1]], [], [])
            server.keep_time()
            if server.terminal:
                server.serve_port()
            if sys.stdin.fileno() in ready:
                if not (line := sys.stdin.readline()):
                    return
                method, *arguments = json.loads(line)
                _answer(getattr(server, method)(*arguments))


if __name__ == "__main__":
    main()
