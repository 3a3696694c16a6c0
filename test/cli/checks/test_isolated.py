import pytest

from lapsim_ros.cli.checks.isolated import run_isolated
from lapsim_ros.core.errors import LapsimError


def test_what_a_library_prints_is_kept_out_of_the_answer():
    assert run_isolated("os:system", "echo noise", fix="") == 0


def test_a_checks_own_advice_is_passed_on_unchanged(tmp_path):
    with pytest.raises(LapsimError, match=r"^there is no hand model at .* installed model$"):
        run_isolated("lapsim_ros.vision.model:find_model", str(tmp_path / "a"), fix="reboot")


def test_an_exception_gives_its_last_line_and_the_fix():
    with pytest.raises(LapsimError, match=r"^ModuleNotFoundError: .*'absent'; reinstall$"):
        run_isolated("absent:check", fix="reinstall")


def test_a_check_that_is_killed_is_reported():
    with pytest.raises(LapsimError, match=r"status -9; reinstall$"):
        run_isolated("builtins:exec", "import signal; signal.raise_signal(9)", fix="reinstall")


def test_a_check_that_hangs_is_given_up():
    with pytest.raises(LapsimError, match=r"no answer within 0\.2 s; replug"):
        run_isolated("signal:pause", fix="replug", timeout=0.2)
