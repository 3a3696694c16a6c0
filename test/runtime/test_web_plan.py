"""Which nodes `--web` leads to."""

from pathlib import Path

import pytest

from lapsim_ros.cli import replay
from lapsim_ros.cli.main import main
from lapsim_ros.core.errors import LapsimError
from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.ui.web.settings import TOKEN_VARIABLE

RELEASED_RUN = str(Path(__file__).parents[1] / "fixtures" / "v1")


def test_the_page_brings_the_camera_and_the_keys_and_takes_the_windows_place():
    nodes = make_plan("run", {"web": "true"}).nodes
    assert nodes.keys() ^ make_plan("run", {}).nodes.keys() == {"camera", "teleop", "web"}
    assert (nodes["web"].host, nodes["web"].page_inputs) == ("127.0.0.1", ("hands", "keyboard"))
    assert nodes["viewer"].headless
    assert not nodes["recorder"].camera


@pytest.mark.parametrize(
    "options", [{"camera": "0"}, {"input": "gamepad"}, {"input": "external"}], ids=str
)
def test_beside_the_labs_own_input_a_page_only_adds_a_node(options):
    alone, nodes = make_plan("run", options).nodes, make_plan("run", options | {"web": 1}).nodes
    assert nodes.pop("web").page_inputs == ()
    assert not nodes.pop("referee").wait_to_start
    assert nodes.items() < alone.items()


def test_a_rig_keeps_the_window_for_its_keys_and_is_not_enabled():
    nodes = make_plan("run", {"web": True, "rig": "config/rigs/feetech_emulated.yaml"}).nodes
    assert (nodes["viewer"].headless, nodes["viewer"].page_steers) == (False, True)
    assert not nodes["servo_bridge"].enable_at_start


def test_a_demo_stays_for_the_page():
    assert not make_plan("demo", {"web": "yes"}).nodes["referee"].exit_when_done


@pytest.mark.parametrize(
    ("words", "port"),
    [
        ([RELEASED_RUN, "--web"], 8642),
        (["--web", RELEASED_RUN], 8642),
        (["--web", "90", RELEASED_RUN], 90),
    ],
)
def test_a_replay_takes_the_flag_anywhere_and_stays(monkeypatch, words, port):
    plans = []
    monkeypatch.setattr(replay, "run_live", lambda plan: plans.append(plan) or 0)
    assert main(["replay", *words]) == 0
    assert (plans[0].nodes["web"].port, plans[0].nodes["player"].exit_at_end) == (port, False)


def test_each_run_has_its_own_token_which_is_no_parameter_and_ros_stays_on_this_host():
    options = {"web": "true", "web_host": "0.0.0.0", "web_cert": "lab.pem"}
    one, two = (make_plan("run", options) for _ in range(2))
    token = one.environment("web")[TOKEN_VARIABLE]
    assert len(token) >= 32
    assert token not in f"{two.environment('web')} {one} {one.parameters('web')}"
    assert not one.network


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"web": "70000"}, "give a port up to 65535"),
        ({"web": "localhost:80"}, "give a port up to 65535"),
        ({"web": "true", "web_host": "0.0.0.0"}, "add --web-cert and --web-key, or .* `ssh -L`"),
        ({"web": "true", "web_key": "lab.key"}, "add --web-cert"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(LapsimError, match=message):
        make_plan("run", options)


def test_an_address_without_the_page_is_warned_of():
    [warning] = make_plan("run", {"web_host": "lab"}).warnings
    assert warning == "--web-host has no effect, since no web node runs without --web"


@pytest.mark.parametrize("words", [["demo"], ["replay", RELEASED_RUN]], ids=lambda words: words[0])
def test_a_page_cannot_be_fast(words, capsys):
    assert main([*words, "--fast", "--web"]) == 2
    assert "web works only in real time" in capsys.readouterr().err
