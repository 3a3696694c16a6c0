import pytest

from lapsim_ros.core.atomic_file import atomic_write


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("old")
    return path


def fail_while_writing(path, **options):
    with atomic_write(path, **options) as partial:
        partial.write_text("ne")
        raise OSError("the disk is full")


def test_the_old_file_stays_until_the_new_one_is_whole(path):
    with atomic_write(path) as partial:
        partial.write_text("new")
        assert path.read_text() == "old"
    assert path.read_text() == "new"
    assert list(path.parent.iterdir()) == [path]


def test_a_failure_leaves_only_the_old_file(path):
    with pytest.raises(OSError, match="full"):
        fail_while_writing(path)
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def test_a_failure_keeps_reserved_space(path):
    reserved = path.with_name("reserved")
    with pytest.raises(OSError, match="full"):
        fail_while_writing(path, reserved=reserved)
    assert path.read_text() == "old"
    assert reserved.exists()
