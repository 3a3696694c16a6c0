"""A controller of your own, with no ROS: move every ring to its peg with the left tool."""

from lapsim_ros.api import Trainer, command_for

HOVER, LOW = 0.022, 0.006  # m above a seat
OPEN, CLOSED = 0.8, 0.0

trainer = Trainer(task="structured")
seen = trainer.reset(seed=0)
for goal in seen.status.goals:
    ring = seen.scene.rings[goal.ring].position
    peg = trainer.description.seats[goal.seats[0]]
    for place, height, jaw in [
        *((ring, HOVER, OPEN), (ring, LOW, OPEN), (ring, LOW, CLOSED), (ring, HOVER, CLOSED)),
        *((peg, HOVER, CLOSED), (peg, 2 * LOW, CLOSED), (peg, 2 * LOW, OPEN), (peg, HOVER, OPEN)),
    ]:
        for _ in range(round(0.6 / trainer.period)):
            x, y = place.x, place.y
            held, tool = seen.scene.rings[goal.ring], seen.scene.left
            if held.holders and place is peg:  # aim the ring, which hangs beside the jaws
                x, y = x + tool.contact.x - held.position.x, y + tool.contact.y - held.position.y
            command = command_for(trainer.description, "left", (x, y, place.z + height), jaw=jaw)
            seen = trainer.step({"left": command})

totals = seen.status.totals
print(f"{totals.objects_completed} of {totals.objects_total} in {totals.active_seconds:.1f} s")
