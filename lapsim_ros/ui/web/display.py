"""What a page is sent of one situation: the view model, its keys, and the endoscope as JPEG."""

from typing import Any

from lapsim_ros.core.conversions.images import jpeg_of
from lapsim_ros.core.types.task import Phase
from lapsim_ros.ui import bindings
from lapsim_ros.ui.endoscope.board_texture import Pixels
from lapsim_ros.ui.endoscope.view import View
from lapsim_ros.ui.presenter import Presenter

_JPEG_QUALITY = 82


class Display:
    """Draws only when asked, and encodes each picture once for all pages."""

    def __init__(self, presenter: Presenter, width: int) -> None:
        self.presenter = presenter
        self.view = View(presenter.situation)
        self._room = (width, width)
        self._encoded: tuple[Pixels | None, bytes] = (None, b"")

    def state(self) -> dict[str, Any]:
        """Return what to show and which keys act, by the names in `static/types.js`."""
        situation = self.presenter.situation
        return vars(self.presenter.view_model()) | {
            "paused": situation.phase is Phase.PAUSED,
            "input": situation.input,
            "shortcuts": bindings.shortcuts(situation),
            "held_keys": bindings.held_keys(situation),
            "key_help": bindings.help_sections(situation),
        }

    def jpeg(self) -> bytes:
        """Return the endoscope's picture: the same object until it changes, and empty if none."""
        pixels = self.view.picture(self._room)
        if pixels is not None and pixels is not self._encoded[0]:
            self._encoded = pixels, jpeg_of(pixels, _JPEG_QUALITY)
        return self._encoded[1]
