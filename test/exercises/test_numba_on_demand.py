import subprocess
import sys

WITHOUT_CLOTH = """
import sys

import lapsim_ros.env
from lapsim_ros.api import Trainer
from lapsim_ros.cli.main import main
from lapsim_ros.exercises.catalogue import TASKS, find_exercise
from lapsim_ros.exercises.deformable.exercise import DeformableExercise
from lapsim_ros.runtime.plan import make_plan
from lapsim_ros.ui.endoscope import view
from lapsim_ros.ui.menu import offers
from lapsim_ros.ui.situation import Situation

main(["tasks"])
offers(Situation(), "")
make_plan("run", {"rig": "config/rigs/dynamixel_emulated.yaml"})
for task in TASKS:
    make_plan("run", {"task": task})
    if not issubclass(find_exercise(task), DeformableExercise):
        with Trainer(task) as trainer:
            trainer.reset()
            trainer.step({})
print("numba" in sys.modules)
"""


def test_only_simulating_cloth_or_thread_loads_numba():
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_CLOTH], text=True)
    assert printed.splitlines()[-1] == "False"
