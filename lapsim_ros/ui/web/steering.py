"""Which of the open pages steers, and whether it is still there."""

import math
from collections.abc import Sequence
from enum import Enum, auto

from lapsim_ros.core.types.task import Phase
from lapsim_ros.ui.web.page import Page

_KEY_LIFETIME = 0.3  # s of silence after which its keys count as let go
_PAUSE_AFTER = 1.0  # s of silence; a browser that stumbles for less should not end up paused
_ABANDONED_AFTER = 30 * 60.0  # s


class Role(Enum):
    """What a page is to the attempt."""

    STEERS = auto()
    WATCHES = auto()  # another page steers
    FREE = auto()  # none does


class Steering:
    """One page steers. It keeps that right through a reload, unless another takes over."""

    def __init__(self) -> None:
        self.page: Page | None = None
        self._attended_at = math.inf

    def follow(self, pages: Sequence[Page], now: float) -> None:
        """Give the steering back to a page that was reloaded or cut off. `pages` go by age.

        A duplicated tab has the same name too, so the first must be gone.
        """
        if (page := self.page) and (page.closed or now - page.heard_at > _PAUSE_AFTER):
            self.page = next((each for each in pages[::-1] if each.name == page.name), page)
        if self.attended(now):
            self._attended_at = now

    def is_abandoned(self, now: float) -> bool:
        """Tell, once, that nobody has attended for so long that recording should end."""
        abandoned = now - self._attended_at > _ABANDONED_AFTER
        if abandoned:
            self._attended_at = math.inf
        return abandoned

    def role_of(self, page: Page) -> Role:
        """Return what a page is now."""
        if page is self.page:
            return Role.STEERS
        return Role.WATCHES if self.page and not self.page.closed else Role.FREE

    def may_take(self, page: Page, phase: Phase | None, now: float) -> bool:
        """Tell whether a page may steer. Nobody loses the tools in the middle of an attempt."""
        in_play = phase in (Phase.SETUP, Phase.READY, Phase.RUNNING) and self.attended(now)
        return page is self.page or not in_play

    def attended(self, now: float) -> bool:
        """Tell whether the steering page is there, and shows the exercise."""
        return self._heard_within(_PAUSE_AFTER, now)

    def take_keys(self, now: float) -> set[str]:
        """Return the keys that are down, or have been since the last call."""
        if self.page is None:
            return set()
        keys, self.page.tapped = self.page.keys | self.page.tapped, set()
        return keys if self._heard_within(_KEY_LIFETIME, now) else set()

    def _heard_within(self, seconds: float, now: float) -> bool:
        page = self.page
        if page is None or page.closed:
            return False
        return page.shows == "exercise" and now - page.heard_at <= seconds
