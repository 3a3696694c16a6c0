"""Recorded runs for tests: scripted ones, which cost little, and one of the virtual operator."""

import functools
import hashlib
import json
import logging
from dataclasses import replace

from lapsim_ros.cli.main import main
from lapsim_ros.core import topics
from lapsim_ros.core.conversions.cdr import Codec
from lapsim_ros.core.conversions.convert import message_type
from lapsim_ros.core.topics import full_name
from lapsim_ros.core.types.basics import Side
from lapsim_ros.core.types.directive import Directive
from lapsim_ros.core.types.task import EventKind
from lapsim_ros.nodes.recorder import RecorderNode
from lapsim_ros.nodes.referee import RefereeNode
from lapsim_ros.recording.bags.format import Channel, Message, Qos
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.bags.writer import write_bag
from lapsim_ros.recording.settings import RecorderSettings
from lapsim_ros.referee.settings import RefereeSettings
from lapsim_ros.runtime import in_process
from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.runtime.scheduler import Scheduler
from support.scenes import Script, first_scene

EPOCH_NS = 1_800_000_000 * 10**9


def message(topic, signal, seconds=0.0, namespace="lapsim"):
    channel = Channel.of(full_name(namespace, topic.name), message_type(topic.signal), [Qos()])
    time = EPOCH_NS + round(seconds * 1e9)
    return Message(time, channel, Codec(namespace).encode(signal), time)


def result_in(folder):
    return json.loads((folder / "result.json").read_text())


def digests(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): hashlib.sha256(path.read_bytes()).digest() for path in files}


class Trainer:
    """The real referee and recorder on the virtual clock, with scenes from a script."""

    def __init__(self, description, out, simulator_id=7, restarted=False, **referee):
        self.scheduler = Scheduler()
        self.out = out
        self.heard = []  # (topic, signal), for a restarted recorder's backlog
        self.recorder = None
        self.scheduler.tap(self._tap)
        self.start_recorder(may_be_restarted=restarted)
        self.ports = ports = self.scheduler.ports("simulator")
        self.script = Script(description, ports.publisher(topics.SCENE).publish)
        self.script.scene = replace(
            self.script.scene, directive=Directive(), simulator_id=simulator_id, step=0
        )
        ports.publisher(topics.DESCRIPTION).publish(description)
        ports.subscribe(topics.DIRECTIVE, self._obey)
        ports.every(self.script.scene.duration, self.script.step)
        self.settings = RefereeSettings(task="structured", wait_for_calibration=False, **referee)
        self.start_referee()

    def start_referee(self):
        self.scheduler.add("referee", RefereeNode, self.settings)
        self.referee_ports = self.scheduler._nodes[-1]

    def start_recorder(self, **options):
        self.recorder_ports = self.scheduler.ports("recorder")
        self.recorder = RecorderNode(
            self.recorder_ports, RecorderSettings(out=str(self.out)), **options
        )

    def restart_recorder(self):
        """Start another, and give it what publishers keep for a late reader."""
        self.start_recorder(may_be_restarted=True)
        latched = {
            (topic.name, getattr(signal, "node", "")): (topic, signal)
            for topic, signal in self.heard
            if topic.delivery is topics.Delivery.LATCHED
        }
        history = [item for item in self.heard if item[0] in (topics.SCENE, topics.TASK_EVENTS)]
        for topic, signal in (*latched.values(), *history):
            self.recorder.tap(topic, signal)

    def kill_recorder(self):
        for attempt in self.recorder._recording._open:
            attempt._bag.abandon()
        self._silence(self.recorder_ports)
        self.recorder = None

    def kill_referee(self):
        self._silence(self.referee_ports)

    def play(self, rings, seconds=0.2):
        """Carry some rings across, from READY."""
        self.run(0.3)
        targets = self.script.description.seats_on(Side.RIGHT)
        for ring in rings:
            self.script.hold(ring, Side.LEFT)
            self.run(seconds)
            self.script.place(ring, targets[ring])
            self.run(seconds)

    def reset_rings(self):
        rings = first_scene(self.script.description).rings
        self.script.scene = replace(self.script.scene, rings=rings)

    def call(self, service):
        if service == topics.RETRY:
            self.reset_rings()
        replies = []
        self.ports.call(service, replies.append)
        self.run(0.0)
        assert replies[0].success, replies[0].message

    def run(self, seconds):
        self.scheduler.run(seconds)

    def end(self):
        self.scheduler.shut_down()

    def _obey(self, directive):
        self.script.scene = replace(self.script.scene, directive=directive)

    def _tap(self, topic, signal):
        self.heard.append((topic, signal))
        if self.recorder:
            self.recorder.tap(topic, signal)

    def _silence(self, ports):
        """Take away a node's timers, subscriptions and last words."""

        def owns(callback):
            owner = getattr(callback, "__self__", None)
            return getattr(owner, "_ports", None) is ports

        shared = self.scheduler._shared
        shared.timers[:] = sorted(timer for timer in shared.timers if not owns(timer[-1]))
        for callbacks in shared.subscribers.values():
            callbacks[:] = [callback for callback in callbacks if not owns(callback)]
        ports.shutdown_callbacks.clear()


class Demo:
    """The virtual operator's graph on the virtual clock, for a test to interrupt."""

    def __init__(self, folder, **options):
        plan = make_plan("demo", {"out": str(folder), "without": "viewer", **options})
        self.scheduler = in_process.start(plan)
        self.events = []
        self._probe = self.scheduler.ports("probe")
        self._probe.subscribe(topics.TASK_EVENTS, self.events.append)

    def until(self, kind):
        self.events.clear()
        self.scheduler.run(60, until=lambda: any(event.kind is kind for event in self.events))
        assert any(event.kind is kind for event in self.events)

    def call(self, service, seconds=0.5):
        replies = []
        self._probe.call(service, replies.append)
        self.scheduler.run(seconds)
        assert replies[0].success, replies[0].message


@functools.cache
def _demo_run(folder):
    demo = Demo(folder)
    demo.until(EventKind.GRASP)
    demo.scheduler.run(0.4)
    demo.call(topics.PAUSE)
    demo.call(topics.RESUME)
    demo.until(EventKind.TRANSFER)
    demo.scheduler.run(0.3)
    demo.scheduler.shut_down()
    return folder


def demo_run(tmp_path_factory):
    """Calibration, a grasp, a pause and one transfer. It is made once: do not change it."""
    return _demo_run(tmp_path_factory.getbasetemp() / "demo-run")


def copy_of_bag(run, folder, keep=lambda message: True):
    """Write some of a run's messages as a bag with no run folder around it."""
    write_bag(folder, filter(keep, Bag(run / "bag").messages()))
    return folder


def on(*chosen):
    """Return a filter for `copy_of_bag`."""
    return lambda message: message.channel.topic in {f"/lapsim/{topic.name}" for topic in chosen}


def replay(*words):
    return lapsim("replay", *words)


def lapsim(*words):
    """Run the command in this process, and leave the logging as it was."""
    logger = logging.getLogger("lapsim")
    before = logger.handlers, logger.level, logger.propagate
    try:
        return main([str(word) for word in words])
    finally:
        logger.handlers, level, logger.propagate = before
        logger.setLevel(level)
