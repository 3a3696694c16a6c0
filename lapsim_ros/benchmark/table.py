"""The benchmark's figures as text, beside the project's targets."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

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

    def verdict(self, value: float) -> str:
        if self.least is not None:
            return f"at least {self.least:g}: {'met' if value >= self.least else 'MISSED'}"
        if self.most is not None:
            return f"at most {self.most:g}: {'met' if value <= self.most else 'MISSED'}"
        return ""


_FIGURES = (
    _Figure("latency_ratio", "latency over bare MediaPipe, median", most=1.6),
    _Figure("latency_p95_ratio", "latency over bare MediaPipe, 95%", most=2.0),
    _Figure("tracked_fps", "frames tracked a second", least=29),
    _Figure("endoscope_fps", "endoscope pictures a second"),
    _Figure("ready_seconds", "seconds until ready", most=5),
    _Figure("pss_mb", "memory, summed PSS in MB", most=1200),
    _Figure("pss_growth_mb", "memory growth while measuring, MB"),
    _Figure("cpu_percent", "CPU, % of one core"),
    _Figure("cpu_steal_percent", "CPU steal, % of the machine"),
    _Figure("simulation_speed", "simulator and referee, times real time", least=10),
    _Figure("endoscope_frame_ms", "endoscope picture, ms", most=15),
    _Figure("reach_map_ms", "reach map, ms", most=1000),
    _Figure("dynamixel_hz", "ten emulated Dynamixel servos, Hz", least=99),
    _Figure("dynamixel_cpu", "  share of one core"),
    _Figure("feetech_hz", "ten emulated Feetech servos, Hz", least=99),
    _Figure("feetech_cpu", "  share of one core"),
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
    for figure in _FIGURES:
        if (value := figures.get(figure.key)) is not None:
            yield f"{figure.label:40}{value:10.2f}   {figure.verdict(value)}".rstrip()
