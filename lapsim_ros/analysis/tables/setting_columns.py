"""A column for each setting that differs between runs."""

import json
from collections.abc import Sequence
from typing import Any

from lapsim_ros.analysis.columns import SETTING_PREFIX, Column
from lapsim_ros.analysis.comparable import differing, settings_of
from lapsim_ros.recording.result_file import SavedResult

# These say again what the columns participant, condition, task and level do.
_LABELS = {
    *("referee.participant", "referee.condition", "referee.task", "referee.level"),
    *("simulator.exercise", "simulator.level", "virtual_operator.exercise", "policy.exercise"),
}
_INT64 = range(-(2**63), 2**63)


def setting_columns(runs: Sequence[SavedResult]) -> dict[Column, list[Any]]:
    """Return each such column with its value for every run; `None` where a run lacks it."""
    settings = [settings_of(run) for run in runs]
    columns = {}
    for name in differing(settings):
        values = [each.get(name) for each in settings]
        if name in _LABELS or all(value in (None, "") for value in values):
            continue
        kind = _kind([value for value in values if value is not None])
        meaning = f"The parameter {name} as the attempt began; empty if the run had none."
        column = Column(SETTING_PREFIX + name.replace(".", "_"), "", meaning, kind)
        columns[column] = [_text(value) for value in values] if kind is str else values
    return columns


def _kind(values: list[Any]) -> type:
    kinds = {type(value) for value in values}
    if kinds == {bool}:
        return bool
    if kinds == {int}:
        return int if all(value in _INT64 for value in values) else str
    return float if kinds <= {int, float} else str


def _text(value: object) -> str | None:
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)
