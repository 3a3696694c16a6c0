"""A drill in driving a curved needle."""
