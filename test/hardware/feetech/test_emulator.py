import pytest

from lapsim_ros.hardware.emulator.chain import Chain
from lapsim_ros.hardware.emulator.servo import WRITE

BAUD = 1_000_000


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


@pytest.mark.parametrize(("limit", "left"), [(1000, 0.2), (600, 0.6)])
def test_a_stalled_feetech_keeps_a_fifth_of_its_torque_if_it_passed_the_threshold(limit, left):
    servo = Chain("feetech", BAUD, {1: 100}).servos[1]
    servo.jammed = True
    servo.put(48, 2, limit)
    servo.handle(WRITE, bytes([42, 0, 8]))
    servo.advance(2.1)
    assert servo.drive == pytest.approx(left)
