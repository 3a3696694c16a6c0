"""The one reader of files that people write: config, rig, calibration and point files.

Scalars stay text, so that `007` and `no` survive until a declared type says what they are.
Keys are lower-cased, with `-` read as `_`. An empty value is `None`.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml
from yaml.reader import Reader, ReaderError

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.user_path import user_path

MAX_FILE_BYTES = 256 * 1024
ROS_PARAMETERS = "ros__parameters"  # the key that ends a section's name in a ROS parameter file
_MAX_VALUES = 100_000  # aliases can make a small file expand without end
_NULL_TAG = "tag:yaml.org,2002:null"
_MERGE_TAG = "tag:yaml.org,2002:merge"
_UNQUOTED_TAB_OR_QUOTE = re.compile(r"""("[^"\n]*"|'[^'\n]*')|[\t\N{NO-BREAK SPACE}]""")
_QUOTED = re.compile("\"[^\"]*\"|'[^']*'")
_COMMENT = re.compile(r"(^|\s)#.*")
_LONGEST_LINE = 200  # characters that are searched for a slip
# Where a key may start, a name that is joined to its value by : or =, and is no URL.
_JOINED_TO_VALUE = re.compile(
    r"(?:^[\s-]*|\{\s*|\{.*,\s*)([A-Za-z_][\w.-]*)(:=|:(?!//)|\s*=\s*)([^\s,}]+)"
)


@contextmanager
def prefix_errors(where: object) -> Iterator[None]:
    """Put a file or section name in front of any `LapsimError` raised inside.

    To YAML, `name:value` is one word, and what then fails hides that cause. So where a file has
    such a line, the error names it instead.
    """
    try:
        yield
    except LapsimError as error:
        slip = _joined_value(where) if isinstance(where, Path) else None
        raise LapsimError(f"{where}: {slip or error}") from None


def read_mapping(path: Path) -> dict[str, Any]:
    """Read a YAML (or JSON) file as nested dicts, lists and strings."""
    with prefix_errors(path):
        written = _read_text(path)
        text = _UNQUOTED_TAB_OR_QUOTE.sub(_untab, written)
        try:
            root = yaml.compose(text, Loader=yaml.SafeLoader)
            content = None if root is None else _Converter().convert(root)
        except yaml.MarkedYAMLError as error:
            line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
            if re.search(r"^ *\t", written, re.MULTILINE) and "\n " in written:
                raise LapsimError(
                    f"{line}the indentation mixes tabs and spaces; use spaces throughout"
                ) from None
            raise LapsimError(
                f"{line}{error.problem}; check the indentation, colons and quotes there"
            ) from None
        except (yaml.YAMLError, RecursionError):
            raise LapsimError("this is not readable YAML; save it as plain text") from None
        if content is not None and not isinstance(content, dict):
            raise LapsimError("this is not a set of settings; write lines like 'name: value'")
        return content or {}


def has_ros_section(tree: Any) -> bool:
    """Tell whether `ros__parameters` is a key at any depth."""
    return isinstance(tree, dict) and (
        ROS_PARAMETERS in tree or any(map(has_ros_section, tree.values()))
    )


def dotted(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Flatten nested mappings into dotted names."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        name = prefix + key
        entries = dotted(value, f"{name}.") if isinstance(value, dict) else {name: value}
        if twice := flat.keys() & entries.keys():
            raise LapsimError(f"'{min(twice)}' is given twice; keep one")
        flat |= entries
    return flat


def _joined_value(path: Path) -> str | None:
    """Word the first line of a file that lacks the ': ' between a name and its value."""
    with suppress(LapsimError):
        if not os.path.isfile(user_path(path)):  # noqa: PTH113 - it never raises
            return None  # A pipe cannot be read twice.
        for number, line in enumerate(_read_text(path).splitlines(), start=1):
            code = _COMMENT.sub("", _QUOTED.sub("...", line[:_LONGEST_LINE]))
            if found := _JOINED_TO_VALUE.search(code):
                name, joint, value = found.groups()
                if joint == ":=" and code.lstrip().startswith("-"):
                    continue  # a list of ROS arguments
                cause = "has no space after its colon" if joint == ":" else "uses ="
                return f"line {number}: '{name}{joint}{value}' {cause}; write '{name}: {value}'"
    return None


def _untab(match: re.Match[str]) -> str:
    return match[1] or ("    " if match[0] == "\t" else " ")


def _read_text(path: Path) -> str:
    try:
        with user_path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise LapsimError(f"cannot read it ({error.strerror}); check the path") from None
    if len(data) > MAX_FILE_BYTES:
        raise LapsimError(f"it is over the {MAX_FILE_BYTES // 1024} KiB limit; check the path")
    try:
        return data.decode(Reader(data).encoding).removeprefix("\N{BYTE ORDER MARK}")
    except ReaderError:
        raise LapsimError("it is not UTF-8 text; save it as plain text in UTF-8") from None


def _merged(earlier: Any, later: Any) -> Any:
    if not (isinstance(earlier, dict) and isinstance(later, dict)):
        return later
    return earlier | {key: _merged(earlier.get(key), value) for key, value in later.items()}


class _Converter:
    """Turns YAML nodes into plain values, refusing repeated keys."""

    def __init__(self) -> None:
        self._values = 0

    def convert(self, node: yaml.Node) -> Any:
        self._values += 1
        if self._values > _MAX_VALUES:
            raise LapsimError(f"it expands to over {_MAX_VALUES} values; use fewer aliases")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node)
        if isinstance(node, yaml.SequenceNode):
            return [self.convert(item) for item in node.value]
        return None if node.tag == _NULL_TAG else node.value

    def _mapping(self, node: yaml.MappingNode) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key = str(key_node.value).strip().lower().replace("-", "_")
            value = self.convert(value_node)
            if key_node.tag == _MERGE_TAG and isinstance(value, dict):
                inherited |= value
            elif key in own and has_ros_section({key: own[key]}) and has_ros_section({key: value}):
                own[key] = _merged(own[key], value)  # as ROS reads files that were joined
            elif key in own:
                line = key_node.start_mark.line + 1
                raise LapsimError(f"line {line}: '{key}' is given twice; keep one")
            else:
                own[key] = value
        return inherited | own
