"""Parameters of the `recorder` node."""

import re
from dataclasses import dataclass
from pathlib import Path

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import param

RUNS_FOLDER = Path("runs")

_TOPIC_NAME = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)


@dataclass(frozen=True)
class RecorderSettings:
    """What is kept, and where."""

    out: str = param("", "The run folder; empty for a new, dated one under ./runs")
    camera: bool = param(False, "Record the camera's pictures too; they show the operator")
    topics: tuple[str, ...] = param((), "More topics to record, such as a lab's own")
    wait_for_referee: bool = param(
        False, "Write nothing until a referee speaks, so that a refused start leaves no folder"
    )

    def __post_init__(self) -> None:
        for topic in self.topics:
            if not _TOPIC_NAME.fullmatch(topic):
                raise LapsimError(f"'{topic}' is no ROS topic name; write one like /force/wrench")
