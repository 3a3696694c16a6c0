"""Servos that share a wire: who hears a packet, who answers, and how long that takes."""

from collections.abc import Iterator

from lapsim_ros.hardware.emulator.arm_weight import ArmWeight
from lapsim_ros.hardware.emulator.servo import (
    BROADCAST_ID,
    PING,
    READ,
    SYNC_READ,
    SYNC_WRITE,
    WRITE,
    Request,
    Servo,
)
from lapsim_ros.hardware.families import emulated_type

_BITS_PER_BYTE = 10  # with the start and stop bits


class Chain:
    """The emulated servos of one bus. `servos` keeps them under their first ids."""

    def __init__(self, family: str, baud: int, shafts: dict[int, float]) -> None:
        self._family = emulated_type(family)
        self._received = bytearray()
        self.weights: list[ArmWeight] = []
        self.servos: dict[int, Servo] = {
            servo_id: self._family(servo_id, baud, shaft) for servo_id, shaft in shafts.items()
        }

    def advance(self, seconds: float) -> None:
        """Let time pass."""
        for weight in self.weights:
            weight.apply()
        for servo in self.servos.values():
            servo.advance(seconds)

    def receive(self, data: bytes, baud: int) -> tuple[bytes, float]:
        """Take bytes from the host. Return the answer, and the seconds until all of it is sent."""
        self._received += data
        answers: list[tuple[Servo, bytes]] = []
        while (request := self._family.take_request(self._received)) is not None:
            # Only the last request's answer counts: the host has given up on any before it.
            answers = list(self._serve(request, baud))
        reply = b"".join(packet for _, packet in answers)
        waits = sum(servo.return_delay for servo, _ in answers)
        return reply, waits + (len(data) + len(reply)) * _BITS_PER_BYTE / baud

    def _serve(self, request: Request, baud: int) -> Iterator[tuple[Servo, bytes]]:
        hearing = [s for s in self.servos.values() if s.baud == baud and not s.silent]
        for servo in hearing:
            servo.hear_packet()
        for servo_id, instruction, parameters, replies in self._unpack(request, hearing):
            addressed = [
                servo
                for servo in hearing
                if servo.id == servo_id
                and (servo.has_sync_read or request.instruction != SYNC_READ)
            ]
            packets = [(servo, servo.handle(instruction, parameters)) for servo in addressed]
            if not (packets and replies):
                if request.instruction == SYNC_READ and self._family.waits_its_turn:
                    return
                continue
            servo, packet = packets[0]
            yield servo, _damage(servo, packet, collided=len(packets) > 1)

    def _unpack(
        self, request: Request, hearing: list[Servo]
    ) -> Iterator[tuple[int, int, bytes, bool]]:
        """Split a request into what each id must do, and whether it replies."""
        size = self._family.address_size
        address, length, rest = (
            request.parameters[:size],
            request.parameters[size : 2 * size],
            request.parameters[2 * size :],
        )
        if request.id != BROADCAST_ID:
            yield request.id, request.instruction, request.parameters, True
        elif request.instruction == SYNC_READ:
            yield from ((servo_id, READ, address + length, True) for servo_id in rest)
        elif request.instruction == SYNC_WRITE:
            stride = 1 + int.from_bytes(length, "little")
            for start in range(0, len(rest), stride):
                yield rest[start], WRITE, address + rest[start + 1 : start + stride], False
        else:
            for servo_id in sorted({servo.id for servo in hearing}):
                yield servo_id, request.instruction, request.parameters, request.instruction == PING


def _damage(servo: Servo, packet: bytes, *, collided: bool) -> bytes:
    if servo.replies_to_drop:
        servo.replies_to_drop -= 1
        return b""
    if servo.replies_to_corrupt or collided:
        servo.replies_to_corrupt = max(0, servo.replies_to_corrupt - 1)
        return packet[:-3] + bytes([packet[-3] ^ 0x40]) + packet[-2:]
    return packet
