import csv
import re
import shutil

import pytest

from lapsim_ros.analysis.spreadsheet import as_text
from lapsim_ros.cli.main import main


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
    assert "3 runs in 2 groups" in page
    assert "simulator.grasp = snap" in page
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
    tables = {name: table(tmp_path / f"{name}.csv") for name in ("trials", "transfers", "samples")}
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
