"""Which group each participant is in, such as novice or expert, from a table that a lab writes."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lapsim_ros.analysis.spreadsheet import unguarded
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.names import name_key, tidy_name

_HEADINGS = ("participant", "group")
_DELIMITERS = ",;\t"  # A spreadsheet chooses by its language.
_MOST_NAMED = 10


@dataclass(frozen=True)
class Groups:
    """The participants of a table, each with their name as typed and their group, by `name_key`."""

    members: dict[str, tuple[str, str]] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """The groups, in the table's order."""
        return list(dict.fromkeys(group for _, group in self.members.values()))

    def of(self, participant: str) -> str:
        """Return someone's group, or empty text."""
        return self.members.get(name_key(participant), ("", ""))[1]

    def mismatches(self, participants: Iterable[str]) -> list[str]:
        """Say who has runs but no group, and who has a group but no runs."""
        if not self.members:
            return []
        played = {name_key(name): name for name in participants if name}
        lists = {
            "has no group for": [name for name in played.values() if not self.of(name)],
            "names people with no runs:": [
                name for key, (name, _) in self.members.items() if key not in played
            ],
        }
        return [f"The table of groups {what} {_listed(who)}." for what, who in lists.items() if who]


def read_groups(path: Path) -> Groups:
    """Read a CSV table with the columns `participant` and `group`. Others are ignored."""
    members: dict[str, tuple[str, str]] = {}
    spellings: dict[str, str] = {}
    for line, name, typed in _entries(path):
        if not name:
            raise LapsimError(f"{path}, line {line}: '{typed}' has no participant; name one")
        group = spellings.setdefault(name_key(typed), typed)
        _, earlier = members.setdefault(name_key(name), (name, group))
        if earlier != group:
            raise LapsimError(
                f"{path}, line {line}: {name} is in '{group}' here and in '{earlier}' above; "
                "give each participant one group"
            )
    if not members:
        raise LapsimError(f"{path} puts nobody in a group; add a row such as P01,novice")
    return Groups(members)


def _entries(path: Path) -> Iterator[tuple[int, str, str]]:
    """Yield the line, participant and group of each row that names a group, below the headings."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise LapsimError(f"cannot read {path}: {error.strerror}; give a CSV file") from error
    except UnicodeDecodeError as error:
        raise LapsimError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from error
    for delimiter in _DELIMITERS:
        rows = _rows(path, text, delimiter)
        for line, cells in rows:
            headings = [name_key(cell) for cell in cells]
            if not {*_HEADINGS} <= {*headings}:
                continue
            if any(headings.count(heading) > 1 for heading in _HEADINGS):
                raise LapsimError(f"{path}, line {line}: a heading stands twice; rename one")
            yield from _below(path, rows, headings)
            return
    raise LapsimError(f"{path} has no row of headings; begin it with participant,group")


def _below(
    path: Path, rows: Iterable[tuple[int, list[str]]], headings: list[str]
) -> Iterator[tuple[int, str, str]]:
    for line, cells in rows:
        if any(map(tidy_name, cells[len(headings) :])):
            raise LapsimError(
                f"{path}, line {line} has more cells than headings; "
                "put a name with a comma in double quotes"
            )
        row = dict(zip(headings, cells, strict=False))
        typed = [row.get(heading, "") for heading in _HEADINGS]
        if any("\n" in cell.strip() for cell in typed):
            raise LapsimError(f"{path}, line {line}: a name runs over lines; close its quotes")
        name, group = (unguarded(tidy_name(cell)) for cell in typed)  # if copied from an export
        if group and (name.casefold(), group.casefold()) != _HEADINGS:
            yield line, name, group


def _rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise LapsimError(f"{path}, line {line}: {error}; save it as CSV") from error


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(sorted(names)[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
