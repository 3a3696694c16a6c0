import re
from dataclasses import replace

import pytest

from lapsim_ros import api
from lapsim_ros.analysis import work
from lapsim_ros.analysis.metrics import analyse
from lapsim_ros.analysis.report import run_page
from lapsim_ros.analysis.samples import load_recording
from lapsim_ros.analysis.settings import AnalysisSettings
from lapsim_ros.core.types.diagram import Diagram, Figure

NOT_FLS = "not part of the FLS programme"


def page_of(recording):
    settings = AnalysisSettings()
    return run_page(recording, analyse(recording, settings), settings)


@pytest.fixture(scope="module")
def ligation(tmp_path_factory):
    """A recording of the loop, and the diagram as its own rules drew it."""
    out = tmp_path_factory.mktemp("loop")
    with api.Trainer("loop", out=out) as trainer:
        seen = trainer.reset(5)
        while not seen.done and seen.scene.stamp < 60:
            seen = trainer.step(trainer.demonstrate())
        diagram = trainer._referee._scorer.exercise.diagram(seen.objects)
    return load_recording(next(out.rglob("result.json")).parent), diagram


def test_the_report_draws_the_work_as_it_ended_and_names_the_aids(ligation):
    recording, diagram = ligation
    page = page_of(recording)
    assert work.drawing(recording) == work.Drawing.of(diagram)
    assert re.search(r'<g class="done">\s*<polyline', page)
    assert "running knot" in page
    assert NOT_FLS in page


def test_a_ligation_is_not_described_as_a_transfer(ligation):
    text = re.sub(r"<style>.*</style>|<[^>]*>", "", page_of(ligation[0]), flags=re.DOTALL)
    assert not re.search("transfer|placement|hand-off", text, flags=re.IGNORECASE)


def test_a_drill_has_no_drawing_and_keeps_its_transfers(run_folder):
    page = (run_folder / "report.html").read_text()
    assert "Each transfer" in page
    assert 'class="work"' not in page
    assert NOT_FLS not in page


def test_the_drawing_is_left_out_where_it_cannot_be_trusted(ligation):
    recording, _ = ligation
    saved, model = recording.saved, recording.model
    of_a_lab = replace(saved, settings={**saved.settings, "referee": {"task": "lab/loop.py"}})
    for changed in (
        replace(recording, last_objects=None),
        replace(recording, model=replace(model, deformables=model.deformables[1:])),
        replace(recording, saved=of_a_lab),
    ):
        assert 'class="work"' not in page_of(changed)


@pytest.mark.parametrize(("width", "scale"), [(0.02, 5), (0.09, 20)])
def test_a_drawing_holds_everything_and_has_a_round_scale(width, scale):
    pad = Figure("the pad", (((0.0, 0.0), (width, 0.0), (width, 0.01)),))
    stray = Figure("holes", dots=((0.005, 0.018),))
    drawing = work.Drawing.of(Diagram("A stitch", pad, Figure("dots"), stray))
    left, top, wide, high = drawing.box
    assert [layer.label for layer in drawing.layers] == ["The pad", "Holes"]
    assert drawing.layers[1].dots == [[5, -18]]
    assert left < 0 < 1000 * width < left + wide
    assert top < -18 < 0 < top + high
    assert drawing.scale == scale
