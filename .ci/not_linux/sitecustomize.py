"""On PYTHONPATH, this takes from each Python process what macOS or Windows lacks."""

import multiprocessing
import os
import signal
import sys
import warnings

for name in [name for name in dir(os) if name.lower().startswith("sched_")]:
    delattr(os, name)
for name in ("SIGHUP", "SIGPIPE", "SIGQUIT", "SIGTSTP", "SIGTTOU"):
    delattr(signal, name)
sys.modules.update(dict.fromkeys(("grp", "termios")))  # Importing them now fails.
multiprocessing.set_start_method("spawn")

# Under PYTHONWARNDEFAULTENCODING=1, these mark text that Windows would take for cp1252.
warnings.filterwarnings("ignore", category=EncodingWarning)
warnings.filterwarnings("error", category=EncodingWarning, module="lapsim_ros")
