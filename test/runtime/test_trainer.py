"""What `Trainer` offers to learning: pictures, recordings and the demonstrator."""

import gc
import math

import numpy as np
import pytest

from lapsim_ros import api
from support.runs import replay, result_in


def demonstrate(trainer, seed, steps=200):
    seen = trainer.reset(seed)
    for _ in range(steps):
        if (seen := trainer.step(trainer.demonstrate())).done:
            break
    return seen


def test_colour_and_depth_show_the_same_scene():
    with api.Trainer("lift") as trainer:
        bar = trainer.reset(0).objects.bodies[0].position
        colour, depth = trainer.render((320, 240)), trainer.render((320, 240), depth=True)
    assert (colour.shape, colour.dtype) == ((240, 320, 3), np.uint8)
    assert (depth.shape, depth.dtype) == ((240, 320), np.float32)
    box = trainer.description
    axis = np.subtract(box.camera_target, box.camera_position)
    along_axis = np.subtract(bar, box.camera_position) @ axis / math.hypot(*axis)
    red = colour[..., 0] > 2 * colour[..., 1].astype(int) + 20
    assert np.median(depth[red]) == pytest.approx(along_axis - 0.002, abs=0.002)


def test_recordings_score_the_same_again_and_change_nothing(tmp_path, capsys):
    with api.Trainer("lift", out=tmp_path / "runs") as trainer:
        seen = demonstrate(trainer, seed=4)
        demonstrate(trainer, seed=5, steps=3)
    assert repr(seen) == repr(demonstrate(api.Trainer("lift"), seed=4))
    first, second = tmp_path / "runs", tmp_path / "runs" / "attempt-2"
    results = result_in(first), result_in(second)
    assert [(r["outcome"], r["trial"]) for r in results] == [("COMPLETE", 1), ("STOPPED", 2)]
    assert all(result["simulated_operator"] for result in results)
    assert api.load_run(first).samples.time.size > 10
    for run in (first, second):
        assert replay(run, "--fast", "--without", "recorder") == 0
        assert "MATCHES" in capsys.readouterr().out


def test_a_recording_that_nobody_closes_is_finished(tmp_path):
    demonstrate(api.Trainer("structured", out=tmp_path), seed=0, steps=3)
    gc.collect()
    assert result_in(tmp_path)["outcome"] == "STOPPED"
    assert (tmp_path / "bag" / "metadata.yaml").exists()


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    trainer = api.Trainer("reach", out=tmp_path / "late" / "runs")
    (tmp_path / "late").touch()
    trainer.reset()
    with pytest.raises(api.LapsimError, match=r"cannot write to .*late"):
        trainer.step({})


@pytest.mark.parametrize("method", ["render", "demonstrate"])
def test_there_is_nothing_to_show_before_a_reset(method):
    with pytest.raises(api.LapsimError, match=rf"call reset\(\) before {method}"):
        getattr(api.Trainer("reach"), method)()


def test_a_later_attempt_is_drawn_as_by_a_new_renderer():
    with api.Trainer("lift") as used, api.Trainer("lift") as new:
        pictures = [
            (trainer.reset(seed), trainer.render((80, 60)))[1]
            for trainer, seed in [(used, 1), (used, 2), (new, 2)]
        ]
    assert not np.array_equal(pictures[0], pictures[1])
    assert np.array_equal(pictures[1], pictures[2])
