"""Letting go of a tool and taking it up again, without moving it."""

import numpy as np

from lapsim_ros.control.steering import Deflection

_SHUT = 0.25  # jaw at or below which an object may be held


class Clutch:
    """Freezes a tool while held; afterwards the hand steers on from wherever it then is."""

    def __init__(self) -> None:
        self._offset = np.zeros(4)
        self._last: Deflection | None = None
        self._frozen = False
        self._keeping_shut = False

    def update(self, hand: Deflection, *, held: bool) -> Deflection:
        """Return the deflection that the tool should follow."""
        place = np.array(hand[:4])
        if self._last and (held or self._frozen):
            self._offset = place - self._last[:4]
            self._frozen = held
            self._keeping_shut = self._last.jaw <= _SHUT
            return self._last
        # An object stays held until the hand has pinched again, however it came back.
        self._keeping_shut &= hand.jaw > _SHUT
        jaw = self._last.jaw if self._last and self._keeping_shut else hand.jaw
        self._last = Deflection._make([*(place - self._offset).tolist(), jaw])
        return self._last
