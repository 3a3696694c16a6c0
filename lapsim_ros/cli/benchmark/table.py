"""The benchmark's figures as text, beside the project's targets."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lapsim_ros.exercises.catalogue import BUILT_IN
from lapsim_ros.hardware.families import EMULATED_RIGS

_RATES = {"so101": "emulated SO-101 arms, Hz on both ports"}
_STAGES = {
    "frame_to_hands": "capture to hands",
    "hands_to_command": "hands to command",
    "command_to_setpoint": "command to setpoint",
    "frame_to_setpoint": "capture to setpoint",
    "bare_mediapipe": "bare MediaPipe",
}


class _Figure(NamedTuple):
    key: str
    label: str
    least: float | None = None
    most: float | None = None


# The graph's targets depend on what it is given. Each is (least, most).
_Targets = dict[str, tuple[float | None, float | None]]
_USUAL: _Targets = {
    "latency_ratio": (None, 1.0),
    "latency_p95_ratio": (None, 1.4),
    "tracked_fps": (29, None),
    "endoscope_fps": (25, None),
    "cpu_percent": (None, 150),
    "page_added_ms": (None, 15),
    "page_tracked_fps": (29, None),
    "page_pictures_fps": (25, None),
}
_LARGE_PICTURES: _Targets = {"latency_ratio": (None, 1.3), "tracked_fps": (29, None)}
_FAST_SOURCE: _Targets = {"tracked_fps": (57, None)}
_ONE_CORE: _Targets = {"tracked_fps": (20, None), "endoscope_fps": (10, None)}
_LONG_RUN: _Targets = {"pss_late_growth_mb": (None, 5)}

_FIGURES = (
    _Figure("latency_ratio", "latency over bare MediaPipe, median"),
    _Figure("latency_p95_ratio", "latency over bare MediaPipe, 95%"),
    _Figure("tracked_fps", "frames tracked a second"),
    _Figure("network_runs_per_frame", "runs of the landmark network a frame"),
    _Figure("endoscope_fps", "endoscope pictures a second"),
    _Figure("endoscope_longest_gap_ms", "longest wait for a picture, ms", most=500),
    _Figure("ready_seconds", "seconds until ready", most=5),
    _Figure("pss_mb", "memory, summed PSS in MB", most=1200),
    _Figure("pss_growth_mb", "memory growth while measuring, MB"),
    _Figure("pss_late_growth_mb", "  after the first sixth of that time"),
    _Figure("cpu_percent", "CPU, % of one core"),
    _Figure("cpu_steal_percent", "CPU steal, % of the machine"),
    _Figure("page_frame_to_setpoint_ms", "through the page: capture to setpoint, ms"),
    _Figure("page_frame_to_setpoint_p95_ms", "  the same, 95%"),
    _Figure("page_added_ms", "  added to the median, ms"),
    _Figure("page_tracked_fps", "  frames tracked a second"),
    _Figure("page_pictures_fps", "  endoscope pictures shown a second"),
    _Figure("simulation_speed", "simulator and referee, times real time", least=10),
    _Figure("endoscope_frame_ms", "endoscope picture, ms", most=15),
    _Figure("reach_map_ms", "reach map, ms", most=1000),
    *(
        figure
        for task in BUILT_IN
        for figure in (
            _Figure(f"{task}_simulation_speed", f"{task}: times real time", least=5),
            _Figure(f"{task}_endoscope_frame_ms", "  endoscope picture, ms", most=20),
            _Figure(f"{task}_bag_mb_per_minute", "  bag, MB a minute", most=25),
            _Figure(f"{task}_latency_ratio", "  latency over peg transfer's", most=1.1),
        )
    ),
    *(
        _Figure(
            f"{task.lower()}_{action}_steps_per_cpu_second",
            f"{task}, {action}: steps a CPU second",
            least=least,
        )
        for task, least in (("Reach", 1000), ("Lift", 500))
        for action in ("tip", "joints")
    ),
    *(
        figure
        for rig in EMULATED_RIGS
        for figure in (
            _Figure(
                f"{rig}_hz", _RATES.get(rig, f"ten emulated {rig.title()} servos, Hz"), least=99
            ),
            _Figure(f"{rig}_cpu", "  share of one core"),
            _Figure(f"{rig}_hold_ms", "  longest time to hold, ms", most=200),
        )
    ),
)


def lines(figures: Mapping[str, float]) -> Iterator[str]:
    """Yield the tables of stages, processes and targets, for the figures that are there."""
    if "tracked_fps" in figures:
        yield f"{'stage':40}{'median ms':>10}{'95% ms':>10}"
        for key, label in _STAGES.items():
            yield f"{label:40}{figures[f'{key}_ms']:10.1f}{figures[f'{key}_p95_ms']:10.1f}"
        yield f"\n{'process':40}{'CPU %':>10}{'PSS MB':>10}"
        for name in (key.removesuffix("_pss_mb") for key in figures if key.endswith("_pss_mb")):
            cpu, memory = figures[f"{name}_cpu_percent"], figures[f"{name}_pss_mb"]
            yield f"{name:40}{cpu:10.1f}{memory:10.0f}"
        yield ""
    targets = _graph_targets(figures) | (_LONG_RUN if figures.get("seconds", 0) >= 1800 else {})
    for key, label, *target in _FIGURES:
        if (value := figures.get(key)) is not None:
            verdict = _verdict(value, *targets.get(key, target))
            yield f"{label:40}{value:10.2f}   {verdict}".rstrip()


def _graph_targets(figures: Mapping[str, float]) -> _Targets:
    if figures.get("cores") == 1:
        return _ONE_CORE
    if figures.get("source_fps", 0) > 45:
        return _FAST_SOURCE
    return _LARGE_PICTURES if figures.get("source_height", 0) >= 720 else _USUAL


def _verdict(value: float, least: float | None, most: float | None) -> str:
    if least is not None:
        return f"at least {least:g}: {'met' if value >= least else 'MISSED'}"
    if most is not None:
        return f"at most {most:g}: {'met' if value <= most else 'MISSED'}"
    return ""
