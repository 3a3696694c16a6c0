"""What a check found."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from lapsim_ros.core.errors import LapsimError

REINSTALL = "install lapsim_ros again (see docs/reference/install.md)"


class Verdict(StrEnum):
    """How much a finding matters."""

    OK = "ok"
    WARNING = "warning"  # The trainer runs, but not at its best or not with every input.
    FAILED = "FAILED"


@dataclass(frozen=True)
class Finding:
    """The verdict on one subject. Unless that is OK, `detail` reads "cause; fix"."""

    subject: str
    verdict: Verdict
    detail: str


def examine(subject: str, check: Callable[[], str]) -> Finding:
    """Run a check that describes what works, and raises `LapsimError` if it does not."""
    try:
        return Finding(subject, Verdict.OK, check())
    except LapsimError as error:
        return Finding(subject, Verdict.FAILED, str(error))
