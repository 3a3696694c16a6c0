"""Count how often `lapsim stop` stops a moving emulated rig while every core is busy."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack

import rclpy
from std_srvs.srv import Trigger

from lapsim_ros.cli.benchmark.hold import RigDemo, rig_demo
from lapsim_ros.cli.benchmark.trainer import LAPSIM
from lapsim_ros.core import topics


def stop(demo: RigDemo) -> tuple[bool, float]:
    """Return whether the stop was confirmed and the servos then stood still, and its seconds."""
    demo.wait_until_moving()
    start = time.monotonic()
    command = [*LAPSIM, "stop", f"--namespace={demo.namespace}"]
    code = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
    seconds = time.monotonic() - start
    time.sleep(0.1)
    before = demo.shafts()
    time.sleep(0.5)
    still = all(abs(now - then) < 1 for now, then in zip(demo.shafts(), before, strict=True))
    return code == 0 and still, seconds


def main() -> None:
    """Stop, reset and enable, over and over."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    trials, results = parser.parse_args().trials, []
    with ExitStack() as stack:
        demo = stack.enter_context(rig_demo("dynamixel"))
        for _ in os.sched_getaffinity(0):
            stack.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
        rclpy.init()
        node = rclpy.create_node("operator", namespace=demo.namespace)
        services = (topics.RESET_SERVOS, topics.ENABLE_SERVOS)
        clients = [node.create_client(Trigger, service) for service in services]
        for _ in range(trials):
            results.append(stop(demo))
            for client in clients:
                while True:
                    reply = client.call_async(Trigger.Request())
                    rclpy.spin_until_future_complete(node, reply, timeout_sec=1)
                    if reply.done() and reply.result().success:
                        break
                    time.sleep(0.1)
    stopped, seconds = zip(*results, strict=True)
    print(f"{sum(stopped)} of {trials} stopped")
    print(f"median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
