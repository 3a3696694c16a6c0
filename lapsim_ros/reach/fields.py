"""What the surface and point files share: checking their keys, and writing them safely."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from lapsim_ros.core.atomic_file import atomic_write
from lapsim_ros.core.errors import LapsimError, suggest
from lapsim_ros.core.parameter_values import Rule, coerce

SCHEMA_VERSION = 1


def check_keys(
    content: Mapping[str, Any], needed: Collection[str], optional: Collection[str]
) -> None:
    """Refuse an unknown key, or a missing one."""
    known = [*needed, *optional]
    if unknown := [key for key in content if key not in known]:
        raise LapsimError(f"unknown key '{unknown[0]}'; {suggest(unknown[0], known)}")
    if missing := [key for key in needed if key not in content]:
        raise LapsimError(f"'{missing[0]}' is missing; add it")


def check_version(content: Mapping[str, Any]) -> None:
    """Refuse a file from a later release. One that states no version is of the first."""
    version = coerce("schema_version", content.get("schema_version", 1), int, Rule(low=1))
    if version > SCHEMA_VERSION:
        raise LapsimError(f"it has schema_version {version}; update lapsim_ros to read it")


def write_whole(path: Path, text: str) -> None:
    """Replace a file all at once, so that a crash leaves the old one. It may raise `OSError`."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="surrogateescape")
