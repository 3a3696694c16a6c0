"""The demo's nodes on a virtual clock, with room for a test's own operator node."""

from lapsim_ros.cli.studies.trial import Trial
from lapsim_ros.core import topics
from lapsim_ros.core.types.task import Totals
from lapsim_ros.nodes.virtual_operator import VirtualOperatorNode
from lapsim_ros.runtime import table
from lapsim_ros.runtime.scheduler import Scheduler


class Demo:
    def __init__(self, operator_node=VirtualOperatorNode, seed=0, **options):
        self.scheduler = Scheduler()
        self.probe = self.scheduler.ports("probe")
        self.totals, self.results = Totals(), []
        self.probe.subscribe(topics.TASK_STATUS, lambda it: setattr(self, "totals", it.totals))
        self.probe.subscribe(topics.TASK_RESULT, self.results.append)
        self.nodes = {}
        for name, settings in Trial(options, seed, limit=0).plan().nodes.items():
            wiring = operator_node if name == "virtual_operator" else table.wiring(name)
            self.nodes[name] = self.scheduler.add(name, wiring, settings)

    def transfer(self, rings, within):
        """Play until that many transfers are made in all, and return the totals."""
        self.scheduler.run(within, until=lambda: self.totals.successful_transfers >= rings)
        assert self.totals.successful_transfers == rings, self.totals
        return self.totals
