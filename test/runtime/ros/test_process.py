"""A node's end, when native code hangs with the GIL held."""

import subprocess
import sys

import pytest

STUCK_NODE = """
import ctypes
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.runtime.ros import process
from lapsim_ros.referee.settings import RefereeSettings

def hang():
    ctypes.PyDLL(None).sleep(600)

def wire(ports, settings):
    ports.node.context.on_shutdown(hang)
    ports.on_shutdown(lambda: print("saved"))
    {ending}

process._TEARDOWN_SECONDS = 1
raise SystemExit(process.run_node("stuck", RefereeSettings, wire))
"""

PROMPT_BLOCK = """
import time
from lapsim_ros.runtime.ros.deadline import exit_if_stuck

with exit_if_stuck(1, exit_code=7):
    pass
time.sleep(1.5)
"""


@pytest.mark.parametrize(
    ("ending", "exit_code", "lines"),
    [
        ("ports.finish()", 0, {"saved"}),
        (
            "raise LapsimError('no camera; plug one in')",
            2,
            {"saved", "stuck: no camera; plug one in"},
        ),
    ],
    ids=["finished", "bad input"],
)
def test_a_node_stuck_in_teardown_still_ends_as_it_meant_to(ros, ending, exit_code, lines):
    node = ros.start(sys.executable, "-c", STUCK_NODE.format(ending=ending))
    assert ros.exit_code(node) == exit_code
    assert set(node.output().splitlines()) == lines


def test_the_deadline_ends_with_its_block():
    assert subprocess.run([sys.executable, "-c", PROMPT_BLOCK], check=False).returncode == 0
