"""Small video files, made for a test."""

import cv2
import numpy as np


def write_video(path, frames, rate=30.0):
    """Write RGB frames as Motion JPEG, which every build of OpenCV can encode."""
    height, width = frames[0].shape[:2]
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), rate, (width, height))
    for frame in frames:
        writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
    writer.release()
    return path


def red_ramp(count, width=64, height=48):
    """Frames whose left half is red, a little brighter in each."""
    frames = np.zeros((count, height, width, 3), np.uint8)
    frames[:, :, : width // 2, 0] = (100 + 5 * np.arange(count))[:, None, None]
    return frames
