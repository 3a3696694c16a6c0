import pytest

from support.runs import demo_run


@pytest.fixture
def run(tmp_path_factory):
    return demo_run(tmp_path_factory)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "again"
