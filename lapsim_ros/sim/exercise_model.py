"""Join an exercise's MJCF to a model of the box, for the physics and for the picture alike."""

from collections.abc import Collection
from xml.etree import ElementTree as ET

from lapsim_ros.core.errors import LapsimError

LOOKS = ("default", "asset", "worldbody")
SECTIONS = (*LOOKS, "equality", "contact", "tendon")
HIDDEN_GROUP = 3  # MuJoCo draws no geom of this group or a higher one

# Every model of the box has these classes, for an exercise to use.
CLASSES = f"""
    <default class="visual"><geom contype="0" conaffinity="0" mass="0"/></default>
    <default class="collision"><geom group="{HIDDEN_GROUP}"/></default>"""


def parse(mjcf: str) -> ET.Element:
    """Return an exercise's model, or raise `LapsimError` if it has more than its own things."""
    try:
        root = ET.fromstring(mjcf)
    except (ET.ParseError, TypeError) as error:
        raise LapsimError(f"the exercise's model is not XML ({error}); return MJCF text") from None
    if root.tag != "mujoco":
        raise LapsimError(f"the exercise's model is a <{root.tag}>; put it in <mujoco><worldbody>")
    for section in root:
        if section.tag not in SECTIONS:
            raise LapsimError(
                f"the exercise's model has <{section.tag}>; use only <{'>, <'.join(SECTIONS)}>"
            )
    for default in root.iterfind("default/*"):
        if default.tag != "default":
            raise LapsimError(
                f"the exercise's model has a default <{default.tag}> that would change the box "
                'too; put it in a <default class="...">'
            )
    for element in root.iter():
        if any(name.startswith("file") for name in element.attrib):
            raise LapsimError(
                f"the exercise's model has a <{element.tag}> from a file, which no bag would "
                "hold; write its data into the model"
            )
    for number, geom in enumerate(root.iterfind("worldbody//geom")):
        geom.attrib.setdefault("name", f"geom_{number}")
    return root


def free_bodies(mjcf: str) -> list[str]:
    """Return the names of the bodies that move, or raise `LapsimError` for another joint."""
    names = []
    for body in parse(mjcf).iter("body"):
        kinds = [joint.get("type") for joint in body.findall("joint")]
        kinds += ["free" for _ in body.findall("freejoint")]
        if kinds and (kinds != ["free"] or not body.get("name")):
            raise LapsimError(
                "the exercise's model has a body that moves but is not free, or has no name; "
                "give it a name and one <freejoint/>"
            )
        names += [body.attrib["name"] for _ in kinds]
    return names


def joined(box: str, mjcf: str, sections: Collection[str] = SECTIONS) -> ET.Element:
    """Return the box's model, with some sections of an exercise's after its own."""
    root = ET.fromstring(box)
    root.extend(section for section in parse(mjcf) if section.tag in sections)
    return root
