import pytest

from lapsim_ros.hardware.emulator.chain import Chain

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


@pytest.mark.parametrize(("flag", "torque"), [("overload", False), ("voltage", True)])
def test_a_dynamixel_cuts_its_torque_only_for_the_errors_in_shutdown(flag, torque):
    servo = Chain("dynamixel", BAUD, {1: 100}).servos[1]
    servo.put(64, 1, 1)
    servo.set_flag(flag, True)
    servo.advance(0.01)
    assert servo.torque is torque
