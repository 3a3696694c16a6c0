"""Parameters of the `web` node."""

import ipaddress
from dataclasses import dataclass

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.parameters import param
from lapsim_ros.core.types.choice import INPUTS, STEERING_INPUTS

# Not a parameter, since those are published and recorded. It outlasts a restart of the node.
TOKEN_VARIABLE = "LAPSIM_WEB_TOKEN"


@dataclass(frozen=True)
class WebSettings:
    """Where the page is served, and what it offers."""

    port: int = param(8642, "The port to serve on; 0 takes any free one", low=0, high=65535)
    host: str = param("127.0.0.1", "The name or address to serve the page on")
    certificate: str = param("", "A PEM certificate for HTTPS, which any other host needs")
    key: str = param("", "The certificate's PEM key, unless that file holds it too")
    runs: str = param("runs", "The folder whose runs the page may read")
    input: str = param(
        "hands",
        "What steers the tools at first, for the guidance shown",
        choices=STEERING_INPUTS,
    )
    page_inputs: tuple[str, ...] = param(
        (), "What a page may steer with; none if it only looks on", choices=INPUTS
    )
    task_file: str = param("", "A .py file of your own for the menu: the one that --task names")
    keeps_choice: bool = param(False, "A page offers the run's own task first, not its last one")
    rate: float = param(26.0, "Pictures a second", unit="Hz", low=10.0, high=60.0)
    width: int = param(800, "Width of the endoscope's picture", unit="px", low=320, high=1920)

    def __post_init__(self) -> None:
        if self.host.count(":") == 1 or "/" in self.host:
            raise LapsimError(f"'{self.host}' is more than a host; give its port to --web")
        if self.key and not self.certificate:
            raise LapsimError("a key needs its certificate; add --web-cert")
        if not (self.certificate or is_loopback(self.host)):
            raise LapsimError(
                f"browsers give a page on '{self.host}' no camera without HTTPS; add --web-cert "
                "and --web-key, or leave out --web-host and use `ssh -L`"
            )


def is_loopback(host: str) -> bool:
    """Tell whether a name or an address can mean only the machine that uses it."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
