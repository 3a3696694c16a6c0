"""Playing a bag: to watch it, to score it again, or to steer a live graph with it."""
