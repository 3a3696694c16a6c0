"""Start emulated servos in a process of their own, and inject faults into them."""

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Self


class Emulator:
    """Emulated servos behind the serial device `port`, each known by its first id."""

    def __init__(
        self, family: str, baud: int, shafts: Mapping[int, float], *, real_time: bool = True
    ) -> None:
        """`shafts` gives each id's angle in ticks. Without `real_time`, call `advance`."""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __package__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            process_group=0,  # Ctrl-C is for the bridge, which still needs its servos
        )
        self.port = str(self._ask(family, baud, list(shafts.items()), real_time))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the process."""
        if self._process.returncode is None:
            with suppress(BrokenPipeError):
                self._process.communicate()

    def advance(self, seconds: float) -> None:
        """Let time pass for the servos."""
        self._ask("advance", seconds)

    def unplug(self) -> None:
        """Pull out the USB adapter. The servos keep their power."""
        self._ask("unplug")

    def plug(self) -> None:
        """Put the adapter back, under the same name."""
        self._ask("plug")

    def add_arm_weight(self, hinges: Sequence[tuple[int, float]], compliance: float) -> None:
        """Make an SO-101 sag. `hinges` has the id and the shaft at zero of its three hinges."""
        self._ask("add_arm_weight", hinges, compliance)

    def alter(self, servo_id: int, **changes: float) -> None:
        """Set attributes of a `Servo`, such as `shaft`, `jammed`, `silent` or `replies_to_drop`."""
        self._ask("alter", servo_id, changes)

    def call(self, servo_id: int, method: str, *arguments: object) -> Any:
        """Call a servo's `power_cycle`, `set_flag`, `calibrate`, `get` or `put`."""
        return self._ask("call", servo_id, method, arguments)

    def look(self, attribute: str) -> dict[int, Any]:
        """Return an attribute of every servo, such as `shaft` or `torque`."""
        return dict(self._ask("look", attribute))

    def _ask(self, *words: object) -> Any:
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        print(json.dumps(words), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())
