"""The web node among real nodes on a virtual clock, and a page that is played by a program."""

import http.client
import json
import struct
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from lapsim_ros.core import topics
from lapsim_ros.nodes.web import WebNode
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.plan import make_plan

DEADLINE = 120.0


class Client:
    """Plain requests, with the cookie that the link gives."""

    def __init__(self, link, tls=None):
        self.address, self.tls, self.cookie = urlsplit(link), tls, ""
        self.origin = f"{self.address.scheme}://{self.address.netloc}"
        self.welcome = self.get(f"/?{self.address.query}")
        self.cookie = self.welcome.getheader("Set-Cookie").partition(";")[0]

    def get(self, path, **headers):
        kind = partial(http.client.HTTPSConnection, context=self.tls)
        connection = (kind if self.tls else http.client.HTTPConnection)(self.address.netloc)
        connection.request("GET", path, headers={"Cookie": self.cookie} | headers)
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def socket(self, path="/socket", **options):
        usual = {"origin": self.origin, "additional_headers": {"Cookie": self.cookie}}
        address = self.origin.replace("http", "ws", 1) + path
        return connect(address, proxy=None, ssl=self.tls, max_queue=None, **(usual | options))


class Page:
    """`view` is all that it has been sent. It gives signs of life unless it is `silent`."""

    def __init__(self, socket):
        self.socket = socket
        self.view, self.pictures, self.updates = {}, [], 0
        self.keys, self.shows, self.silent, self.acknowledges = [], "exercise", False, True

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def start(self, exercise="targets", name="Ada", steering="keyboard"):
        self.send("start", name=name, exercise=exercise, level="practice", input=steering)

    def keep_up(self):
        """Take what has come. The answer to a sign of life shows that the server has it all."""
        with suppress(ConnectionClosed):
            if not self.silent:
                time.sleep(0.012)  # or the rate limit would end it
                self.send("input", sent=time.monotonic(), keys=self.keys, shows=self.shows)
                while (message := self.socket.recv(DEADLINE)) != ".":
                    self._take(message)

    def _take(self, message):
        end = 4 + struct.unpack_from("<I", message)[0]
        self.view |= json.loads(message[4:end])
        self.pictures += filter(None, [message[end:]])
        self.updates += 1
        if self.acknowledges:
            self.send("received")


class FilmedWebNode(WebNode):
    def __init__(self, ports, settings):
        self.frames = []
        super().__init__(ports, settings)

    def send_picture(self, jpeg, stamp):
        self.frames.append((jpeg, stamp))


class Lab(ExitStack):
    def __init__(self, out, tls=None, late=(), **options):
        super().__init__()
        options = {"web": "0", "out": str(out), "without": "hand_tracker,viewer"} | options
        plan = make_plan("run", options)
        settings = replace(plan.nodes.pop("web"), width=320)
        self.late = {name: plan.nodes.pop(name) for name in late}
        self.scheduler = in_process.start(plan)
        self.callback(self.scheduler.shut_down)
        self.node = self.scheduler.add("web", FilmedWebNode, settings)
        self.probe, self.pages, self._last = self.scheduler.ports("probe"), [], {}
        self.scheduler.tap(lambda topic, signal: self._last.update({topic.name: signal}))
        self.client = Client(self.node.server.link, tls)

    def __getitem__(self, topic):
        return self._last.get(topic.name)

    @property
    def phase(self):
        return self[topics.TASK_STATUS] and self[topics.TASK_STATUS].phase

    def open_page(self, name="first"):
        self.pages.append(
            page := Page(self.enter_context(self.client.socket(f"/socket?page={name}")))
        )
        self.until(lambda: page.view)
        return page

    def until(self, condition):
        deadline = time.monotonic() + DEADLINE
        while not (value := condition()):
            assert time.monotonic() < deadline, "the condition never came true"
            for page in self.pages:
                page.keep_up()
            self.scheduler.run(0.04)
        return value

    def run(self, seconds):
        end = self.scheduler.elapsed + seconds
        self.until(lambda: self.scheduler.elapsed >= end)
