import io
import sys

from lapsim_ros.cli import tasks
from lapsim_ros.cli.main import main


def test_a_name_that_the_output_cannot_encode_is_escaped(monkeypatch):
    output = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", output)
    monkeypatch.setattr(tasks, "run", lambda _: print("Zoë 李") or 0)
    assert main(["tasks"]) == 0
    assert output.buffer.getvalue().decode("cp1252") == "Zoë \\u674e\n"


def test_servos_are_refused_outside_linux(monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "win32")
    assert main(["rig", "scan"]) == 2
    assert "need Linux" in capsys.readouterr().err
