import pytest

from lapsim_ros.analysis.groups import read_groups
from lapsim_ros.core.errors import LapsimError


def groups_of(tmp_path, content):
    path = tmp_path / "groups.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_groups(path)


@pytest.mark.parametrize(
    "text",
    [
        "participant,group\nZoë,novice\n007,expert\nP3,novice",
        "\ufeffParticipant;Group\r\nZoë;novice\r\n007;expert\r\n;\r\nP3;Novice\r\n",
        "group\tage\tparticipant\nnovice\t24\tzoe\u0308\nexpert\t51\t'007\nnovice\t\tp3\n",
        'Our study,,\n\nparticipant, group ,\n Zoë , novice\n"007", "expert"\nP3,novice\nP4,\n',
    ],
)
def test_a_table_is_read_as_spreadsheets_save_it(tmp_path, text):
    groups = groups_of(tmp_path, text)
    assert [groups.of(name) for name in ("Zoë", "007", "P3", "P4")] == [
        *("novice", "expert", "novice", "")
    ]
    assert groups.names == ["novice", "expert"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "begin it with participant,group"),
        ("P01,novice\n", "begin it with participant,group"),
        ("participant,group\nP01,\n", "puts nobody in a group"),
        ("participant,group,group\nP01,a,b\n", "line 1: a heading stands twice"),
        ("participant,group\nP01,a\np01,b\n", "line 3: p01 is in 'b' here and in 'a' above"),
        ("participant,group\n,a\n", "line 2: 'a' has no participant"),
        ("participant,group\nLee, Ann,a\n", "line 2 has more cells than headings"),
        ('participant,group\nP01,"a\nP02,b\n', "line 2: a name runs over lines"),
        ("participant,group\nZoë,a\n".encode("cp1252"), "save it as 'CSV UTF-8'"),
    ],
)
def test_a_bad_table_is_one_line(tmp_path, content, message):
    with pytest.raises(LapsimError, match=message):
        groups_of(tmp_path, content)


def test_names_that_do_not_match_the_runs_are_told(tmp_path):
    groups = groups_of(tmp_path, "participant,group\nP01,a\n7,b\n")
    assert groups.mismatches(["p01", "007", ""]) == [
        "The table of groups has no group for 007.",
        "The table of groups names people with no runs: 7.",
    ]


def test_an_apostrophe_that_belongs_to_a_name_stays(tmp_path):
    groups = groups_of(tmp_path, "participant,group\n't Hooft,a\n''s Jacob,b\n")
    assert [groups.of(name) for name in ("'t Hooft", "'s Jacob")] == ["a", "b"]
