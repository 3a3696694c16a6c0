"""Notice from the recorded messages themselves that their sender has fallen silent."""

_MOST_MISSED = 4


class Silence:
    """Counts checks and not seconds, so that a stall of this process blames nobody else."""

    def __init__(self, *nodes: str) -> None:
        """Of several silent nodes, the first of `nodes` is named. Each counts once it is heard."""
        self._missed: dict[str, int | None] = dict.fromkeys(nodes)
        self._checked_at = 0.0

    def hear(self, node: str) -> None:
        """Take a sign of life."""
        self._missed[node] = 0

    def check(self, now: float) -> str:
        """Return a silent node's name, if there is one. A clock that stands still misses nobody."""
        passed, self._checked_at = now > self._checked_at, now
        heard = {node: n + passed for node, n in self._missed.items() if n is not None}
        self._missed.update(heard)
        return next((node for node, missed in heard.items() if missed > _MOST_MISSED), "")
