"""Each case runs in a process of its own, since a lowered priority cannot be raised again."""

import json
import os
import subprocess
import sys

import pytest

PROGRAM = """
import json, os, threading
from lapsim_ros.runtime import priority

os.sched_setaffinity(0, {cores})
done = threading.Event()
middleware = threading.Thread(target=done.wait)
middleware.start()
before = os.getpriority(os.PRIO_PROCESS, 0)
priority.{call}
thread = middleware.native_id
nicer = os.getpriority(os.PRIO_PROCESS, thread) - before
print(json.dumps([os.sched_getscheduler(thread), nicer, sorted(os.sched_getaffinity(thread))]))
done.set()
"""
CORES = sorted(os.sched_getaffinity(0))[:2]


def earlier_thread_after(call, cores):
    command = (sys.executable, "-c", PROGRAM.format(call=call, cores=cores))
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def test_a_node_of_lower_priority_takes_its_threads_off_the_trackers_core():
    assert earlier_thread_after("lower_priority(5, idle=True)", CORES) == [
        os.SCHED_IDLE,
        5,
        CORES[:1],
    ]
    assert earlier_thread_after("keep_to_the_trackers_core()", CORES)[1:] == [0, CORES[-1:]]


@pytest.mark.parametrize("core", CORES)
def test_a_run_confined_to_one_core_stays_there(core):
    assert earlier_thread_after("keep_to_the_trackers_core()", [core])[2] == [core]
