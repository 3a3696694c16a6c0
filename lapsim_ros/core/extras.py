"""The libraries that come with an extra of the package, and what to say when one is missing."""

from importlib.util import find_spec

from lapsim_ros.core.errors import LapsimError


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise unless `modules` are installed. `purpose` is what needs them, such as `--video`."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise LapsimError(
            f"{purpose} needs {' and '.join(missing)}; "
            f'run `pip install ".[{extra}]"` in the checkout of lapsim_ros'
        )
