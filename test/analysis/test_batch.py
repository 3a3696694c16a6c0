import signal
import subprocess
import sys

KILLED_BY_ITS_JOB = """
import functools, os, signal
from lapsim_ros.analysis.batch import Batch
list(Batch(functools.partial(os.kill, os.getpid()), [signal.SIGKILL]))
"""


def test_workers_end_with_a_command_that_is_killed():
    # This returns once no process holds the output open.
    command = [sys.executable, "-c", KILLED_BY_ITS_JOB]
    ended = subprocess.run(command, capture_output=True, timeout=60, check=False)
    assert ended.returncode == -signal.SIGKILL
