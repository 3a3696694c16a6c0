"""Notice when the trainer is suspended, as by Ctrl-Z."""

import signal

import psutil


class JobControl:
    """Detects that the job is suspended, and keeps this process running to hear a stop."""

    def __init__(self) -> None:
        self._parent = psutil.Process().parent()
        self._signalled = False
        signal.signal(signal.SIGTSTP, self._on_signal)
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # a log line must not suspend it either

    def was_suspended(self) -> bool:
        """Tell whether the job was suspended since the last call, or the parent still is."""
        signalled, self._signalled = self._signalled, False
        return signalled or self._parent_is_stopped()

    def _parent_is_stopped(self) -> bool:
        try:
            return self._parent is not None and self._parent.status() == psutil.STATUS_STOPPED
        except psutil.Error:
            return False

    def _on_signal(self, _number: int, _frame: object) -> None:
        self._signalled = True
