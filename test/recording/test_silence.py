from lapsim_ros.recording.silence import Silence


def test_only_a_node_that_was_heard_is_missed_and_only_while_time_passes():
    silence = Silence("referee", "simulator")
    assert not any(silence.check(float(now)) for now in range(10))
    silence.hear("simulator")
    assert not any(silence.check(9.0) for _ in range(10))
    assert [silence.check(float(now)) for now in (10, 11, 12, 500, 501)] == [*[""] * 4, "simulator"]
    silence.hear("simulator")
    assert not silence.check(502.0)
