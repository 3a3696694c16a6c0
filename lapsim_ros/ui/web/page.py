"""One open page: what it has asked for, and what it has been sent."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any

from lapsim_ros.ui.cues import Cue
from lapsim_ros.ui.web.messages import write_update

_MOST_ON_THE_WAY = 3  # updates
_LONGEST_ON_THE_WAY = 0.1  # s; once one takes longer, the next waits until it has arrived
_MOST_REQUESTS = 256
_MOST_CUES = 2  # More than these would be sounded too late.


class Page:
    """The server's thread adds to `requests` and sets `closed`. The rest is the node's."""

    def __init__(self, name: str, send: Callable[[bytes], object]) -> None:
        """`name` is the same again after a reload."""
        self.name = name
        self.requests: deque[dict[str, Any]] = deque(maxlen=_MOST_REQUESTS)
        self.closed = False
        self.heard_at = -math.inf
        self.shows = ""  # exercise, playback, or nothing that has a picture
        self.keys: set[str] = set()
        self.tapped: set[str] = set()  # down at some time since the node last looked
        self.cues: deque[Cue] = deque(maxlen=_MOST_CUES)
        self._send = send
        self._on_the_way: deque[float] = deque()  # when each was sent
        self._state: dict[str, Any] = {}
        self._jpeg = b""

    def note_input(self, request: dict[str, Any], now: float) -> None:
        """Take the page's sign of life, with its keys."""
        self.heard_at, self.shows, self.keys = now, request["shows"], set(request["keys"])
        self.tapped |= self.keys

    def note_receipt(self) -> None:
        """Count an update as arrived."""
        if self._on_the_way:
            self._on_the_way.popleft()

    def has_room(self, now: float) -> bool:
        """Tell whether to send now. TCP drops nothing, so a slow link is spared from here."""
        waiting = self._on_the_way
        return not waiting or (
            len(waiting) < _MOST_ON_THE_WAY and now - waiting[0] < _LONGEST_ON_THE_WAY
        )

    def update(self, state: dict[str, Any], jpeg: bytes, now: float) -> None:
        """Send whatever differs from what the page has."""
        changes = {
            name: value
            for name, value in state.items()
            if name not in self._state or self._state[name] != value
        }
        if self.cues:
            changes["tunes"] = [cue.value for cue in self.cues]
            self.cues.clear()
        picture = b"" if jpeg is self._jpeg else jpeg
        self._state, self._jpeg = state, jpeg
        if changes or picture:
            self._on_the_way.append(now)
            self._send(write_update(changes, picture))
