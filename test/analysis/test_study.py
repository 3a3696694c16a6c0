"""The statistics of a study, on made-up results."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from lapsim_ros.analysis.groups import Groups
from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.analysis.sittings import sittings
from lapsim_ros.analysis.study.bootstrap import difference_of, mean_of
from lapsim_ros.analysis.study.curves import learning_curves
from lapsim_ros.analysis.study.differences import differences
from lapsim_ros.analysis.study.page import study_page
from lapsim_ros.analysis.study.summary import Summary
from lapsim_ros.analysis.tables.setting_columns import setting_columns
from lapsim_ros.core.types.task import RETRIED, STOPPED_ON_REQUEST, Outcome, Trial
from lapsim_ros.recording.result_file import read_result

RELEASED = read_result(Path(__file__).parents[1] / "fixtures" / "v1")
MINUTES = count()


def run(name, number, time, condition="", *, stopped="", task="beans", attempt=0, **saved):
    """Make up a run, which begins a minute after the last one."""
    trial = Trial(
        attempt=attempt or number, task=task, participant=name, condition=condition, number=number
    )
    outcome = Outcome.STOPPED if stopped else Outcome.COMPLETE
    result = replace(RELEASED.result, trial=trial, outcome=outcome, reason=stopped)
    start = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=next(MINUTES))
    saved = {"simulated_operator": False, "started_at": start.isoformat(), **saved}
    return Summary(Path(name), replace(RELEASED, result=result, **saved), {"time": time}, "a.html")


def trials(name, times, condition="", first=1, **options):
    return [run(name, n, time, condition, **options) for n, time in enumerate(times, start=first)]


def groups(**members):
    return Groups({name: (name, group) for group, names in members.items() for name in names})


def curves(runs, **members):
    [only] = learning_curves(runs, groups(**members)).values()
    return only


def page(runs, **members):
    return study_page(runs, groups(**members), [], AnalysisSettings())


@pytest.mark.parametrize("people", [8, 30])
def test_an_interval_agrees_with_students_on_normal_values(people):
    values = stats.norm.ppf((np.arange(people) + 0.5) / people, loc=50, scale=10)
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_of(values).interval == pytest.approx((low, high), abs=0.05 * (high - low))


def test_an_interval_of_a_difference_agrees_with_welchs():
    values = stats.norm.ppf((np.arange(20) + 0.5) / 20)
    low, high = stats.ttest_ind(values + 1, values, equal_var=False).confidence_interval()
    assert difference_of(values + 1, values).interval == pytest.approx((low, high), abs=0.05)


def test_an_interval_repeats_in_any_order():
    values = list(np.random.default_rng(1).lognormal(size=9))
    assert mean_of(values) == mean_of(values[::-1])


@pytest.mark.parametrize("values", [[4.0], [3.0, 5.0], [4.0] * 8])
def test_too_few_people_or_equal_values_have_no_interval(values):
    assert mean_of(values) == (4, None)
    assert difference_of(values, [1.0] * 5) == (3, None)


def test_a_point_has_one_value_from_each_person_who_got_that_far():
    [curve] = curves([*trials("a", [9, 8, 7]), *trials("b", [5]), *trials("B ", [4], first=2)])
    assert curve.values("time") == {1: [9, 5], 2: [8, 4], 3: [7]}
    assert len(curve.people) == 2


def test_a_retry_takes_no_place_but_a_stopped_or_missing_trial_leaves_a_gap():
    runs = [
        run("a", 1, 1, stopped=RETRIED),
        run("a", 1, 30),
        run("a", 2, 2, stopped=STOPPED_ON_REQUEST),
        run("a", 3, 20),
        run("a", 5, 10),
    ]
    assert curves(runs)[0].values("time") == {1: [30], 3: [20], 5: [10]}


def test_numbers_that_went_to_a_rehearsal_or_another_spelling_leave_no_gap():
    runs = [*trials("a", [1, 1], simulated_operator=True), *trials("a", [9, 8], first=3)]
    runs += [run("A", 1, 7), run("a", 5, 6)]
    [people], _ = learning_curves(runs, Groups()).values()
    assert people.values("time") == {1: [9], 2: [8], 3: [7], 4: [6]}


def test_a_second_folders_numbers_carry_the_curve_on_and_show_its_gaps():
    runs = [*trials("a", [9, 8, 7]), run("a", 2, 5), run("a", 4, 3)]
    assert curves(runs)[0].values("time") == {1: [9], 2: [8], 3: [7], 5: [5], 7: [3]}


def test_each_condition_begins_at_trial_one_whatever_their_order():
    runs = [*trials("a", [1, 2], "x"), *trials("a", [3, 4], "y", first=3)]
    runs += [*trials("b", [5, 6], "y"), *trials("b", [7, 8], "x", first=3)]
    x, y = curves(runs)
    assert (x.values("time"), y.values("time")) == ({1: [1, 7], 2: [2, 8]}, {1: [3, 5], 2: [4, 6]})


def test_tasks_programs_and_replays_never_share_axes_with_people():
    others = ({}, {"task": "wire"}, {"simulated_operator": True}, {"replayed": True})
    runs = [run("a", 1, time, **other) for time, other in enumerate(others)]
    assert [len(only.runs) for [only] in learning_curves(runs, Groups()).values()] == [1] * 4
    html = page(runs)
    assert (html.count("<th>People</th>"), html.count("<th>Simulated participants</th>")) == (2, 1)
    assert "Replays are only" in html


def test_levels_are_kept_apart_but_seeds_and_dominant_hands_are_not():
    settings = (
        {"simulator": {"seed": 1}, "referee": {"dominant_hand": "left"}},
        {"simulator": {"seed": 2}, "referee": {"dominant_hand": "right"}},
        {"simulator": {"level": "practice"}},
    )
    runs = [run(name, 1, 5, settings=each) for name, each in zip("abc", settings, strict=True)]
    assert [[*curve.people] for curve in curves(runs)] == [["a", "b"], ["c"]]
    assert "level practice</th>" in page(runs)


def test_runs_with_no_name_are_not_one_more_person():
    assert curves([run("", 1, 5), run("a", 1, 7)])[0].values("time") == {1: [7]}
    assert curves([run("", 1, 5)])[0].values("time") == {1: [5]}
    assert "Left out of the means: 1 run with no name" in page([run("", 1, 5), run("a", 1, 7)])


def test_a_condition_that_nobody_finished_is_named():
    html = page([run("a", 1, 5, "easy"), run("a", 2, 5, "hard", stopped=STOPPED_ON_REQUEST)])
    assert "no named participant finished a trial: hard." in html


def test_conditions_are_compared_within_each_person():
    runs = []
    for name, usual, cost in zip("abcd", (10, 100, 200, 300), (1, 2, 2, 3), strict=True):
        runs += [*trials(name, [usual] * 2, "x"), *trials(name, [usual + cost] * 2, "y", first=3)]
    [difference] = differences(curves([*runs, *trials("only-x", [999, 999], "x")]))
    value, (low, high) = difference.estimate("time")
    assert (difference.paired, len(difference.people[0]), value) == (True, 4, 2)
    assert 1 <= low < high <= 3


def test_groups_are_compared_over_the_same_trials_without_those_who_left():
    runs = [run for name in "abc" for run in trials(name, [30, 20])] + trials("d", [90])
    runs += [run for name in "ef" for run in trials(name, [20, 10, 1, 1])]
    [difference] = differences(curves(runs, novice="abcd", expert="ef"))
    assert (difference.paired, difference.trials) == (False, 2)
    assert [len(side) for side in difference.people] == [2, 3]
    assert difference.estimate("time") == (-10, None)


def test_a_difference_counts_only_the_people_who_have_its_figure():
    runs = [run(name, 1, 5) for name in "abcde"]
    runs[1:] = [replace(each, figures={"time": 5, "path": 0.1}) for each in runs[1:]]
    html = page(runs, novice="abc", expert="de")
    assert "<td>2 and 3</td>" in html
    assert "<td>0.0<small>n = 2 and 2</small></td>" in html


def test_the_page_gives_the_number_of_people_and_keeps_names_as_text():
    runs = [*trials("a", [10, 5]), *trials("b", [20, 7]), *trials("c", [30])]
    html = page(runs, **{"<i>new": "abc"})
    assert "&lt;i&gt;new, trial 1: 20.0 [10.0, 30.0], n = 3" in html
    assert "&lt;i&gt;new, trial 2: 6.0, n = 2" in html
    assert "<i>new" not in html


def test_many_curves_are_drawn_group_by_group():
    runs = [run(name, 1, 5, condition) for name in "abc" for condition in "xyz"]
    assert page(runs[:6], g="a", h="b").count('class="panel"') == 1
    assert page(runs, g="a", h="b", i="c").count('class="panel"') == 3


def test_a_setting_that_is_only_empty_or_absent_has_no_column():
    settings = ({"viewer": {"task_file": "", "aids": False}}, {})
    columns = setting_columns([run("a", 1, 5, settings=each).saved for each in settings])
    assert {each.name: columns[each] for each in columns} == {"setting_viewer_aids": [False, None]}


def test_a_sitting_ends_with_the_launch_another_persons_turn_or_a_long_break():
    played = [("a", 1), ("a", 2), ("b", 3), ("a", 4), ("a", 6), ("a", 1)]
    results = [run(name, 1, 5, attempt=attempt).saved for name, attempt in played]
    elsewhere = run("a", 2, 5).saved
    results.append(replace(elsewhere, result=replace(elsewhere.result, simulator_id=7)))
    results.append(run("a", 3, 5, replayed=True).saved)
    results.append(run("a", 4, 5, settings={"trainer": {}}).saved)
    assert sittings(results[::-1])[::-1] == [1, 1, 1, 2, 2, 3, 4, None, None]
    next_year = replace(results[1], started_at="2027-01-01T00:00:00+00:00")
    assert sittings([results[0], next_year]) == [1, 2]
