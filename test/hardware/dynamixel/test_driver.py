from lapsim_ros.hardware.connect import open_servos
from support.rig import PITCH, YAW


def test_a_dynamixel_is_rid_of_settings_that_would_act_unasked(make_bench):
    bench = make_bench()
    secondary_id, startup, shutdown = 12, 60, 63
    for address, value in ((secondary_id, PITCH), (startup, 3), (shutdown, 0x01)):
        bench.servos.call(YAW, "put", address, 1, value)
    with open_servos(bench.rig):
        bench.servos.call(YAW, "power_cycle")
    assert bench.torques == {False}
    assert [bench.servos.call(YAW, "get", at) for at in (secondary_id, shutdown)] == [255, 0x25]
