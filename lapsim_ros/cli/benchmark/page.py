"""Time the graph when its camera is a browser's, and that browser shows the exercise."""

import itertools
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from websockets.sync.client import connect

from lapsim_ros.cli.benchmark import graph
from lapsim_ros.cli.benchmark.chromium import chromium_flags, write_camera_file
from lapsim_ros.cli.benchmark.trainer import trainer
from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.runtime.ros.stopwatch import Stopwatch
from lapsim_ros.vision.capture import VideoFile

LONGEST_SECONDS = 30.0  # of LIVE; the camera's raw file takes 14 MB a second
_CALIBRATION_SECONDS = 30.0
_PATIENCE_SECONDS = 90.0
_POLL_SECONDS = 0.25
# A trainee's clicks: start, and dismiss the lesson after calibration.
_GO_ON = """
if (document.getElementById("start")?.checkVisibility()) document.getElementById("start").click();
document.querySelector("dialog[open] button")?.click();
"""
_COUNT_PICTURES = """
const kind = ImageBitmapRenderingContext.prototype, show = kind.transferFromImageBitmap;
window.pictures = [];
kind.transferFromImageBitmap = function (it) { pictures.push(Date.now()); show.call(this, it); };
"""


def measure_page(chromium: str, video: Path, seconds: float, detector: str) -> dict[str, float]:
    """Run `lapsim run --web` with a video as the page's camera, and measure from LIVE."""
    namespace, seconds = graph.prepare_namespace(), min(seconds, LONGEST_SECONDS)
    words = ["run", "--web=0", "--task=structured", f"--detector={detector}"]
    with (
        tempfile.TemporaryDirectory() as folder,
        Stopwatch(namespace, graph.TIMED, [topics.DIRECTIVE]) as watch,
    ):
        camera = _camera_file(Path(folder), video, _CALIBRATION_SECONDS + seconds)
        with trainer([*words, f"--namespace={namespace}"], "the trainer ended") as running:
            give_up_at = time.time() + _PATIENCE_SECONDS + seconds

            def wait(until: Callable[[], Any]) -> Any:
                while not (found := until()):
                    running.check_alive()
                    if time.time() > give_up_at:
                        raise LapsimError(f"the page never went LIVE on {video}; try --only graph")
                    time.sleep(_POLL_SECONDS)
                    watch.drain()
                return found

            link = wait(lambda: re.search(r"http://\S+(?=\n)", running.output()))[0]
            with _browser(chromium, Path(folder), camera, link, wait) as evaluate:
                directives = watch.signals[topics.DIRECTIVE]
                wait(lambda: any(d.motion_allowed for d in directives) or evaluate(_GO_ON))
                evaluate(_COUNT_PICTURES)
                begin = time.time()
                wait(lambda: time.time() > begin + seconds)
                end, pictures = time.time(), evaluate("pictures.length")
                watch.drain()
    figures = graph.latencies(watch, begin, end) | {"pictures_fps": pictures / (end - begin)}
    kept = ("frame_to_setpoint_ms", "frame_to_setpoint_p95_ms", "tracked_fps", "pictures_fps")
    return {f"page_{name}": figures[name] for name in kept}


def _camera_file(folder: Path, video: Path, seconds: float) -> Path:
    with closing(VideoFile(video)) as source:
        frames = itertools.takewhile(lambda frame: frame.stamp < seconds, source.frames())
        return write_camera_file(folder / "camera.y4m", frames, source.rate)


@contextmanager
def _browser(
    chromium: str, folder: Path, camera: Path, link: str, wait: Callable[[Callable[[], Any]], Any]
) -> Iterator[Callable[[str], Any]]:
    """Open the page, and give a way to run a script in it. A driver would cost CPU of its own."""
    flags = [*chromium_flags(folder / "profile", camera), "--remote-debugging-port=0"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen([chromium, *flags], stdout=quiet, stderr=quiet) as process:
        try:
            file = folder / "profile" / "DevToolsActivePort"
            port, path = wait(lambda: file.exists() and file.read_text().split())
            with connect(f"ws://127.0.0.1:{port}{path}", proxy=None) as socket:

                def call(method: str, session: str = "", **params: object) -> Any:
                    request = {"id": 1, "method": method, "params": params}
                    socket.send(json.dumps(request | ({"sessionId": session} if session else {})))
                    answers = (json.loads(message) for message in socket)
                    return next(answer for answer in answers if "id" in answer).get("result", {})

                tab = call("Target.createTarget", url=link)["targetId"]
                session = call("Target.attachToTarget", targetId=tab, flatten=True)["sessionId"]
                yield (
                    lambda script: (
                        call("Runtime.evaluate", session, expression=script)
                        .get("result", {})
                        .get("value")
                    )
                )
                call("Browser.close")
        finally:
            process.terminate()
