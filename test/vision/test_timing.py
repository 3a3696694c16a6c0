import pytest

from lapsim_ros.vision.timing import FrameMeter, StampRepair


def test_the_meter_gives_the_recent_rate_and_the_median_cost():
    meter = FrameMeter()
    for frame in range(100):
        meter.add(frame / 25, 0.5 if frame == 90 else 0.02)
    assert (meter.rate(4.0), meter.cost(4.0)) == pytest.approx((25, 0.02))
    assert (meter.rate(7.0), meter.cost(7.0)) == (0, 0)


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [
        ([5.0, 5.5, 6.0], [5.0, 5.5, 6.0]),
        ([0.0, 0.0, 0.0], [100.0, 101.0, 102.0]),
        ([5.0, 5.0, 5.0], [5.0, 6.0, 7.0]),
        ([5.0, 2.0, 2.5], [5.0, 2.0, 2.5]),
    ],
)
def test_only_missing_and_repeated_stamps_are_replaced(stamps, expected):
    repair = StampRepair()
    assert [repair.usable(stamp, 100.0 + n, 7.0 + n) for n, stamp in enumerate(stamps)] == expected
