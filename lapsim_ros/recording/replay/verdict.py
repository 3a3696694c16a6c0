"""Say whether a run that was scored again gave its recorded result."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from lapsim_ros.core.types.task import TaskResult
from lapsim_ros.core.versions import versions
from lapsim_ros.recording.replay.rescore import Rescored

_HISTORIES = ("events", "tip_samples", "pause_intervals")
_ROUNDING = 1e-9  # relative; Linux and Windows were seen to differ by 4e-14


class Verdict(NamedTuple):
    """`agrees` is false only if there was a recorded result, and the replay gave another."""

    agrees: bool
    text: str


def judge(attempt: Rescored, recorded_versions: Mapping[str, str]) -> Verdict:
    """Compare every figure, event and sample, and give the likely cause of a difference."""
    result, recorded = attempt.scorer.result, attempt.recorded
    assert result is not None, "an attempt is judged after its last scene"
    totals = result.totals
    summary = (
        f"{result.outcome}, {totals.objects_completed} done in {totals.active_seconds:.2f} s, "
        f"from {attempt.scenes} scenes"
    )
    if recorded is None:
        return Verdict(True, f"Scored: {summary}. The bag has no result to compare with.")
    old, new = (_figures(one, histories=attempt.by_referee) for one in (recorded, result))
    values = {metric.name: metric.value for metric in attempt.scorer.metrics().metrics}
    for metric in attempt.recorded_metrics:
        name, value = f"metric {metric.name}", values.get(metric.name, math.nan)
        if not (math.isnan(metric.value) and math.isnan(value)):
            old[name], new[name] = metric.value, value
    differences = [
        _difference(name, old[name], new[name]) for name in old if old[name] != new[name]
    ]
    if not differences:
        step = attempt.first_difference
        note = f" Scenes differ from step {step}." if step else ""
        if attempt.unrelieved_at:
            note += (
                f" At step {attempt.unrelieved_at} a corrected rule would free or stop the jaws, "
                "so the first release's physics was used."
            )
        return Verdict(True, f"The replay MATCHES the recorded result exactly: {summary}.{note}")
    if attempt.first_difference and _differ_by_rounding(old, new):
        cause = "The figures agree to nine digits: another system or processor rounds differently"
    else:
        cause = _cause(attempt, recorded, recorded_versions)
    return Verdict(
        False, f"The replay DIFFERS from the recorded result: {'; '.join(differences)}. {cause}."
    )


def _figures(result: TaskResult, *, histories: bool) -> dict[str, Any]:
    figures = {"outcome": result.outcome, **dataclasses.asdict(result.totals)}
    return figures | {name: getattr(result, name) for name in _HISTORIES if histories}


def _differ_by_rounding(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    pairs = [(old[n], new[n]) for n in old if n not in _HISTORIES and old[n] != new[n]]
    return bool(pairs) and all(
        isinstance(a, float) and isinstance(b, float) and math.isclose(a, b, rel_tol=_ROUNDING)
        for a, b in pairs
    )


def _difference(name: str, old: object, new: object) -> str:
    if name in _HISTORIES:
        return f"{name} differ"
    if isinstance(old, float) and f"{old:g}" != f"{new:g}":
        return f"{name} was {old:g} and is {new:g}"
    return f"{name} was {old} and is {new}"


def _cause(attempt: Rescored, recorded: TaskResult, recorded_versions: Mapping[str, str]) -> str:
    last_step = attempt.last_scene.step if attempt.last_scene else 0
    if attempt.missing_steps:
        return "Scenes are missing from the bag"
    if recorded.missing_steps:
        return f"The referee had missed {recorded.missing_steps} scenes, which the bag has"
    rule = attempt.scorer.exercise.corrected_rule()
    corrected = rule and f"A corrected rule is the cause: {rule}. The stored result stands"
    if not attempt.first_difference:
        result = attempt.scorer.result
        if result and result.reason and last_step < recorded.last_step:
            return "The bag ends before the run did"
        return corrected or "The scenes are the same, so the rules differ"
    changed = [
        f"{name} {version} is now {versions()[name]}"
        for name, version in recorded_versions.items()
        if versions().get(name, version) != version
    ]
    why = ", ".join(changed) or "another processor or other simulator settings can cause that"
    departure = f"The simulation departs at step {attempt.first_difference}: {why}"
    # Another processor changes the last digits, but rejects no placement.
    rejects = attempt.scorer.totals().incorrect_placements > recorded.totals.incorrect_placements
    return f"{corrected}. {departure}" if corrected and rejects else departure
