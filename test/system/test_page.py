"""The whole product in a real browser, as a trainee uses it."""

import csv
import json
import math
import threading
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import numpy as np
import pytest

from lapsim_ros import api
from lapsim_ros.cli.benchmark.chromium import write_camera_file
from lapsim_ros.control.teleop import RATES
from lapsim_ros.core import topics
from lapsim_ros.core.topics import Delivery
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.task import Phase
from lapsim_ros.recording.run_folder import attempt_folders, open_run
from lapsim_ros.vision.capture import read_video
from support.browser import NO_BROWSER, Browser, has_browser, link_in

pytestmark = [pytest.mark.graph, pytest.mark.skipif(not has_browser(), reason=NO_BROWSER)]

NAME = "=Zoë <img src=x>"
# For yaw, pitch and insertion, the key that lowers it and the key that raises it.
KEYS = {
    Side.LEFT: (("d", "a"), ("s", "w"), ("q", "e")),
    Side.RIGHT: (("right", "left"), ("down", "up"), ("u", "i")),
}
CLOSING_CODE = """
const [message, done] = arguments, socket = new WebSocket(`ws://${location.host}/socket`);
socket.onopen = () => socket.send(message.repeat(6000));
socket.onclose = ({code}) => done(code);
"""
OPENS = """
const [address, done] = arguments, socket = new WebSocket(address);
socket.onopen = () => done(true);
socket.onclose = () => done(false);
"""


@pytest.fixture
def browser(ros, tmp_path):
    with ExitStack() as stack:

        def start(camera=None, flags=()):
            made = Browser(tmp_path / "profile", camera, flags, idle=lambda: ros.spin(0.15))
            return stack.enter_context(closing(made))

        yield start


@pytest.fixture
def serve(ros, trainer, tmp_path):
    def start(*words):
        return trainer("run", "--web=0", *words, XDG_DATA_HOME=str(tmp_path / "data"))

    return start


