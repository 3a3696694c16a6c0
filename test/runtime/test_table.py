import subprocess
import sys
from pathlib import Path

from lapsim_ros import nodes
from lapsim_ros.runtime import table

IMPORTS_OF_ALL_NODES = """
import sys
from lapsim_ros.runtime import table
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
