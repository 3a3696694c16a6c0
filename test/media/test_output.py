import errno
import signal

import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.media.output import new_file, new_folder


def fill(partial):
    (partial / "part" if partial.is_dir() else partial).write_text("half")


def fill_the_disk():
    raise OSError(errno.ENOSPC, "in a library's own words")


@pytest.mark.parametrize("new", [new_file, new_folder])
@pytest.mark.parametrize(
    ("fail", "raised", "said"),
    [
        (fill_the_disk, LapsimError, "cannot write .*out: No space left on device"),
        (lambda: signal.raise_signal(signal.SIGTERM), KeyboardInterrupt, None),
    ],
)
def test_a_failure_leaves_nothing(tmp_path, new, fail, raised, said):
    def write():
        with new(tmp_path / "out") as partial:
            fill(partial)
            fail()

    with pytest.raises(raised, match=said):
        write()
    assert [*tmp_path.iterdir()] == []


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(LapsimError, match="already exists"), new_file(tmp_path / "out"):
        (tmp_path / "out").write_text("mine")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_only_an_empty_folder_is_filled(tmp_path):
    with new_folder(tmp_path) as partial:
        fill(partial)
    for taken in (tmp_path, tmp_path / "part"):
        with pytest.raises(LapsimError, match="already"), new_folder(taken):
            pass
    assert [path.read_text() for path in tmp_path.iterdir()] == ["half"]
