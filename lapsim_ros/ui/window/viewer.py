"""The viewer's window, wired to the graph."""

from dataclasses import replace

from lapsim_ros.core import topics
from lapsim_ros.core.names import tidy_name
from lapsim_ros.core.ports import Ports
from lapsim_ros.core.types.health import Level
from lapsim_ros.sim.settings import STANDARD
from lapsim_ros.ui import bindings
from lapsim_ros.ui.bindings import Action
from lapsim_ros.ui.cues import Cue
from lapsim_ros.ui.endoscope.view import View
from lapsim_ros.ui.menu import offers
from lapsim_ros.ui.presenter import Presenter
from lapsim_ros.ui.settings import ViewerSettings
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.window.gamepad import Gamepad
from lapsim_ros.ui.window.menu import Menu
from lapsim_ros.ui.window.screen import Screen
from lapsim_ros.ui.window.speaker import Speaker
from lapsim_ros.ui.window.window import Inputs, Window
from lapsim_ros.ui.wording import Notice

_BESIDE_THE_MENU = (Action.EMERGENCY_STOP, Action.DISABLE_SERVOS, Action.FULL_SCREEN)


class ViewerWindow:
    """Shows a situation and obeys the keys."""

    def __init__(
        self, ports: Ports, situation: Situation, window: Window, settings: ViewerSettings
    ) -> None:
        self._ports = ports
        self._situation = situation
        self._window = window
        self._settings = settings
        self._help_open = False
        self._menu: Menu | None = None
        view = View(situation)
        self._screen = Screen(situation, view)
        self._speaker = Speaker()
        self.presenter = Presenter(ports, situation, self._play)
        self._gamepad = Gamepad() if situation.input == "gamepad" else None
        self._joy = ports.publisher(topics.JOY)
        ports.on_shutdown(view.close)
        ports.on_shutdown(window.close)
        self.draw()
        view.prepare()

    def listen(self) -> None:
        """Act on what the operator has done, and sound what has happened."""
        inputs, steers = self._window.poll(), not self._settings.page_steers
        self._obey(inputs)
        if steers:
            self.presenter.steer(set() if self._menu else inputs.down)
        if self._gamepad and (joy := self._gamepad.read(self._ports.now())):
            self._joy.publish(joy)
        self.presenter.update()
        if self._menu or (steers and self._window.minimised):
            self.presenter.controls.keep_paused()

    def draw(self) -> None:
        """Show one frame, if anyone can see it."""
        if self._window.minimised:
            return
        model, surface = self.presenter.view_model(), self._window.surface
        if self._screen.draw(surface, model, help_open=self._help_open, menu=self._menu):
            self._window.present()

    def _obey(self, inputs: Inputs) -> None:
        if self._menu:
            self._menu = self._menu.after_text(inputs.typed)
        for key in inputs.pressed:
            action = bindings.shortcuts(self._situation).get(key)
            if self._menu and action not in _BESIDE_THE_MENU:
                self._obey_in_menu(self._menu, key, action)
            elif action:
                self.presenter.act(action)
                self._act_here(action)
        for click in inputs.clicks:
            self._obey_click(click)
        if inputs.exposed:
            self._screen.invalidate()
        if inputs.closed:
            self._ports.finish()

    def _obey_click(self, click: tuple[int, int]) -> None:
        if self._menu and (index := self._screen.menu_row(click, self._menu)) is not None:
            self._menu = replace(self._menu, index=index)
        elif (share := self._screen.seek_share(click)) is not None:
            self.presenter.controls.seek(share)

    def _obey_in_menu(self, menu: Menu, key: str, action: Action | None) -> None:
        if action is Action.MENU and not menu.offer.refusal:
            choice = {"task": menu.offer.task, "level": menu.level}
            self.presenter.starter.start(tidy_name(menu.name), choice)
            self._show_menu(None)
        elif key == "tab":  # Esc closes it too, but also stops a rig.
            self._show_menu(None)
        else:
            self._menu = menu.after_key(key)

    def _act_here(self, action: Action) -> None:
        match action:
            case Action.MENU:
                self._show_menu(self._new_menu())
            case Action.HELP:
                self._help_open = not self._help_open
            case Action.EMERGENCY_STOP:
                self._show_menu(None)
            case Action.AIDS:
                self._toggle("aids", on=not self._situation.aids)
            case Action.SOUND:
                self._toggle("sound", on=not self._situation.sound)
            case Action.FULL_SCREEN:
                self._window.toggle_full_screen()

    def _new_menu(self) -> Menu:
        situation = self._situation
        listed = offers(situation, self._settings.task_file)
        trial = situation.status.trial if situation.status else None
        index = next((i for i, it in enumerate(listed) if trial and it.name == trial.task), 0)
        level = situation.setting("referee.level", STANDARD)
        return Menu(listed, trial.participant if trial else "", index, level)

    def _show_menu(self, menu: Menu | None) -> None:
        self._menu, self._help_open = menu, False
        self._window.enter_text(on=menu is not None)

    def _toggle(self, setting: str, *, on: bool) -> None:
        self._ports.set_parameters(self._ports.name, {setting: on})
        self.presenter.flash(Notice(Level.OK, f"{setting.title()} {'on' if on else 'off'}"))

    def _play(self, cue: Cue) -> None:
        if self._situation.sound:
            self._speaker.play(cue)
