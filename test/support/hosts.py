"""Two hosts on one machine: network namespaces joined by a cable, and clocks that can be set."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
# With shared memory of its own, a host can reach the other by the cable alone.
_OWN_MEMORY = 'mount --bind "$0" /dev/shm && exec "$@"'
_RULES = """
table inet cable {
  counter outbound {}
  chain arriving { type filter hook input priority 0; }
  chain leaving {
    type filter hook output priority 0;
    oifname != "lo" counter name outbound
    # Without the protocols, an ICMP packet's checksum would be read as a port.
    oifname "lo" meta l4proto { tcp, udp } th dport 53 counter name outbound
  }
}
"""
# libfaketime 0.9.10 also shifts the monotonic deadline of time.sleep, which then fails.
_PLAIN_SLEEP = """
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>
int clock_nanosleep(int clock, int flags, const void *until, void *left) {
  return syscall(SYS_clock_nanosleep, clock, flags, until, left) ? errno : 0;
}
"""


def _run(*words, text=None):
    return subprocess.run(words, input=text, text=True, check=True, stdout=subprocess.PIPE).stdout


class Host:
    def __init__(self, name, address):
        self.name, self.address = name, address
        self.memory = Path("/dev/shm") / name
        self.prefix = ("ip", "netns", "exec", name, "sh", "-c", _OWN_MEMORY, self.memory)

    def run(self, *words, text=None):
        return _run("ip", "netns", "exec", self.name, *words, text=text)

    def start(self, ros, module, *words, reach=None, **environment):
        """Start a Python module. Its environment says how far ROS may reach only with `reach`."""
        variable = [f"{_RANGE}={reach}"] if reach else ["-u", _RANGE]
        python = ("env", *variable, sys.executable, "-m", module)
        return ros.start(*self.prefix, *python, *words, name=self.name, **environment)

    def lose(self, percent):
        """Drop this share of the packets that arrive by the cable."""
        chance = "" if percent == 100 else f"numgen random mod 100 < {percent}"
        rule = f'add rule inet cable arriving iifname != "lo" {chance} drop'
        self.run("nft", "-f", "-", text=f"flush chain inet cable arriving\n{rule}")

    def packets_sent(self):
        """Count what has left by the cable, and name look-ups on the host itself."""
        listing = json.loads(self.run("nft", "-j", "list", "counter", "inet", "cable", "outbound"))
        return listing["nftables"][-1]["counter"]["packets"]


@contextlib.contextmanager
def two_hosts():
    if os.geteuid() or not (shutil.which("ip") and shutil.which("nft")):
        pytest.skip("network namespaces need root, iproute2 and nftables")
    hosts = [Host(f"lapsim-{os.getpid()}-{n}", f"192.0.2.{n}") for n in (1, 2)]
    with contextlib.ExitStack() as stack:
        for host in hosts:
            try:
                _run("ip", "netns", "add", host.name)
            except subprocess.CalledProcessError:
                pytest.skip("this machine does not allow network namespaces")
            stack.callback(_run, "ip", "netns", "delete", host.name)
            host.memory.mkdir()
            stack.callback(shutil.rmtree, host.memory)
        peer = ("peer", "name", "cable", "netns", hosts[1].name)
        hosts[0].run("ip", "link", "add", "name", "cable", "type", "veth", *peer)
        for host in hosts:
            # IPv6 would greet its neighbours, which would pass for the trainer's traffic.
            host.run("sysctl", "--quiet", "--ignore", "net.ipv6.conf.all.disable_ipv6=1")
            host.run("ip", "address", "add", f"{host.address}/24", "dev", "cable")
            host.run("ip", "link", "set", "dev", "lo", "up")
            host.run("ip", "link", "set", "dev", "cable", "up")
            host.run("ip", "route", "add", "default", "dev", "cable")
            host.run("nft", "-f", "-", text=_RULES)
        yield hosts


class Onlooker:
    """Watches the left tool from a process that shares the trainer's host and clock."""

    MODULE = "support.onlooker"
    PATH = str(Path(__file__).parents[1])

    def __init__(self, ros, process):
        self._ros, self._process = ros, process

    def wait_for(self, scenes, word):
        seen = len(self._process.output())
        self._ros.wait_for(lambda: self._process.output()[seen:].split().count(word) >= scenes)


class WallClock:
    """Shifts the time of day for the processes that start with `environment`."""

    def __init__(self, folder):
        library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
        if library is None:
            pytest.skip("setting a process's clock needs libfaketime")
        sleep = folder / "plain_sleep.so"
        _run("cc", "-shared", "-fPIC", "-x", "c", "-", "-o", sleep, text=_PLAIN_SLEEP)
        self._file = folder / "clock"
        self.environment = {
            "LD_PRELOAD": f"{sleep}:{library}",
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
            "NO_FAKE_STAT": "1",
        }
        self.set(0)

    def set(self, seconds):
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{seconds:+d}\n")
        draft.replace(self._file)
