import threading
import uuid

import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.runtime import claims
from lapsim_ros.runtime.claims import NodeClaims, reserve


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.setattr(claims, "_SIGNAL_SECONDS", 0.0)
    return f"bench_{uuid.uuid4().hex}/" + "long" * 30


def test_only_the_same_node_namespace_and_domain_is_refused(bench, monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", "7")
    with reserve(bench, ["simulator", "referee"]):
        with pytest.raises(LapsimError, match=r"/referee is already running.* 7;.*--namespace"):
            reserve(bench, ["viewer", "referee"])
        reserve(bench, ["viewer"]).close()
        reserve(f"{bench}_2", ["referee"]).close()
        monkeypatch.setenv("ROS_DOMAIN_ID", "8")
        reserve(bench, ["referee"]).close()
        monkeypatch.setenv("ROS_DOMAIN_ID", "7")
    reserve(bench, ["referee"]).close()


def test_a_node_started_by_hand_counts_until_it_has_left(bench):
    claims, gone = NodeClaims(), threading.Event()
    claims.enter(f"/{bench}/referee")
    with pytest.raises(LapsimError, match="already running"):
        reserve(bench, ["referee"])
    claims.leave()
    threading.Timer(0.1, lambda: (gone.set(), claims.close())).start()
    with reserve(bench, ["referee"]):
        assert gone.is_set()
