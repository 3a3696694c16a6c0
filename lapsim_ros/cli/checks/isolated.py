"""Runs a check in a process of its own: drivers can hang, abort and print what they like."""

import json
import os
import subprocess
import sys
from pkgutil import resolve_name

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.runtime.environment import unset_defaults

TIMEOUT_SECONDS = 60.0


def run_isolated(check: str, *arguments: str, fix: str, timeout: float = TIMEOUT_SECONDS) -> str:
    """Call `check`, a "module:function", as a node would be run, and return what it returns.

    Its `LapsimError` is raised here. So is any other failure, worded with `fix`.
    """
    command = [sys.executable, "-P", "-m", __name__, check, *arguments]
    environment = os.environ | unset_defaults(os.environ)
    try:
        child = subprocess.run(
            command, env=environment, capture_output=True, timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        raise LapsimError(f"no answer within {timeout:g} s; {fix}") from None
    if child.returncode != 0:
        cause = _last_line(child.stderr) or f"the check ended with status {child.returncode}"
        raise LapsimError(f"{cause}; {fix}")
    answer: dict[str, str] = json.loads(child.stdout)
    if "error" in answer:
        raise LapsimError(answer["error"])
    return answer["result"]


def _last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2]


def _answer(check: str, *arguments: str) -> None:
    with os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8") as parent:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Keeps libraries out of the answer.
        try:
            json.dump({"result": resolve_name(check)(*arguments)}, parent)
        except LapsimError as error:
            json.dump({"error": str(error)}, parent)


if __name__ == "__main__":
    _answer(*sys.argv[1:])