@contextmanager
def another_site(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def visit(page, run):
    link = run.ros.wait_for(lambda: link_in(run.process.output()))
    page.driver.get(link)
    page.wait_for_text("Choose an exercise")


@pytest.fixture
def camera(shared_data, tmp_path):
    """two_hands.mp4 without its long wait, and at 15 fps, which leaves a slow machine room."""
    frames = islice(read_video(shared_data / "hands" / "two_hands.mp4"), 0, None, 2)
    kept = (frame for frame in frames if not 20 < frame.stamp < 35.6)
    yield (file := write_camera_file(tmp_path / "camera.y4m", kept, rate=15))
    file.unlink()


@pytest.mark.slow
def test_real_hands_calibrate_and_move_both_tools_and_a_reload_loses_nothing(
    ros, serve, browser, camera, tmp_path
):
    states = ros.collect(topics.JOINT_STATES)
    run, page = serve(), browser(camera)
    visit(page, run)
    page.type_name(NAME)
    page.click("Beginner")
    page.click("Start Beginner")
    page.wait_for_text("How your hands steer")
    page.click("Begin with Targets")
    run.wait_until_live(attempt=2)
    assert (run.status.trial.task, run.status.trial.participant) == ("targets", NAME)
    page.wait_for_text(NAME, "#exercise-title")
    states.clear()
    yaws = lambda: [state.position[::5] for state in states]  # noqa: E731
    ros.wait_for(lambda: states and (np.ptp(yaws(), axis=0) > 0.03).all())
    assert page.text("#hand-signs").split() == ["Left", "Right"]

    page.driver.refresh()
    run.wait_for_phase(Phase.PAUSED, attempt=2)
    page.wait_for(lambda: page.text("#hand-signs").split() == ["Left", "Right"])
    page.click("Go on")
    run.wait_until_live(attempt=2)

    page.click("Exercises")
    page.click("Keyboard")
    page.click("Start Targets")
    page.click("Start")
    run.wait_until_live(attempt=3)
    page.wait_for_text("Left jaws")
    page.wait_for(lambda: page.run("return camera.srcObject === null"))

    assert page.errors() == []
    run.process.terminate()
    assert ros.exit_code(run.process) == 0
    assert len(list((tmp_path / "data").rglob("calibrations/participants/*.yaml"))) == 1
    for folder in attempt_folders(run.out):
        with open_run(folder) as saved:
            assert not [name for name in saved.bag.counts if "camera" in name]
    assert "token" not in "".join(json.dumps(result) for result in run.results())


def touch_the_targets(ros, run, page):
    """Tap the keys for as long as each joint needs, look, and tap again."""
    scenes = ros.collect(topics.SCENE, delivery=Delivery.NEWEST)
    models, boxes = ros.collect(topics.SCENE_MODEL), ros.collect(topics.DESCRIPTION)
    ros.wait_for(lambda: scenes and models and boxes)
    balls = [shape.position for shape in models[-1].shapes if shape.name.startswith("target")]
    while (status := run.status).phase is not Phase.FINISHED:
        if status.phase is Phase.PAUSED:  # A starved browser is taken to be gone.
            page.press("space")
        index = min(status.totals.objects_completed, len(balls) - 1)
        side, box = (Side.LEFT, Side.RIGHT)[index % 2], boxes[-1]
        tool = scenes[-1].tool(side)
        goal = box.to_joints(api.command_for(box, side, balls[index], jaw=0.5))
        taps = sorted(
            (abs(to - at) / rate, keys[to > at])
            for to, at, rate, keys in zip(goal, tool.setpoint, RATES, KEYS[side], strict=False)
            if abs(to - at) / rate > 0.035 and math.dist(tool.contact, balls[index]) > 0.004
        )
        began = ros.ports.steady()
        for seconds, key in taps:
            page.key(key, "keyDown")
            if seconds < 0.1:
                page.key(key, "keyUp")
        for seconds, key in taps:
            ros.spin(began + 0.8 * seconds - ros.ports.steady())
            page.key(key, "keyUp")
        ros.spin(0.25)


def test_targets_are_completed_by_keyboard_and_found_after_a_restart(ros, serve, browser, tmp_path):
    run = serve("--without=hand_tracker")
    page = browser(flags=["--use-fake-device-for-media-stream=device-count=0"])
    visit(page, run)
    page.type_name(NAME)
    page.click("Start Targets")
    page.wait_for_text("No camera was found")
    page.click("Use the keyboard")
    page.click("Start Targets")
    page.click("Start")
    run.wait_until_live()
    page.wait_for_text("Left jaws")
    touch_the_targets(ros, run, page)
    page.wait_for_text("Your first result", "#result")
    assert "Complete" in page.text("#result")
    page.wait_for(lambda: page.find("Report").get_attribute("href"))
    assert page.errors() == []
    run.process.terminate()
    assert ros.exit_code(run.process) == 0
    page.wait_for_text("The trainer does not answer")
    [result] = run.results()
    time = f"{result['active_seconds']:.1f} s"

    run = serve("--input=keyboard", "--task=wire", "--level=practice")
    visit(page, run)
    page.errors()  # of the last trainer's end
    page.find("Start Wire")
    page.type_name(NAME.upper())
    page.wait_for_text(f"Best {time}")
    page.click("Progress")
    page.wait_for_text(time, "#attempts")
    assert page.run("return document.querySelectorAll('#curves circle.best').length") == 4
    downloads = {"behavior": "allow", "downloadPath": str(tmp_path)}
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
    page.click("Download CSV")
    ros.wait_for((table := tmp_path / "lapsim-progress.csv").exists)
    [row] = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert (row["participant"], row["input"], row["completed"]) == (f"'{NAME}", "keyboard", "8")
    report = page.find("Report").get_attribute("href")

    page.click("Replay")
    page.click("Pause")
    page.wait_for_text("Play", "#play")
    page.run("seek.value = seek.max; seek.dispatchEvent(new Event('input'))")
    page.wait_for_text("8 / 8", "#figures")
    assert page.errors() == []

    page.driver.get(report)
    assert NAME in page.text()


def test_a_bad_token_a_foreign_origin_and_an_oversize_message_are_refused(ros, browser, tmp_path):
    node, page = ros.node("web", {"port": 0}), browser()
    link = ros.wait_for(lambda: link_in(node.output()))
    address = link.partition("/?")[0]
    socket = address.replace("http", "ws") + "/socket"
    page.driver.get(f"{address}/?token=wrong")
    page.wait_for_text("You need the trainer's link")
    page.driver.get(link)
    page.wait_for_text("Waiting for the simulator")
    assert page.driver.current_url == f"{address}/"
    assert page.driver.execute_async_script(CLOSING_CODE, "x") == 1009
    assert page.driver.execute_async_script(OPENS, socket)
    # Another server on this machine is another origin, yet its requests carry our cookie.
    with another_site(tmp_path) as other:
        page.driver.get(other)
        assert not page.driver.execute_async_script(OPENS, socket)
    assert (node.poll(), "Traceback" in node.output()) == (None, False)
