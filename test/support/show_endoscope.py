"""Show the endoscope in a real window until killed: beside red, and from frame 10 green."""

import itertools
import time

import pygame

from lapsim_ros.sim.box import BoxSettings
from lapsim_ros.ui.endoscope.view import View
from lapsim_ros.ui.situation import Situation
from lapsim_ros.ui.window.window import Window
from support.scenes import first_scene

situation = Situation()
situation.description = BoxSettings().describe("snap")
situation.scene = first_scene(situation.description)
window, view = Window.open(), View(situation)
window.surface.fill("red")
window.present()
view.prepare()
for frame in itertools.count():
    window.poll()
    if frame == 5:
        window.toggle_full_screen()
    picture = view.picture((320 + 4 * (frame % 2), 240))  # another size is drawn anew
    window.surface.fill("red" if frame < 10 else "green")
    window.surface.blit(pygame.surfarray.make_surface(picture.swapaxes(0, 1)), (0, 0))
    window.present()
    time.sleep(0.05)
