"""The `web` node: serves the page, feeds its camera and keys to the graph, and shows the graph."""

import os
import secrets
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from lapsim_ros.analysis.history import History
from lapsim_ros.analysis.progress import Progress
from lapsim_ros.core import topics
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.names import LONGEST_NAME, tidy_name
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.health import Level
from lapsim_ros.core.types.standard import Bool
from lapsim_ros.core.types.task import Phase
from lapsim_ros.core.user_path import user_path
from lapsim_ros.runtime.page_playbacks import PagePlaybacks
from lapsim_ros.runtime.playback import Playback
from lapsim_ros.runtime.priority import lower_priority
from lapsim_ros.runtime.situation_feed import SituationFeed
from lapsim_ros.ui.bindings import Action
from lapsim_ros.ui.controls import SERVICES
from lapsim_ros.ui.cues import Cue
from lapsim_ros.ui.presenter import Presenter
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.web.catalogue import Catalogue
from lapsim_ros.ui.web.display import Display
from lapsim_ros.ui.web.page import Page
from lapsim_ros.ui.web.server import Server, Urgent
from lapsim_ros.ui.web.settings import TOKEN_VARIABLE, WebSettings
from lapsim_ros.ui.web.steering import Steering

if TYPE_CHECKING:
    from lapsim_ros.runtime.ros.ports import RosPorts

_NICENESS = 2
_SWITCH_SECONDS = 0.0005  # that a camera frame may wait for the interpreter; Python's own is 0.005


