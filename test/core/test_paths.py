import pytest

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.paths import find_share_dir, package_version, share_dir, user_data_dir


def test_share_dir_holds_what_is_read_at_run_time():
    for name in ("config/fastdds_picture_reader.xml", "msg/ToolCommand.msg", "package.xml"):
        assert (share_dir() / name).is_file()


@pytest.mark.parametrize(
    ("package", "share"),
    [
        ("checkout/lapsim_ros", "checkout"),
        ("venv/lib/python3.11/site-packages/lapsim_ros", "venv/share/lapsim_ros"),
        ("install/local/lib/python3.12/dist-packages/lapsim_ros", "install/share/lapsim_ros"),
    ],
)
def test_each_install_layout_is_found(tmp_path, package, share):
    (tmp_path / share).mkdir(parents=True)
    (tmp_path / share / "package.xml").touch()
    assert find_share_dir(tmp_path / package) == tmp_path / share


def test_a_package_without_its_share_folder_is_refused(tmp_path):
    with pytest.raises(LapsimError, match="install it again"):
        find_share_dir(tmp_path / "lapsim_ros")


def test_user_data_follows_xdg(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", "")
    assert user_data_dir() == tmp_path / ".local/share/lapsim_ros"
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    assert user_data_dir() == tmp_path / "data/lapsim_ros"


def test_the_version_has_three_numbers():
    assert [part.isdigit() for part in package_version().split(".")] == [True] * 3
