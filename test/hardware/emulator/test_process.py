import subprocess
import sys

import psutil


def test_the_emulator_does_not_outlive_a_killed_parent():
    script = (
        "from lapsim_ros.hardware.emulator.process import Emulator;"
        "e = Emulator('feetech', 1000000, {1: 0}); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        parent.stdout.readline()
        assert len(psutil.Process(parent.pid).children()) == 1
        parent.kill()
        assert parent.stderr.read() == b""  # it ends only when the emulator's copy closes too
