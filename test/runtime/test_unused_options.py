import pytest

from lapsim_ros.runtime.plan import make_plan


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"input": "keyboard", "camera": "1"}, "no camera node runs with --input keyboard"),
        ({"input": "gamepad", "camera": "topic"}, "no hand_tracker node runs with --input gamepad"),
        ({"input": "external", "save_calibration": "ann"}, "no calibration node"),
        ({"input": "keyboard", "fulcrum": "off"}, "no command_mapper node"),
        ({"input": "keyboard", "mirrored": True}, "no hand_tracker node"),
        ({"input": "keyboard", "record_camera": True}, "camera/image_raw"),
        ({"without": "recorder", "out": "first"}, "with --without recorder"),
        ({"points": "liver.yaml", "task": "fls"}, "always plays the structured task"),
        ({"points": "liver.yaml", "input": "gamepad"}, "--points steers"),
        ({"dominant_hand": "left"}, "the beginner task has no dominant side"),
        ({"task": "fls", "level": "practice"}, "the fls task has one level"),
        ({"seed": 3}, "needs --vary-layout"),
        ({"task": "beans", "vary_layout": True}, "always takes its layout from --seed"),
    ],
)
def test_an_option_without_effect_is_named(given, cause):
    (warning,) = make_plan("run", given).warnings
    assert warning.startswith(f"--{[*given][-1].replace('_', '-')} has no effect")
    assert cause in warning


@pytest.mark.parametrize(
    "given",
    [
        {"camera": "topic", "mirrored": True, "record_camera": True},
        {"camera": "1", "only": "simulator"},
        {"input": "keyboard", "hands": "left", "mirrored": "false", "calibration": ""},
        {"input": "keyboard", "config": "config/example.yaml"},
        {"task": "fls", "dominant_hand": "left"},
        {"task": "beans", "level": "practice", "seed": 3},
        {"seed": 3, "vary_layout": True},
    ],
)
def test_what_applies_or_asks_for_nothing_gets_no_warning(given):
    assert make_plan("run", given).warnings == ()
