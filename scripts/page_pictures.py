"""Take the manual's pictures of the page in Chromium, with the virtual operator as the trainee."""

import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from PIL import Image

from lapsim_ros.cli.benchmark.trainer import LAPSIM

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "test"))

from support.browser import Browser, link_in  # noqa: E402 - the tests' own driver

_SCREEN = {"width": 1280, "height": 780, "deviceScaleFactor": 1, "mobile": False}
_PLAY = ("--task=targets", "--level=practice")


@contextmanager
def serving(folder: Path, *words: str) -> Iterator[str]:
    """Run `lapsim` with its page, and give the link."""
    log, environment = folder / "log", os.environ | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    with log.open("w") as output:
        command = [*LAPSIM, *words, "--web=0"]
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output)
    try:
        while not (link := link_in(log.read_text())) and process.poll() is None:
            time.sleep(0.2)
        yield link
    finally:
        process.terminate()
        process.wait()


def save(page: Browser, name: str, theme: str) -> None:
    """Save what the page shows in a theme."""
    features = [{"name": "prefers-color-scheme", "value": theme}]
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    time.sleep(0.3)
    picture = Image.open(io.BytesIO(page.driver.get_screenshot_as_png()))
    picture.save(ROOT / "docs" / "images" / f"page-{name}.webp", quality=85)


def main(folder: Path) -> None:
    """Go through the screens."""
    earlier = [*LAPSIM, "demo", "--fast", "--trials=6", "--seed=3", *_PLAY]
    subprocess.run(earlier, cwd=folder, check=True)
    with closing(Browser(folder / "profile")) as page:
        page.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", _SCREEN)
        with serving(folder, "run") as link:
            page.driver.get(link)
            page.wait_for_text("Start here")
            save(page, "start", "light")
        with serving(folder, "demo", *_PLAY) as link:
            page.driver.get(link)
            page.click("Help")
            save(page, "steering", "light")
            page.click("Close")
            page.wait_for_text("3 / 8")
            save(page, "exercise", "dark")
            page.wait_for(lambda: page.find("Report").get_attribute("href"))
            save(page, "result", "dark")
            page.click("Progress")
            page.wait_for_text("Attempt", "#curves")
            save(page, "progress", "light")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
