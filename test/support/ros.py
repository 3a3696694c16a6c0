"""Real node processes, and a real rclpy node to watch and feed them."""

import contextlib
import fcntl
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from lapsim_ros.runtime.environment import node_environment
from lapsim_ros.runtime.ros.ports import RosPorts
from lapsim_ros.runtime.supervisor import parameter_file
from lapsim_ros.runtime.transport import transport_environment

DOMAINS = range(20, 100)
DEADLINE = 90.0


def claim_domain(stack):
    """Return a domain id that no other test on this machine holds, until `stack` closes."""
    folder = Path(tempfile.gettempdir()) / f"lapsim-test-domains-{os.getuid()}"
    folder.mkdir(exist_ok=True)
    first = time.monotonic_ns() // 1000
    for offset in range(len(DOMAINS)):
        domain = DOMAINS[(first + offset) % len(DOMAINS)]
        lock = stack.enter_context((folder / str(domain)).open("w"))
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return domain
    raise RuntimeError("every test domain is taken")


class Process(subprocess.Popen):
    """A process whose output goes to a file."""

    def __init__(self, command, log, **options):
        self.log = log
        with log.open("wb") as file:
            super().__init__(
                [str(word) for word in command], stdout=file, stderr=subprocess.STDOUT, **options
            )

    def output(self):
        return self.log.read_text(errors="replace")

    def nodes(self):
        """The node processes that `lapsim` has running, by name."""
        found = {}
        for child in psutil.Process(self.pid).children():
            with contextlib.suppress(psutil.Error):
                for word in child.cmdline():
                    if word.startswith("lapsim_ros.nodes."):
                        found[word.rpartition(".")[2]] = child
        return found


class RosHarness:
    """`ports` is the probe: publish and subscribe on it, then `wait_for` what should follow."""

    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        self._stack = contextlib.ExitStack()
        self.domain = claim_domain(self._stack)
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        os.environ.update(node_environment(os.environ) | transport_environment(os.environ))
        self.environment = {
            **os.environ,
            "ROS_DOMAIN_ID": str(self.domain),
            "ROS_LOG_DIR": str(folder / "ros_log"),
        }
        self._context = rclpy.Context()
        rclpy.init(
            args=[],
            context=self._context,
            domain_id=self.domain,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self.ports = self.probe("lapsim")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        running = [process for process in self.processes if process.poll() is None]
        for process in running:
            process.send_signal(signal.SIGCONT)
            process.terminate()
        for process in running:
            try:
                process.wait(40)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        for process in self.processes:
            print(f"--- {process.log.name}, exit {process.returncode}\n{process.output()}")
        for node in self._executor.get_nodes():
            node.destroy_node()
        self._executor.shutdown()
        self._context.try_shutdown()
        self._stack.close()

    def spare_domain(self):
        return claim_domain(self._stack)

    def probe(self, namespace):
        node = rclpy.create_node("probe", namespace=namespace, context=self._context)
        self._executor.add_node(node)
        return RosPorts(node, "probe")

    def start(self, *command, name="process", job=False, **environment):
        """Start a process; as a `job`, in a process group of its own, as a shell would."""
        log = self.folder / f"{name}-{len(self.processes)}.log"
        options = {"cwd": self.folder, "process_group": 0 if job else None}
        process = Process(command, log, env=self.environment | environment, **options)
        self.processes.append(process)
        return process

    def node(self, name, parameters=None, namespace="lapsim", **environment):
        """Start one node, with parameters by dotted name."""
        file = self.folder / f"{name}-{len(self.processes)}.yaml"
        file.write_text(parameter_file({"use_sim_time": False} | (parameters or {})))
        arguments = ["--ros-args", "-r", f"__ns:=/{namespace}", "--params-file", file]
        module = f"lapsim_ros.nodes.{name}"
        return self.start(sys.executable, "-m", module, *arguments, name=name, **environment)

    def lapsim(self, *words, **environment):
        """Start the `lapsim` command."""
        module = "lapsim_ros.cli.main"
        return self.start(sys.executable, "-m", module, *words, name="lapsim", **environment)

    def collect(self, topic, ports=None, delivery=None):
        """Return a list that fills with a topic's signals while the probe spins."""
        signals = []
        (ports or self.ports).subscribe(topic, signals.append, delivery)
        return signals

    def wait_for(self, condition, seconds=DEADLINE):
        """Spin until the condition gives something true, and return that."""
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "the condition never came true"
            self._executor.spin_once(timeout_sec=0.05)
        return value

    def spin(self, seconds):
        """Spin for a while, to show that something does not happen."""
        end = time.monotonic() + seconds
        self.wait_for(lambda: time.monotonic() > end, seconds + DEADLINE)

    def call(self, service, ports=None):
        """Call a Trigger service once it is there, and return the reply."""
        ports = ports or self.ports
        ports.prepare_call(service)
        self.wait_for(ports._clients[service].service_is_ready)
        replies = []
        ports.call(service, replies.append)
        return self.wait_for(lambda: replies)[0]

    def exit_code(self, process, seconds=DEADLINE):
        self.wait_for(lambda: process.poll() is not None, seconds)
        return process.returncode
