/** Plays the short tunes that the server asks for. */

const NOTE_SECONDS = 0.11;
const ATTACK_SECONDS = 0.005; // A faster start clicks.
const LOUDNESS = 0.3;

/** @type {AudioContext | undefined} */
let audio;

/** @param {number[]} notes In Hz. */
export function playTune(notes) {
  // Until the user has done something, a browser would keep the notes and play them all at once.
  if (!navigator.userActivation.hasBeenActive) return;
  audio ??= new AudioContext();
  audio.resume();
  for (const [index, frequency] of notes.entries()) {
    const start = audio.currentTime + index * NOTE_SECONDS;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0, start);
    volume.gain.linearRampToValueAtTime(LOUDNESS, start + ATTACK_SECONDS);
    volume.gain.linearRampToValueAtTime(0, start + NOTE_SECONDS);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + NOTE_SECONDS);
  }
}
