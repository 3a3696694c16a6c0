import pygame
import pytest

from lapsim_ros.core import palette
from lapsim_ros.core.types.basics import Side
from lapsim_ros.reach.page import MAP, PREVIEW
from lapsim_ros.reach.picker import Picker
from lapsim_ros.reach.sequence import PointSequence, read_sequence
from lapsim_ros.reach.surface import board_surface
from lapsim_ros.reach.window import PickerWindow


@pytest.fixture
def picker(description, tmp_path):
    surface = board_surface(description)
    return Picker(description, surface, PointSequence(), tmp_path / "points.yaml")


@pytest.fixture
def window(picker, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    yield PickerWindow(picker)
    pygame.display.quit()


def click(window, area, x=0.5, y=0.5):
    place = window._painter.pixels(area)
    position = (place.x + int(x * place.w), place.y + int(y * place.h))
    window.handle(pygame.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=position))
    return position


def press(window, *keys):
    for key in keys:
        window.handle(pygame.Event(pygame.KEYDOWN, key=key))


def test_clicks_and_keys_edit_the_saved_sequence(window, picker):
    where = click(window, MAP)
    window.draw()
    assert pygame.display.get_surface().get_at(where)[:3] == palette.SIDES[Side.LEFT]
    column, row = picker.point.pixel
    assert (column, row) == pytest.approx((512, 512), abs=3)
    press(window, pygame.K_RIGHT, pygame.K_UP, pygame.K_TAB)
    click(window, MAP, 0.7, 0.3)
    click(window, MAP, 0.3, 0.3)
    press(window, pygame.K_PAGEUP, pygame.K_DELETE)
    assert [point.tool for point in picker.sequence.points] == [Side.LEFT, Side.RIGHT]
    click(window, window.page.list_rows()[0])
    press(window, pygame.K_t)
    first, second = read_sequence(picker.file).points
    assert (first.tool, first.pixel) == (Side.RIGHT, (column + 1, row - 1))
    assert first.position == picker.table.look_up(first.pixel).position
    assert second.position.x < 0


def test_a_refused_click_says_why_and_changes_nothing(window, picker):
    press(window, pygame.K_DELETE, pygame.K_LEFT, pygame.K_t, pygame.K_PAGEDOWN)
    click(window, MAP, y=0.02)
    assert "in a gap" in window.notice
    assert not picker.file.exists()
    picker.file.mkdir()
    click(window, MAP)
    assert "cannot save" in window.notice
    assert not picker.sequence.points


def test_dragging_turns_the_preview_and_escape_closes(window):
    before = window.page.viewpoint
    click(window, PREVIEW)
    pygame.event.post(pygame.Event(pygame.MOUSEMOTION, rel=(50, 9999)))
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_ESCAPE))
    window.run()
    assert window.page.viewpoint.azimuth < before.azimuth
    assert before.elevation < window.page.viewpoint.elevation < 1.571
