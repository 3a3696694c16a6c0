"""Move one ring to the other side with the left tool, through the CRTK topics.

Start `lapsim run --input external --task beginner`, then run this file.
"""

import math

import rclpy
from geometry_msgs.msg import Point, PoseStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState

from lapsim_ros.msg import Description, Scene

RING = 3
GRIP_HEIGHT, TRAVEL_HEIGHT, RELEASE_HEIGHT = 0.006, 0.022, 0.011  # m over a ring's seat
JAW_OPEN, JAW_CLOSED = 0.8, 0.0  # rad
NEAR = 0.001  # m


class RingMover(Node):
    """Steers the tool through CRTK, and finds the ring and the pegs on the trainer's own topics."""

    def __init__(self) -> None:
        super().__init__("move_ring", namespace="lapsim")
        self.latest = {}
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.listen(PoseStamped, "left/measured_cp", 1)
        self.listen(Scene, "scene", 1)
        self.listen(Description, "description", latched)
        self.servo_cp = self.create_publisher(PoseStamped, "left/servo_cp", 1)
        self.servo_jaw = self.create_publisher(JointState, "left/jaw/servo_jp", 1)
        print("waiting for `lapsim run --input external`", flush=True)
        while len(self.latest) < 3:
            rclpy.spin_once(self)

    def listen(self, kind: type, topic: str, qos: QoSProfile | int) -> None:
        """Keep a topic's latest message."""
        self.create_subscription(kind, topic, lambda new: self.latest.update({kind: new}), qos)

    def move(self, seat: Point, height: float, *, carrying: bool = False) -> None:
        """Bring the tool, or the ring that it carries, to a height over a seat."""
        goal = (seat.x, seat.y, seat.z + height)
        while True:
            tool = self.latest[PoseStamped].pose.position
            moved = self.latest[Scene].rings[RING].position if carrying else tool
            if math.dist(goal, (moved.x, moved.y, moved.z)) < NEAR:
                return
            command = PoseStamped()
            command.pose.orientation = self.latest[PoseStamped].pose.orientation
            command.pose.position.x = goal[0] + tool.x - moved.x
            command.pose.position.y = goal[1] + tool.y - moved.y
            command.pose.position.z = goal[2] + tool.z - moved.z
            self.servo_cp.publish(command)
            rclpy.spin_once(self)

    def jaw(self, angle: float, until_ring_is: str) -> None:
        """Open or close the jaws, and wait for what that does to the ring."""
        while True:
            self.servo_jaw.publish(JointState(position=[angle]))
            rclpy.spin_once(self)
            rings = self.latest[Scene].rings
            if len(rings) > RING and rings[RING].status == until_ring_is:
                return


def main() -> None:
    """Pick the ring up, lift it clear of its peg, and put it on the matching peg."""
    rclpy.init()
    mover = RingMover()
    seats = mover.latest[Description].seats
    start, end = seats[RING], seats[RING + len(seats) // 2]
    mover.move(start, TRAVEL_HEIGHT)
    mover.jaw(JAW_OPEN, until_ring_is="seated")
    mover.move(start, GRIP_HEIGHT)
    mover.jaw(JAW_CLOSED, until_ring_is="held")
    mover.move(start, TRAVEL_HEIGHT)
    mover.move(end, TRAVEL_HEIGHT, carrying=True)
    mover.move(end, RELEASE_HEIGHT, carrying=True)
    mover.jaw(JAW_OPEN, until_ring_is="seated")
    print(f"ring {RING} is on seat {mover.latest[Scene].rings[RING].seat}")
    rclpy.shutdown()


if __name__ == "__main__":
    main()
