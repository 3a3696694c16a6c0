from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from visualization_msgs.msg import MarkerArray

from lapsim_ros.core import palette, topics
from lapsim_ros.ui import solids
from support.scenes import first_scene, view_of

pytestmark = pytest.mark.graph

NO_DISPLAY = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "SDL_VIDEODRIVER": ""}
NO_DRIVER = {"__EGL_VENDOR_LIBRARY_FILENAMES": "no-such-driver.json"}
INVISIBLE_WINDOW = {
    "SDL_VIDEODRIVER": "dummy",
    "SDL_AUDIODRIVER": "dummy",
    "SDL_FRAMEBUFFER_ACCELERATION": "0",
}


def show_scenes(ros, description):
    ros.ports.publisher(topics.DESCRIPTION).publish(description)
    scenes, scene = ros.ports.publisher(topics.SCENE), first_scene(description)
    ros.ports.every(0.1, lambda: scenes.publish(replace(scene, stamp=ros.ports.now())))


def test_without_a_display_pictures_and_markers_go_to_whoever_asks(ros, description):
    viewer = ros.node("viewer", {"input": "external"}, **NO_DISPLAY)
    show_scenes(ros, description)
    pictures, arrays = ros.collect(topics.ENDOSCOPE_IMAGE), []
    ros.ports.node.create_subscription(MarkerArray, topics.MARKERS, arrays.append, 1)
    ros.wait_for(lambda: pictures and arrays)
    assert pictures[0].pixels.shape == (480, 640, 3)
    assert pictures[0].pixels.std() > 30
    assert len(arrays[0].markers) == 1 + 12 + 6 + 2 * 3
    assert {marker.header.frame_id for marker in arrays[0].markers} == {"lapsim/trainer"}
    viewer.terminate()
    assert ros.exit_code(viewer) == 0
    assert "No display" in viewer.output()
    assert "Traceback" not in viewer.output()


def test_camera_info_projects_each_ring_onto_its_picture(ros, description):
    ros.node("viewer", {"headless": True, "input": "external"})
    show_scenes(ros, description)
    images, infos = {}, {}
    for kind, name, store in ((Image, "image_raw", images), (CameraInfo, "camera_info", infos)):
        ros.ports.node.create_subscription(
            kind, f"endoscope/{name}", lambda m, store=store: store.update({str(m.header): m}), 1
        )
    header = ros.wait_for(lambda: images.keys() & infos.keys()).pop()
    info = infos[header]
    assert info.header.frame_id == "lapsim/endoscope"
    pixels = np.reshape(images[header].data, (info.height, info.width, 3))
    assert np.array_equal(info.p.reshape(3, 4)[:, :3], info.k.reshape(3, 3))

    scene = first_scene(description)
    camera = next(f for f in solids.frames(view_of(description, scene)) if f.name == "endoscope")
    to_camera = Rotation.from_quat(camera.orientation).inv()
    colours = np.array([palette.object_colour(index) for index in range(len(scene.rings))])
    for index, ring in enumerate(scene.rings):
        for offset in (-description.ring_radius, description.ring_radius):
            rim = ring.position._replace(x=ring.position.x + offset)
            point = to_camera.apply(np.subtract(rim, camera.position))
            column, row, depth = info.k.reshape(3, 3) @ point
            seen = pixels[round(row / depth), round(column / depth)]
            assert (colours @ seen / np.linalg.norm(colours, axis=1)).argmax() == index


def test_tf_has_the_endoscope_the_tips_and_the_rings(ros, description):
    tf2 = pytest.importorskip("tf2_msgs.msg", reason="tf2_msgs comes with a distribution")
    ros.node("viewer", {"headless": True, "input": "external"})
    show_scenes(ros, description)
    messages = []
    ros.ports.node.create_subscription(tf2.TFMessage, "/tf", messages.append, 1)
    transforms = ros.wait_for(lambda: messages)[0].transforms
    assert {transform.header.frame_id for transform in transforms} == {"lapsim/trainer"}
    children = {transform.child_frame_id for transform in transforms}
    assert {"lapsim/endoscope", "lapsim/left_shaft_tip", "lapsim/ring_5"} <= children


def test_without_egl_an_onlooker_gets_the_fix_and_the_run_goes_on(ros, description):
    viewer = ros.node("viewer", {"headless": True, "input": "external"}, **NO_DRIVER)
    show_scenes(ros, description)
    ros.collect(topics.ENDOSCOPE_IMAGE)
    health = ros.collect(topics.DIAGNOSTICS)
    ros.wait_for(lambda: any("apt install" in each.reports[0].message for each in health))
    assert viewer.poll() is None


def test_the_keyboard_is_refused_without_a_window(ros):
    viewer = ros.node("viewer", {"input": "keyboard"}, **NO_DISPLAY)
    assert ros.exit_code(viewer) == 2
    (line,) = viewer.output().splitlines()
    assert "keyboard input needs the window" in line


def test_the_windows_keys_reach_teleop_which_commands_the_tools(ros, description):
    viewer = ros.node("viewer", {"input": "keyboard"}, **INVISIBLE_WINDOW)
    ros.node("teleop")
    show_scenes(ros, description)
    commands, health = ros.collect(topics.COMMAND["left"]), ros.collect(topics.DIAGNOSTICS)
    ros.wait_for(lambda: commands and any(h.reports[0].message == "steering" for h in health))
    neutral = description.to_fractions(description.left_neutral)
    assert (commands[-1].source, commands[-1].fractions) == ("keyboard", pytest.approx(neutral))
    viewer.terminate()
    assert ros.exit_code(viewer) == 0
