"""Every topic and service of the graph. Names are relative to the trainer's namespace."""

from dataclasses import dataclass
from enum import Enum
from typing import Generic, TypeVar

from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.calibration import Calibration, CalibrationStatus
from lapsim_ros.core.types.choice import TaskChoice
from lapsim_ros.core.types.commands import RigMeasurement, ToolCommand
from lapsim_ros.core.types.description import Description
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.hands import Hands
from lapsim_ros.core.types.health import Diagnostics, NodeSettings
from lapsim_ros.core.types.model import SceneModel
from lapsim_ros.core.types.objects import ObjectStates
from lapsim_ros.core.types.replay import ReplayControl, ReplayStatus
from lapsim_ros.core.types.scene import Scene
from lapsim_ros.core.types.scoring import TaskMarks, TaskMetrics
from lapsim_ros.core.types.servos import ServoState
from lapsim_ros.core.types.standard import Bool, Image, JointState, Joy
from lapsim_ros.core.types.task import TaskEvent, TaskResult, TaskStatus

T = TypeVar("T")


class Delivery(Enum):
    """Which messages a subscriber gets. All are sent reliably."""

    NEWEST = "newest"  # a slow reader skips to the latest
    LATCHED = "latched"  # a late reader also gets each publisher's last
    LOSSLESS = "lossless"  # a slow reader gets every one


@dataclass(frozen=True)
class Topic(Generic[T]):
    """A name, the signal that it carries, and how that is delivered."""

    name: str
    signal: type[T]
    delivery: Delivery = Delivery.NEWEST


def full_name(namespace: str, name: str) -> str:
    """Return the absolute name of a topic or node."""
    if name.startswith("/"):
        return name
    return "/" + f"{namespace.strip('/')}/{name}".lstrip("/")


def _sided(name: str, signal: type[T]) -> dict[Side, Topic[T]]:
    return {side: Topic(f"{side}/{name}", signal) for side in Side}


CAMERA_IMAGE = Topic("camera/image_raw", Image)
CAMERA_JPEG = "camera/image_raw/compressed"  # sensor_msgs/CompressedImage; only ROS carries it
HANDS = Topic("hands", Hands)
FLEXION = _sided("flexion", JointState)
CALIBRATION = Topic("calibration", Calibration, Delivery.LATCHED)
CALIBRATION_IN_USE = Topic("calibration/in_use", Calibration, Delivery.LATCHED)
CALIBRATION_STATUS = Topic("calibration/status", CalibrationStatus, Delivery.LATCHED)
CLUTCH = Topic("clutch", Bool, Delivery.LOSSLESS)
KEYS = Topic("keys", Joy, Delivery.LOSSLESS)
JOY = Topic("joy", Joy)
COMMAND = _sided("command", ToolCommand)

DESCRIPTION = Topic("description", Description, Delivery.LATCHED)
SETPOINT = _sided("setpoint", ToolCommand)
JOINT_STATES = Topic("joint_states", JointState)
SCENE = Topic("scene", Scene, Delivery.LOSSLESS)
SCENE_MODEL = Topic("scene/model", SceneModel, Delivery.LATCHED)
OBJECTS = Topic("scene/objects", ObjectStates, Delivery.LOSSLESS)
ENDOSCOPE_IMAGE = Topic("endoscope/image_raw", Image)
ENDOSCOPE_INFO = "endoscope/camera_info"  # sensor_msgs/CameraInfo; only ROS carries it
MARKERS = "markers"  # visualization_msgs/MarkerArray; only ROS carries it

DIRECTIVE = Topic("task/directive", Directive, Delivery.LATCHED)
CHOICE = Topic("task/choice", TaskChoice, Delivery.LATCHED)
CHOICE_IN_USE = Topic("task/choice/in_use", TaskChoice, Delivery.LATCHED)
TASK_STATUS = Topic("task/status", TaskStatus, Delivery.LATCHED)
TASK_EVENTS = Topic("task/events", TaskEvent, Delivery.LOSSLESS)
TASK_METRICS = Topic("task/metrics", TaskMetrics, Delivery.LATCHED)
TASK_MARKS = Topic("task/marks", TaskMarks, Delivery.LATCHED)
TASK_RESULT = Topic("task/result", TaskResult, Delivery.LATCHED)

MEASURED = _sided("measured", RigMeasurement)
SERVO_STATE = Topic("servos/state", ServoState, Delivery.LATCHED)
ESTOP = Topic("servos/estop", Bool, Delivery.LOSSLESS)

REPLAY_STATUS = Topic("replay/status", ReplayStatus, Delivery.LATCHED)
REPLAY_CONTROL = Topic("replay/control", ReplayControl, Delivery.LOSSLESS)

SETTINGS = Topic("settings", NodeSettings, Delivery.LATCHED)
DIAGNOSTICS = Topic("/diagnostics", Diagnostics, Delivery.LOSSLESS)

# Services, all std_srvs/Trigger.
PAUSE = "task/pause"
RESUME = "task/resume"
RETRY = "task/retry"
RECALIBRATE = "task/recalibrate"
STOP = "task/stop"
NEXT_PARTICIPANT = "task/next_participant"
ENABLE_SERVOS = "servos/enable"
DISABLE_SERVOS = "servos/disable"
STOP_SERVOS = "servos/stop"
RESET_SERVOS = "servos/reset"
HOME_SERVOS = "servos/home"