class WebNode:
    """Obeys the open pages and keeps them up to date, once for each call of `frame`."""

    def __init__(self, ports: Ports, settings: WebSettings) -> None:
        self._ports = ports
        self._settings = settings
        self._situation = situation = Situation(input=settings.input, on_page=True)
        SituationFeed(ports, situation)
        self._presenter = Presenter(ports, situation, self._play)
        self._live = Display(self._presenter, settings.width)
        self._catalogue = Catalogue(situation, settings)
        self._history = History(user_path(settings.runs))
        self._steering = Steering()
        self._pages: list[Page] = []
        self._playbacks = PagePlaybacks(ports, settings.width)
        self._visited = False
        self._may_be_unattended = True  # as after a restart of this node, in the middle of play
        estop = ports.publisher(topics.ESTOP)
        urgent = Urgent(self._on_frame, lambda: estop.publish(Bool(True)))
        token = os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe()
        self.server = Server(settings, token, Progress(self._history), urgent)
        ports.on_shutdown(self._close)
        self._live.view.prepare()
        self.schedule(self.frame)

    def schedule(self, frame: Callable[[], None]) -> None:
        """Have the frames drawn."""
        self._ports.every(1 / self._settings.rate, frame)

    def send_picture(self, jpeg: bytes, stamp: float) -> None:
        """Publish a camera frame, from the server's thread. Only ROS carries JPEG."""

    def frame(self) -> None:
        """Act on what the pages have said, and send each what has changed."""
        now, presenter = self._ports.steady(), self._presenter
        self._situation.aids = self._situation.setting("viewer.aids", True)
        self._history.simulated = self._situation.simulated
        catalogue = self._catalogue.state()
        self._take_arrivals()
        for page in self._pages:
            while page.requests:
                self._obey(page, page.requests.popleft(), now)
        for page in [page for page in self._pages if page.closed]:
            self._pages.remove(page)
            self._playbacks.end(page)
        self._steering.follow(self._pages, now)
        if self._settings.page_inputs:
            self._steer(now)
        presenter.update()
        self._playbacks.advance(now)
        for page in self._pages:
            self._show(page, catalogue, now)
        self._ports.report(Level.OK, "serving", pages=len(self._pages))

    def _take_arrivals(self) -> None:
        while self.server.arrivals:
            self._pages.append(self.server.arrivals.popleft())
        if self._pages and self._situation.replay and not self._visited:
            self._visited = True
            self._presenter.act(Action.RESTART)  # It has been playing to nobody.

    def _steer(self, now: float) -> None:
        self._presenter.steer(self._steering.take_keys(now))
        self._may_be_unattended &= self._situation.status is None or self._situation.live
        if self._may_be_unattended or not self._steering.attended(now):
            self._presenter.controls.keep_paused()
        if self._steering.is_abandoned(now) and self._situation.result is None:
            self._presenter.act(Action.STOP)

    def _obey(self, page: Page, request: dict[str, Any], now: float) -> None:
        match request["type"]:
            case "received":
                page.note_receipt()
            case "input":
                page.note_input(request, now)
            case "act" if request["action"] is Action.EMERGENCY_STOP:
                self._presenter.act(Action.EMERGENCY_STOP)
            case "act" if presenter := self._presenter_for(page):
                presenter.act(request["action"])
            case "seek" if presenter := self._presenter_for(page):
                presenter.controls.seek(request["share"])
            case "steer" | "start" if self._steering.may_take(page, self._situation.phase, now):
                self._steering.page = page
                if request["type"] == "start":
                    self._start(request)
            case "demonstrate" | "replay":
                self._playbacks.begin(page, lambda: self._playback_for(page, request))
            case "close_playback":
                self._playbacks.end(page)

    def _presenter_for(self, page: Page) -> Presenter | None:
        """Return what a page's buttons act on, if on anything."""
        if shown := self._playbacks.showing.get(page):
            return shown.playback.presenter
        steers = page is self._steering.page and page not in self._playbacks.failed
        return self._presenter if steers else None

    def _start(self, request: dict[str, Any]) -> None:
        if (offer := self._catalogue.offers.get(request["exercise"])) is None:
            return
        self._may_be_unattended = False
        choice = {"task": offer.task, "level": tidy_name(request["level"])}
        inputs = self._settings.page_inputs
        if len(inputs) > 1 and request["input"] in inputs:
            choice["input"] = request["input"]
        self._presenter.starter.start(tidy_name(request["name"])[:LONGEST_NAME], choice)

    def _playback_for(self, page: Page, request: dict[str, Any]) -> Playback:
        if request["type"] == "replay" and (folder := self._history.folder(request["run"])):
            return Playback.replay(folder, page.cues.append)
        if offer := self._catalogue.offers.get(request.get("exercise", "")):
            return Playback.demonstration(offer.task, request["level"], page.cues.append)
        raise LapsimError("a page asked to play what is not there; reload it")

    def _show(self, page: Page, catalogue: dict[str, Any], now: float) -> None:
        situation, shown = self._situation, self._playbacks.showing.get(page)
        if not page.has_room(now) or (shown and not shown.playback.ready):
            return
        state = (shown.display if shown else self._live).state() | {
            "role": self._steering.role_of(page),
            "may_steer": self._steering.may_take(page, situation.phase, now),
            "has_attempt": situation.status is not None,
            "attempt_waits": situation.phase is Phase.PAUSED,
            "has_servos": situation.servos is not None,
            "playback": shown.playback.kind if shown else "",
            "playback_failed": page in self._playbacks.failed,
        }
        if shown:
            jpeg = self._playbacks.draw(page)
        else:
            looks = page.shows == "exercise" and not state["calibration"]
            jpeg = self._live.jpeg() if looks else b""
        page.update(catalogue | state, jpeg, now)

    def _on_frame(self, page_name: str, jpeg: bytes, age: float) -> None:
        page = self._steering.page
        if page and page.name == page_name and "hands" in self._settings.page_inputs:
            self.send_picture(jpeg, max(0.0, self._ports.now() - age))

    def _play(self, cue: Cue) -> None:
        for page in self._pages:
            if page.shows == "exercise":
                page.cues.append(cue)

    def _close(self) -> None:
        self.server.close()
        for page in self._pages:
            self._playbacks.end(page)
        self._live.view.close()


class _RosWeb(WebNode):
    """The node on ROS, where the camera's frames go to the tracker as they came."""

    _ports: "RosPorts"

    def __init__(self, ports: "RosPorts", settings: WebSettings) -> None:
        from lapsim_ros.runtime.ros.jpeg_publisher import JpegPublisher

        self._jpegs = JpegPublisher(ports) if "hands" in settings.page_inputs else None
        ports.read_in_batches(1 / settings.rate, then=self.frame)
        super().__init__(ports, settings)
        for service in SERVICES:
            ports.prepare_call(service)
        ports.prepare_to_set("referee")
        lower_priority(_NICENESS, spared=self.server.thread.native_id)
        # Not logged, since ROS keeps its log in files and publishes it.
        print(f"Open the trainer at {self.server.link}", flush=True)

    def schedule(self, frame: Callable[[], None]) -> None:
        """Leave it to the batches of messages, each of which is followed by a frame."""

    def send_picture(self, jpeg: bytes, stamp: float) -> None:
        if self._jpegs:
            self._jpegs.publish(jpeg, stamp)


def main() -> int:
    """Run the node."""
    from lapsim_ros.runtime.ros.process import run_node

    sys.setswitchinterval(_SWITCH_SECONDS)
    return run_node("web", WebSettings, _RosWeb)


if __name__ == "__main__":
    raise SystemExit(main())
