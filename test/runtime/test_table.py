import subprocess
import sys
from pathlib import Path

from lapsim_ros import nodes
from lapsim_ros.runtime import in_process, table
from lapsim_ros.runtime.plan import make_plan

IMPORTS_OF_ALL_NODES = """
import sys
from lapsim_ros.runtime import in_process, table
from lapsim_ros.runtime.plan import make_plan
for node in table.NODES:
    table.settings_type(node), table.wiring(node)
print(*sys.modules)
"""


def test_every_executable_is_in_the_table():
    assert {file.stem for file in Path(nodes.__file__).parent.glob("[a-z]*.py")} == {*table.NODES}


def test_importing_the_nodes_needs_no_ros():
    loaded = subprocess.check_output([sys.executable, "-c", IMPORTS_OF_ALL_NODES], text=True)
    packages = {name.partition(".")[0] for name in loaded.split()}
    assert not {name for name in packages if name == "rclpy" or name.endswith(("_msgs", "_srvs"))}
    assert "lapsim_ros.msg" not in loaded.split()


OWN_NODE = """
from dataclasses import dataclass
from lapsim_ros.core.parameters import param

@dataclass(frozen=True)
class EggTimerSettings:
    seconds: float = param(1.0, "When to end the run", low=0.0)

class EggTimerNode:
    def __init__(self, ports, settings):
        ports.every(settings.seconds, ports.finish)
"""


def test_one_file_and_one_line_make_a_node(tmp_path, monkeypatch):
    (tmp_path / "egg_timer.py").write_text(OWN_NODE)
    monkeypatch.setattr(nodes, "__path__", [*nodes.__path__, str(tmp_path)])
    monkeypatch.setitem(table.TABLE, "egg_timer", table.Node("nodes.egg_timer:EggTimerSettings"))
    monkeypatch.setattr(table, "NODES", tuple(table.TABLE))
    (tmp_path / "lab.yaml").write_text("egg_timer: {seconds: 2.0}")
    plan = make_plan("run", {"config": str(tmp_path / "lab.yaml")}, nodes=("egg_timer",))
    assert plan.parameters("egg_timer")["seconds"] == 2.0
    scheduler = in_process.start(plan)
    scheduler.run(1.9)
    assert not scheduler.finished
    scheduler.run(0.2)
    assert scheduler.finished
    scheduler.shut_down()
