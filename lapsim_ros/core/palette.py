"""The colours that the endoscope, the window and the markers share, as 0..255 RGB."""

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.health import Level

Colour = tuple[int, int, int]

BACKGROUND = (13, 18, 25)
PANEL = (25, 33, 44)
LINE = (58, 71, 88)
TEXT = (240, 244, 248)
MUTED = (156, 170, 188)
GOOD = (74, 222, 128)
CAUTION = (255, 200, 60)
BAD = (255, 105, 97)
LEVELS = {Level.OK: GOOD, Level.WARN: CAUTION, Level.ERROR: BAD, Level.STALE: BAD}

# Blue and orange stay apart in every common kind of colour blindness.
SIDES = {Side.LEFT: (40, 190, 255), Side.RIGHT: (255, 140, 40)}
BOX = (62, 112, 134)
BOARD = (222, 226, 228)
IVORY = (205, 196, 176)
SHAFT = (38, 41, 48)
STEEL = (188, 197, 212)
GOLD = (235, 180, 50)
WHITE_PLASTIC = (250, 250, 245)
_OBJECTS = (
    (225, 45, 55),
    (250, 205, 20),
    (25, 165, 85),
    (40, 90, 230),
    (140, 60, 205),
    (255, 120, 185),
    (0, 150, 155),
    (135, 85, 45),
    (160, 210, 40),
    (20, 35, 110),
    (125, 15, 60),
    (70, 70, 70),
)


def object_colour(number: int) -> Colour:
    """Return one of a series of colours that tell an exercise's objects apart."""
    return _OBJECTS[number % len(_OBJECTS)]


def fractions(colour: Colour, alpha: float = 1.0) -> tuple[float, float, float, float]:
    """Return a colour as 0..1 RGBA."""
    red, green, blue = colour
    return red / 255, green / 255, blue / 255, alpha


def blend(first: Colour, second: Colour, share: float) -> Colour:
    """Return the colour `share` (0..1) of the way from the first to the second."""
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(first, second, strict=True))
    return red, green, blue
