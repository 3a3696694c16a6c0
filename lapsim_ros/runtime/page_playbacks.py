"""Which page is shown which playback."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from lapsim_ros.core.ports import Ports
from lapsim_ros.core.task_files import errors_as_one_line
from lapsim_ros.core.types.health import Level
from lapsim_ros.runtime.playback import Playback
from lapsim_ros.ui.web.display import Display
from lapsim_ros.ui.web.page import Page


class Showing(NamedTuple):
    """A playback, and what draws it."""

    playback: Playback
    display: Display


class PagePlaybacks:
    """Holds one for each page at most. One that fails ends, and the practice goes on."""

    def __init__(self, ports: Ports, width: int) -> None:
        self.showing: dict[Page, Showing] = {}
        self.failed: set[Page] = set()
        self._ports = ports
        self._width = width

    def begin(self, page: Page, make: Callable[[], Playback]) -> None:
        """Show a page what `make` returns, in place of whatever it was shown."""
        self.end(page)
        with self._ending_on_failure(page):
            playback = make()
            self.showing[page] = Showing(playback, Display(playback.presenter, self._width))

    def advance(self, now: float) -> None:
        """Play on for each page that looks."""
        for page, (playback, _) in list(self.showing.items()):
            if page.shows == "playback":
                with self._ending_on_failure(page):
                    playback.advance(now)

    def draw(self, page: Page) -> bytes:
        """Return the picture of a page's playback, which a damaged run may not have."""
        with self._ending_on_failure(page):
            return self.showing[page].display.jpeg()
        return b""

    def end(self, page: Page) -> None:
        """Release a page's playback, if it has one."""
        self.failed.discard(page)
        if shown := self.showing.pop(page, None):
            shown.playback.close()
            shown.display.view.close()

    @contextmanager
    def _ending_on_failure(self, page: Page) -> Iterator[None]:
        try:
            with errors_as_one_line():
                yield
        except Exception as error:  # noqa: BLE001 - a damaged bag may fail in any way
            self.end(page)
            self.failed.add(page)
            # It names paths, so the page is not told.
            self._ports.log(f"cannot play for a page: {error}", Level.WARN)
