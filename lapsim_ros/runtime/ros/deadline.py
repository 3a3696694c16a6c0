"""End a process that is stuck in native code.

Such code may hold the GIL, so that no Python thread or signal handler can run, and a signal's own
action would lose the exit code. A POSIX timer that calls `_exit` has neither fault.
"""

import ctypes
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SIGEV_THREAD = 2
_librt = ctypes.CDLL("librt.so.1")


class _SigEvent(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_long),
        ("signal", ctypes.c_int),
        ("notify", ctypes.c_int),
        ("function", ctypes.c_void_p),
        ("rest", ctypes.c_byte * 40),  # Linux pads it to 64 bytes
    )


@contextmanager
def exit_if_stuck(seconds: int, exit_code: int) -> Iterator[None]:
    """Exit at once, with no clean-up, if the block takes longer than that."""
    sys.stdout.flush()
    sys.stderr.flush()
    function = ctypes.cast(_librt["_exit"], ctypes.c_void_p)
    event = _SigEvent(argument=exit_code, notify=_SIGEV_THREAD, function=function)
    timer = ctypes.c_void_p()
    if _librt.timer_create(time.CLOCK_MONOTONIC, ctypes.byref(event), ctypes.byref(timer)):
        yield  # the system has no timer to spare
        return
    once = (ctypes.c_long * 4)(0, 0, seconds, 0)  # an itimerspec: the interval, then the delay
    _librt.timer_settime(timer, 0, once, None)
    try:
        yield
    finally:
        _librt.timer_delete(timer)
