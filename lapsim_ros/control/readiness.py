"""What a program that steers the tools waits for, before it moves them."""

from lapsim_ros.core.types.scene import Plant, Scene

SERVOS = "the servos to follow; enable them"


def awaited(scene: Scene) -> str:
    """Return what keeps the tools from following commands now, or an empty string."""
    if any(
        tool.plant is Plant.RIG and not tool.rig.following for tool in (scene.left, scene.right)
    ):
        return SERVOS
    return "" if scene.directive.motion_allowed else "the referee"
