import csv
import json
import math
import re
import resource
import shutil
from collections import Counter
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote, urljoin, urlparse

import pyarrow.parquet as pq
import pytest

from lapsim_ros.analysis.spreadsheet import as_text
from lapsim_ros.cli.main import main
from support.runs import lapsim


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def study(record, run_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("étude un")
    for name in ("a", "b", "broken"):
        shutil.copytree(run_folder, folder / name)
    for file in (folder / "broken" / "bag").iterdir():
        file.write_text("not a bag")
    record(folder / "c", grasp="snap", stop=True, participant="P02")
    return folder


def test_a_runs_page_stands_alone_and_keeps_names_as_text(run_folder):
    page = (run_folder / "report.html").read_text()
    assert "=1+1 &lt;b&gt;Zoë&lt;/b&gt;" in page
    assert "<b>Zoë" not in page
    assert "validated measure" in page
    assert not re.search(r"<script|<link|src=|https?:|\bnan\b", page)
    assert page.count('class="hold"') == 8


def test_a_bag_that_was_cut_short_says_so(run_folder, tmp_path):
    assert "The bag lacks" not in (run_folder / "report.html").read_text()
    cut = shutil.copytree(run_folder, tmp_path / "cut")
    [storage] = (cut / "bag").glob("*.mcap")
    storage.write_bytes(storage.read_bytes()[: storage.stat().st_size // 3])
    assert main(["report", str(cut)]) == main(["export", str(cut), f"--out={tmp_path}"]) == 0
    assert "The bag lacks" in (cut / "report.html").read_text()
    [trial] = table(tmp_path / "trials.csv")
    assert 0.1 < float(trial["missing_share"]) < 1
    assert trial["transfers"] == "6"


def test_a_study_keeps_settings_apart_and_goes_past_a_bad_run(study, tmp_path, capsys):
    (study / "b" / "report.html").unlink()
    assert main(["report", str(study), "--out", str(tmp_path)]) == 1
    page = (tmp_path / "study.html").read_text()
    assert "3 runs" in page
    assert "grasp assisted</h3>" in page
    assert "grasp snap</h3>" in page
    assert page.count('title="Trial 2:') == 4
    assert re.search(r"skipped: .*broken", capsys.readouterr().err)
    assert (study / "b" / "report.html").exists()


def test_a_run_that_ends_short_gets_a_curve_of_transfers(run_folder, tmp_path):
    def curves():
        assert main(["report", str(tmp_path), "--out", str(tmp_path)]) == 0
        return (tmp_path / "study.html").read_text().count('title="Trial 2:')

    for name in ("a", "b"):
        result = shutil.copytree(run_folder, tmp_path / name) / "result.json"
    assert curves() == 4
    result.write_text(result.read_text().replace('_completed": 6', '_completed": 4'))
    assert curves() == 5


def test_the_tables_are_tidy_and_every_column_is_explained(study, tmp_path):
    assert main(["export", str(study / "a"), str(study / "c"), "--out", str(tmp_path)]) == 0
    names = ("trials", "transfers", "samples", "events")
    tables = {name: table(tmp_path / f"{name}.csv") for name in names}
    explained = [(row["table"], row["column"]) for row in table(tmp_path / "columns.csv")]
    assert explained == [(name, column) for name, rows in tables.items() for column in rows[0]]
    first, second = tables["trials"]
    assert (first["participant"], first["peak_force"]) == ("'=1+1 <b>Zoë</b>", "1.5")
    assert (second["outcome"], second["peak_force"]) == ("STOPPED", "")
    assert first["setup"] != second["setup"]
    assert len(tables["transfers"]) == 7
    assert sum(row["command_yaw"] == "" for row in tables["samples"]) == 30


FORMULAS = ["=A1", "+1", "-2", "-dim", "@x", "\t=1", "'quoted", "true", "#N/A"]
NUMBERS = ["007", "1e3", "2E-4", ".5", "1,5", "(3)", "$4", "5 €", "50%", "1 1/2", " 12 "]
DATES = ["MAR1", "sept 2", "1-Dec", "June 3, 2026", "1/2", "2026-12-01T10:00", "10:30", "3 pm"]


@pytest.mark.parametrize("name", [*FORMULAS, *NUMBERS, *DATES])
def test_a_name_that_a_spreadsheet_would_evaluate_is_guarded(name):
    assert as_text(name) == f"'{name}"


@pytest.mark.parametrize(
    "name",
    [
        *("", "P01", "Maria", "Zoë O'Neil", "novice01", "3D", "2D-dim", "junior2", "Marta 3"),
        *("May", "1st", "4K", "3A", "5mm", "E1", "2E", "(pilot)", ".hidden", "$name", "true north"),
    ],
)
def test_an_ordinary_name_is_left_alone(name):
    assert as_text(name) == name


@pytest.mark.parametrize("command", ["report", "export"])
def test_no_run_at_all_is_one_line(command, tmp_path, capsys):
    assert main([command, str(tmp_path / "missing"), "--out", str(tmp_path)]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert list(tmp_path.iterdir()) == []


def test_links_work_after_a_move_for_any_name_and_any_kind_of_run(run_folder, tmp_path):
    folder = tmp_path / "study"
    for name in ("a #1 100%?: é&'\"", "closed"):
        shutil.copytree(run_folder, folder / name, ignore=shutil.ignore_patterns("report.html"))
    (folder / "closed" / "report.html").mkdir()  # Permissions would not stop root.
    lone = shutil.copy(next((run_folder / "bag").glob("*.mcap")), tmp_path / "lone.mcap")
    assert main(["report", str(folder), str(lone), "--out", str(folder)]) == 0
    moved = folder.rename(tmp_path / "moved")
    links = re.findall(r'href="([^"#]+)"', (moved / "study.html").read_text())
    assert len(set(links)) == 3
    for link in links:
        target = urlparse(urljoin((moved / "study.html").as_uri(), link))
        assert "Where the tips went" in Path(unquote(target.path)).read_text()


@pytest.fixture(scope="module")
def exported(study, tmp_path_factory):
    """Two runs in both formats, with a table of groups."""
    out = tmp_path_factory.mktemp("exported")
    (out / "groups.csv").write_text("participant,group\np02,expert\n")
    changed = shutil.copytree(study / "c", out / "c") / "result.json"
    change = {"active_seconds": 0.5, "node": "viewer", "name": "aids", "old": True, "new": False}
    changed.write_text(json.dumps(json.loads(changed.read_text()) | {"setting_changes": [change]}))
    for name in ("csv", "parquet"):
        flags = (f"--groups={out / 'groups.csv'}", f"--format={name}", f"--out={out}")
        assert lapsim("export", study / "a", out / "c", *flags) == 0
    return out


def test_trials_have_the_group_the_sitting_and_the_settings_that_differ(exported):
    rows = table(exported / "trials.csv")
    assert [name for name in rows[0] if name.startswith("setting_")] == ["setting_simulator_grasp"]
    assert [(row["group"], row["sitting"], row["setting_simulator_grasp"]) for row in rows] == [
        ("", "1", "assisted"),
        ("expert", "1", "snap"),
    ]


def test_the_filters_settings_are_written_as_the_first_release_wrote_them(exported):
    assert table(exported / "analysis_settings.csv")[0] == {"name": "rate", "value": "100.0"}
    assert pq.read_table(exported / "analysis_settings.parquet")["value"][0].as_py() == 100


def test_events_agree_with_the_counts_and_include_changed_settings(exported):
    first, second = table(exported / "trials.csv")
    events = table(exported / "events.csv")
    kinds = Counter(row["kind"] for row in events if row["run"] == first["run"])
    assert (kinds["transfer"], kinds["drop"], kinds["collision"], kinds["pause"]) == (6, 1, 1, 1)
    later = [row for row in events if row["run"] == second["run"]]
    assert [row["text"] for row in later if not row["step"]] == ["viewer.aids = false"]
    assert later == sorted(later, key=lambda row: float(row["active_seconds"]))


@pytest.mark.parametrize("name", ["trials", "transfers", "samples", "events", "columns"])
def test_parquet_holds_what_csv_does(exported, name):
    rows = pq.read_table(exported / f"{name}.parquet").to_pylist()
    for typed, written in zip(rows, table(exported / f"{name}.csv"), strict=True):
        assert list(typed) == list(written)
        for value, text in zip(typed.values(), written.values(), strict=True):
            match value:
                case None:
                    assert not text
                case str():
                    assert as_text(value) == text
                case datetime():
                    assert value == datetime.fromisoformat(text)
                case _:
                    assert math.isclose(value, float(text), rel_tol=1e-8)


def test_parquet_columns_have_types_even_when_empty(exported):
    schema = pq.read_schema(exported / "trials.parquet")
    names = ("rig", "drops", "right_sparc", "simulated_operator", "started_at")
    assert [str(schema.field(name).type) for name in names] == [
        *("string", "int64", "double", "bool", "timestamp[ms, tz=UTC]")
    ]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("command", ["report", "export", "export --format=parquet"])
def test_a_full_disk_is_one_line_and_changes_nothing(command, study, exported, capsys):
    (exported / "study.html").write_text("earlier")
    before, limits = contents(exported), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8000, limits[1]))
    try:
        code = main([*command.split(), str(study / "a"), str(study / "c"), f"--out={exported}"])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    [line] = capsys.readouterr().err.splitlines()
    assert (code, contents(exported)) == (2, before)
    assert "File too large; choose another place" in line


def test_a_table_that_cannot_be_replaced_leaves_the_others_as_they_were(study, tmp_path, capsys):
    (tmp_path / "samples.csv").write_text("earlier")
    (tmp_path / "trials.csv").mkdir()
    before = contents(tmp_path)
    assert main(["export", str(study / "c"), f"--out={tmp_path}"]) == 2
    assert "trials.csv" in capsys.readouterr().err
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["csv", "parquet"])
def test_an_export_that_holds_a_run_since_damaged_is_kept(name, study, tmp_path, capsys):
    lost, out = shutil.copytree(study / "c", tmp_path / "lost"), tmp_path / "out"
    command = ["export", f"--format={name}", f"--out={out}", str(study / "c"), str(lost)]
    assert main(command) == 0
    assert main([*command, str(study / "broken")]) == 1
    before = contents(out)
    (lost / "result.json").write_text("{")
    assert main(command) == 2
    assert "can no longer be read" in capsys.readouterr().err
    assert contents(out) == before
