import pytest

from lapsim_ros.runtime.ros.arrival import ArrivalClock

MS = 1_000_000
START = 1_800_000_000_000 * MS
PERIOD = 100 * MS
ARRIVALS = [START + 33 * MS * number for number in range(1, 200)]


def errors(skew, latched=()):
    """Read in batches, and return how far each live message is dated from its arrival."""
    clock, found = ArrivalClock(START), []
    for now in range(START + PERIOD, ARRIVALS[-1], PERIOD):
        clock.begin_batch(now)
        for sent in latched if now == START + PERIOD else ():
            assert START <= clock.arrival(sent, now) <= now
        batch = [time for time in ARRIVALS if now - PERIOD < time <= now]
        found += [abs(clock.arrival(time + skew, now) - time) for time in batch]
    return found


@pytest.mark.parametrize("latched", [(), (START - 3_600_000 * MS,)])
def test_on_one_clock_a_message_has_the_time_at_which_it_was_sent(latched):
    assert max(errors(0, latched)) == 0


@pytest.mark.parametrize("skew", [-60_000, -30, 30, 60_000])
def test_another_hosts_clock_is_learnt(skew):
    found = errors(skew * MS)
    assert max(found) <= PERIOD
    assert max(found[len(found) // 2 :]) <= 2 * MS


def test_without_a_stamp_or_after_the_clock_is_set_back_it_is_now():
    clock = ArrivalClock(START)
    clock.begin_batch(START + PERIOD)
    assert clock.arrival(0, START + PERIOD) == START + PERIOD
    clock.begin_batch(START - PERIOD)
    assert clock.arrival(START + PERIOD, START - PERIOD) == START - PERIOD
