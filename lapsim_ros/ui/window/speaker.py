"""Plays cues, where there is anything to play them on."""

import math

import numpy as np
import pygame

from lapsim_ros.ui.cues import Cue
from lapsim_ros.vision.quiet import native_stderr_discarded

_SAMPLE_RATE = 22_050  # Hz
_NOTE_SECONDS = 0.11
_ATTACK_SECONDS = 0.005  # a faster start clicks
_LOUDNESS = 0.3 * np.iinfo(np.int16).max


class Speaker:
    """Stays silent, without complaint, on a machine with no audio device."""

    def __init__(self) -> None:
        try:
            with native_stderr_discarded():  # ALSA lists every device that it cannot find.
                pygame.mixer.init(_SAMPLE_RATE, size=-16, channels=1, buffer=1024, allowedchanges=0)
        except (pygame.error, NotImplementedError):
            self._sounds = {}
        else:
            self._sounds = {cue: pygame.mixer.Sound(buffer=_samples(cue)) for cue in Cue}

    def play(self, cue: Cue) -> None:
        """Start a cue and return at once."""
        if cue in self._sounds:
            self._sounds[cue].play()


def _samples(cue: Cue) -> bytes:
    time = np.arange(round(_NOTE_SECONDS * _SAMPLE_RATE)) / _SAMPLE_RATE
    envelope = np.minimum(time / _ATTACK_SECONDS, 1.0) * (1.0 - time / _NOTE_SECONDS)
    notes = [envelope * np.sin(math.tau * pitch * time) for pitch in cue.value]
    return bytes((_LOUDNESS * np.concatenate(notes)).astype(np.int16).data)
