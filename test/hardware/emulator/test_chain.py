import subprocess
import sys

import psutil
import pytest

from lapsim_ros.hardware.emulator.chain import Chain
from lapsim_ros.hardware.emulator.servo import WRITE

BAUD = 1_000_000


@pytest.fixture
def packets(shared_data):
    lines = (shared_data / "servos" / "dynamixel_packets.txt").read_text().splitlines()
    pairs = (line.split(":") for line in lines if not line.startswith("#"))
    return {name: bytes.fromhex(text) for name, text in pairs}


def manuals_chain():
    chain = Chain("dynamixel", BAUD, {1: 166, 2: 2079})
    for servo in chain.servos.values():
        servo.put(0, 2, 1030)  # the manual's XM430-W210, with firmware 38
        servo.put(6, 1, 38)
    return chain


@pytest.mark.parametrize(
    ("request_name", "reply_names"),
    [
        ("ping_id1", ["ping_id1_status"]),
        ("ping_broadcast", ["ping_id1_status", "ping_id2_status"]),
        ("read_132_4", ["read_status_166"]),
        ("write_116_512", ["write_status_ok"]),
        ("reboot_id1", ["write_status_ok"]),
        ("sync_read_132_4_ids_1_2", ["read_status_166", "sync_read_id2_status_2079"]),
        ("sync_write_116_150_170", []),
    ],
)
def test_it_answers_with_the_manuals_packets(packets, request_name, reply_names):
    reply, _ = manuals_chain().receive(packets[request_name], BAUD)
    assert reply == b"".join(packets[name] for name in reply_names)


def test_a_sync_write_may_come_in_pieces_after_noise(packets):
    chain = manuals_chain()
    for byte in b"\xff\x00\xff" + packets["sync_write_116_150_170"]:
        chain.receive(bytes([byte]), BAUD)
    assert [servo.get(116, 4) for servo in chain.servos.values()] == [150, 170]


def test_a_wrong_checksum_or_baud_rate_gets_no_answer(packets):
    chain = manuals_chain()
    assert chain.receive(packets["ping_id1"][:-1] + b"\0", BAUD)[0] == b""
    assert chain.receive(packets["ping_id1"], 57_600)[0] == b""


def test_an_answer_takes_its_time_on_the_wire(packets):
    _, delay = Chain("dynamixel", 57_600, {1: 0}).receive(packets["read_132_4"], 57_600)
    assert delay == pytest.approx((14 + 15) * 10 / 57_600 + 500e-6)


def test_feetech_answers_as_in_the_makers_protocol_manual():
    chain = Chain("feetech", BAUD, {1: 1304})
    for request, reply in (
        ("FF FF 01 02 01 FB", "FF FF 01 02 00 FC"),
        ("FF FF 01 04 02 38 02 BE", "FF FF 01 04 00 18 05 DD"),
        ("FF FF 01 09 03 2A 00 08 00 00 E8 03 D5", "FF FF 01 02 00 FC"),
    ):
        assert chain.receive(bytes.fromhex(request), BAUD)[0] == bytes.fromhex(reply)
    chain.advance(0.5)  # towards tick 2048, at 1000 a second
    assert chain.servos[1].counted_ticks == 1804


def test_feetech_counts_turns_as_sign_and_magnitude():
    chain = Chain("feetech", BAUD, {1: 100})
    chain.servos[1].put(18, 1, 0x1C)
    chain.servos[1].shaft = -300
    reply, _ = chain.receive(bytes.fromhex("FF FF 01 04 02 38 02 BE"), BAUD)
    assert reply == bytes.fromhex("FF FF 01 04 00 2C 81 4D")


@pytest.mark.parametrize(("flag", "torque"), [("overload", False), ("voltage", True)])
def test_a_dynamixel_cuts_its_torque_only_for_the_errors_in_shutdown(flag, torque):
    servo = Chain("dynamixel", BAUD, {1: 100}).servos[1]
    servo.put(64, 1, 1)
    servo.set_flag(flag, True)
    servo.advance(0.01)
    assert servo.torque is torque


@pytest.mark.parametrize(("limit", "left"), [(1000, 0.2), (600, 0.6)])
def test_a_stalled_feetech_keeps_a_fifth_of_its_torque_if_it_passed_the_threshold(limit, left):
    servo = Chain("feetech", BAUD, {1: 100}).servos[1]
    servo.jammed = True
    servo.put(48, 2, limit)
    servo.handle(WRITE, bytes([42, 0, 8]))
    servo.advance(2.1)
    assert servo.drive == pytest.approx(left)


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
