import resource
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from lapsim_ros.core import extras, topics
from lapsim_ros.media.caption import Caption
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.ui.endoscope.view import View
from lapsim_ros.ui.situation import Situation
from support.media import bag_of, read_video, scenes_of
from support.runs import lapsim, replay

RELEASED = Path(__file__).parents[1] / "fixtures" / "v1"  # 15.2 s between its set-up and its end


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("videos"))


def test_a_released_run_becomes_an_ordinary_mp4_that_ends_as_the_viewer_does(monkeypatch):
    captions, draw = [], Caption._draw
    monkeypatch.setattr(Caption, "_draw", lambda *args: captions.append(args[1:]) or draw(*args))
    assert replay(RELEASED, "--video", "talk.mp4", "--speed", 16) == 0
    with av.open("talk.mp4") as container:
        stream = container.streams.video[0]
        assert (stream.codec.name, stream.pix_fmt, stream.average_rate) == ("h264", "yuv420p", 30)
    content = Path("talk.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    times, pictures = read_video("talk.mp4")
    assert times[-1] == pytest.approx(15.2 / 16 + 1, abs=1 / 30)

    bag = Bag(RELEASED / "bag")
    last = {"description": topics.DESCRIPTION, "scene": topics.SCENE, "status": topics.TASK_STATUS}
    view = View(Situation(**{name: bag.last(topic) for name, topic in last.items()}))
    wrong = np.abs(pictures[[0, -1], :660] - view.picture((880, 660))).max(axis=3) > 50
    view.close()
    assert wrong[1].mean() < 0.001
    assert wrong[0].mean() > 0.01
    title, (clock, count) = captions[-1]
    assert title == "Structured, simulated operator, 16\N{MULTIPLICATION SIGN} speed"
    assert (clock.name, count.value) == ("Stopped", "1 / 6")


def test_a_gif_shows_the_chosen_part_and_loops():
    part = ("--start", 10, "--end", 10.5, "--width", 200, "--caption", "off")
    assert replay(RELEASED, "--video", "part.gif", *part) == 0
    assert replay(RELEASED, "--video", "part.mp4", *part) == 0
    with Image.open("part.gif") as gif:
        assert (gif.size, gif.n_frames) == ((200, 150), 10)
        assert (gif.info["loop"], gif.info["duration"]) == (0, 50)
        assert np.abs(np.array(gif.convert("RGB")) - read_video("part.mp4")[1][0]).mean() < 4


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--video a.avi", "end it with .mp4 or .gif"),
        ("--video a.mp4 --fast", "--fast has no effect"),
        ("--video a.mp4 --dominant-hand left", "--dominant-hand has no effect"),
        ("--video a.mp4 --from commands", "first replay --from commands"),
        ("--video a.mp4 --start 16", "lasts only 15.2 s"),
        ("--video a.mp4 --start 3 --end 2", "end before it starts"),
        ("--video a.mp4 --width 641", "must be even"),
        ("--end 3", "--end is for a video"),
    ],
)
def test_what_makes_no_sense_gets_one_line(words, said, capsys):
    assert replay(RELEASED, *words.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line
    assert [*Path().iterdir()] == []


WRITERS = ["replay --video a.mp4", "replay --video a.gif", "export --lerobot a"]


@pytest.mark.parametrize("words", WRITERS)
def test_a_full_disk_gets_one_line_and_leaves_nothing(words, description, tmp_path, capsys):
    bag = bag_of(tmp_path / "recorded", description, scenes_of(description, [32] * 3))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
    try:
        code = lapsim(*words.split(), bag)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    (line,) = capsys.readouterr().err.removesuffix("\n").split("\n")
    assert (code, [*Path().iterdir()]) == (2, [])
    assert f"cannot write {words.split()[-1]}: File too large" in line


@pytest.mark.parametrize("words", WRITERS[1:])
def test_a_missing_extra_is_named(words, monkeypatch, capsys):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    assert lapsim(*words.split(), RELEASED) == 2
    assert "pip install" in capsys.readouterr().err
