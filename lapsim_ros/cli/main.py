"""The `lapsim` command."""

import argparse
import importlib
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from lapsim_ros.core.errors import BAD_INPUT_EXIT_CODE, LapsimError, suggest
from lapsim_ros.core.paths import package_version
from lapsim_ros.core.system import refuse_second_ros
from lapsim_ros.core.task_files import errors_as_one_line
from lapsim_ros.runtime.environment import THREAD_LIMITS

# Each is a module here with `add_arguments` and `run`, imported only when it is asked for.
COMMANDS = {
    "demo": "Watch a simulated operator do the task",
    "run": "Start the trainer",
    "tasks": "List the exercises",
    "stop": "Stop the servos of a running trainer, and confirm it",
    "replay": "Watch, re-score or re-map a recorded run, or make a video of it",
    "report": "Write an HTML report of one run or many",
    "export": "Write tables of runs, or a LeRobot dataset",
    "track": "Turn a video into commands, as a CSV table",
    "study": "Compare settings with the simulated operator over many seeds",
    "reach": "Map what the tools can reach, and pick points",
    "rig": "Find, calibrate, import and test servos",
    "model": "Install the hand model",
    "doctor": "Check this machine",
    "bench": "Measure this machine",
}
_BROKEN_PIPE_EXIT_CODE = 141  # 128 + SIGPIPE, a signal that Windows lacks


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LapsimError(f"{message}; see {self.prog} --help")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand. Bad input gets one line and exit code 2."""
    for name, value in THREAD_LIMITS.items():
        os.environ.setdefault(name, value)
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")  # as when redirected on Windows
    handler = logging.StreamHandler()
    logger = logging.getLogger("lapsim")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.INFO)
    try:
        with errors_as_one_line():
            return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except LapsimError as error:
        sys.stderr.write(f"lapsim: {error}\n")
        return BAD_INPUT_EXIT_CODE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE_EXIT_CODE


def _dispatch(words: list[str]) -> int:
    if not words or words[0].startswith("-"):
        _overview().parse_args(words or ["--help"])
    name = words[0]
    if name not in COMMANDS:
        raise LapsimError(f"there is no command '{name}'; {suggest(name, COMMANDS)}")
    if name not in ("doctor", "stop"):  # which have more to say if it fails
        refuse_second_ros()
    if name == "rig" and sys.platform != "linux":  # Its module does not even load.
        raise LapsimError("the servo drivers need Linux; run `lapsim rig` on the rig's computer")
    command = importlib.import_module(f"lapsim_ros.cli.{name}")
    # No abbreviations: a later flag would make one that works today ambiguous.
    parser = _Parser(prog=f"lapsim {name}", description=f"{COMMANDS[name]}.", allow_abbrev=False)
    command.add_arguments(parser)
    return int(command.run(parser.parse_args(words[1:])))


def _overview() -> argparse.ArgumentParser:
    parser = _Parser(prog="lapsim", description="A laparoscopic trainer steered by bare hands.")
    parser.add_argument("--version", action="version", version=f"lapsim {package_version()}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


if __name__ == "__main__":
    raise SystemExit(main())
