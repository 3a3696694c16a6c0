"""The place of `describe` in the first release."""

from lapsim_ros.runtime.launching.description import describe

__all__ = ["describe"]
