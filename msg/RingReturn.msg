# A request to put a ring on a peg. The simulator applies each number once, and never to a held ring.
uint32 number  # from 1, rising within an attempt
int16 ring     # index into Scene.rings
int16 seat     # index into Description.seats
