"""The graph's options as command-line flags."""

import argparse
from collections.abc import Collection
from typing import Any

from lapsim_ros.runtime.options import options

_METAVARS = {
    "camera": "INDEX|NAME|DEVICE|FILE|topic",
    "out": "DIR",
    **dict.fromkeys(
        ("config", "rig", "leaders", "points", "policy", "web_cert", "web_key"), "FILE"
    ),
    **dict.fromkeys(("without", "only"), "NODE"),
    **dict.fromkeys(("seed", "trials"), "N"),
}


def add_options(parser: argparse.ArgumentParser, mode: str, names: Collection[str] = ()) -> None:
    """Add a mode's options, or just those in `names`. The plan checks their values."""
    for name, option in options(mode).items():
        if names and name not in names:
            continue
        parameter = option.parameter
        how: dict[str, Any] = {"help": parameter.rule.description.replace("%", "%%")}
        if name == "web":
            how |= {"nargs": "?", "const": "true", "metavar": "PORT"}
        elif parameter.default is True:
            how |= {"metavar": "on|off", "help": f"{how['help']} (default: on)"}
        elif parameter.kind is bool:
            how["action"] = "store_true"
        else:
            how["metavar"] = _METAVARS.get(name) or "|".join(parameter.rule.choices) or "NAME"
            if isinstance(parameter.default, tuple):
                how["help"] += f": {parameter.rule.allowed}"
                how |= {"action": "extend", "type": lambda text: text.split(",")}
            elif parameter.default != "":
                how["help"] += f" (default: {option.default(mode)})"
        parser.add_argument(f"--{name.replace('_', '-')}", default=None, **how)


def given_options(arguments: argparse.Namespace, mode: str) -> dict[str, object]:
    """Return the options that the user gave, for `make_plan`."""
    values = vars(arguments)
    return {name: values[name] for name in options(mode) if values.get(name) is not None}
