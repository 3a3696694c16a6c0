import json

import numpy as np
import pyarrow.parquet as pq
import pytest

from lapsim_ros.media.encoders import write_mp4
from lapsim_ros.media.lerobot import dataset, files
from lapsim_ros.media.lerobot.episode import Episode
from lapsim_ros.media.lerobot.statistics import Distribution
from lapsim_ros.media.workers import in_workers
from support.media import bag_of, read_episodes, read_video, scenes_of, wait_for_ever
from support.runs import lapsim

KEY = "observation.images.endoscope"


def grey_episode(video, first, length):
    """Each frame's grey level and state tell its index in the dataset."""
    indices = np.arange(first, first + length)
    pictures = [np.full((16, 16, 3), 5 * index, np.uint8) for index in indices]
    write_mp4(video, pictures, 30, crf="10", g="2", bf="0")
    states = np.repeat(indices[:, None] / 100, 10, axis=1).astype(np.float32)
    colours = Distribution(np.reshape(pictures, (-1, 3, 1, 1)) / 255, length)
    task = f"Tâche {length % 2}"
    return Episode(
        states=states, actions=states, video=video, colours=colours, task=task, labels={}
    )


def test_every_frame_is_where_the_index_says_across_files_and_chunks(tmp_path, monkeypatch):
    root, lengths = tmp_path / "dataset", [7, 8, 5, 9, 6, 8, 7]
    starts = np.cumsum([0, *lengths])
    episodes = [
        grey_episode(tmp_path / f"{a}.mp4", a, n) for a, n in zip(starts, lengths, strict=False)
    ]
    monkeypatch.setattr(dataset, "MEGABYTE", 20)
    monkeypatch.setattr(files, "FILES_IN_A_CHUNK", 2)
    with dataset.DatasetWriter(root) as writer:
        for episode in episodes:
            writer.add(episode)

    info = json.loads((root / "meta/info.json").read_text())
    assert (info["total_episodes"], info["total_frames"], info["total_tasks"]) == (7, 50, 2)
    tasks = pq.read_table(root / "meta/tasks.parquet")
    assert tasks.schema.pandas_metadata["index_columns"] == ["task"]
    rows = read_episodes(root)
    for kind in ("data", f"videos/{KEY}"):
        assert rows[-1][f"{kind}/chunk_index"] == 1
        assert 2 < len([*(root / kind).glob("*/*")]) < len(rows)
    for row, episode in zip(rows, episodes, strict=True):
        data, video = (
            {name: row[f"{kind}/{name}"] for name in ("chunk_index", "file_index")}
            for kind in ("data", f"videos/{KEY}")
        )
        own = [("episode_index", "=", row["episode_index"])]
        frames = pq.read_table(root / info["data_path"].format(**data), filters=own).to_pylist()
        assert frames[0].keys() == info["features"].keys() - {KEY}
        indices = range(row["dataset_from_index"], row["dataset_to_index"])
        times, pictures = read_video(root / info["video_path"].format(video_key=KEY, **video))
        for frame, index in zip(frames, indices, strict=True):
            time = row[f"videos/{KEY}/from_timestamp"] + frame["timestamp"]
            (picture,) = pictures[np.abs(np.subtract(times, time)) < 1e-4]
            assert picture.mean() == pytest.approx(5 * index, abs=2)
            assert (frame["index"], round(100 * frame["observation.state"][9])) == (index, index)
            assert tasks["task"][frame["task_index"]].as_py() == episode.task
    stats = json.loads((root / "meta/stats.json").read_text())
    assert stats.keys() == info["features"].keys()
    assert stats[KEY]["max"] == [[[245 / 255]]] * 3
    assert (stats["index"]["mean"], stats["index"]["count"]) == ([pytest.approx(24.5)], [50])


def test_statistics_are_those_of_all_episodes_together():
    chance = np.random.default_rng(0)
    parts = [chance.beta(a, 3, (n, 2)) for a, n in ((1, 3000), (9, 500), (4, 1200))]
    total = Distribution(parts[0], len(parts[0]))
    for part in parts[1:]:
        total.add(Distribution(part, len(part)))
    values, summary = np.vstack(parts), total.summary()
    for name in ("min", "max", "mean", "std"):
        assert summary[name] == pytest.approx(getattr(values, name)(axis=0))
    for percent in (1, 10, 50, 90, 99):
        expected = np.percentile(values, percent, axis=0)
        assert summary[f"q{percent:02d}"] == pytest.approx(expected, abs=1e-3)


def test_each_attempt_is_an_episode_and_a_damaged_run_is_skipped(description, tmp_path, capsys):
    first = scenes_of(description, [32] * 4)
    second = scenes_of(description, [32] * 6, attempt=2, first_step=5)
    damaged = bag_of(tmp_path / "study/a", description, first, without=(3,))
    sound = bag_of(tmp_path / "study/b", description, first, second)
    assert lapsim("export", tmp_path / "study", "--lerobot", tmp_path / "set") == 1
    out, err = capsys.readouterr()
    assert out.startswith("2 of 3 runs")
    assert err.count("skipped: ") == err.count(f"{damaged} is damaged") == 1
    assert {path.name for path in (tmp_path / "set").iterdir()} == {"data", "meta", "videos"}
    names = ("length", "lapsim/run", "lapsim/participant", "lapsim/outcome")
    episodes = read_episodes(tmp_path / "set")
    assert [[row[name] for name in names] for row in episodes] == [
        [3, sound.as_posix(), "P1", "COMPLETE"],
        [5, f"{sound.as_posix()}/attempt-2", "P2", "COMPLETE"],
    ]
    assert episodes[0]["tasks"][0].startswith("Peg transfer: move each ring")


def test_leaving_the_block_ends_workers_that_are_busy():
    with in_workers([wait_for_ever]) as futures:
        pass
    assert next(futures).exception() is not None
