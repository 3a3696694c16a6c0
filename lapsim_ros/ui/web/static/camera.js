/** The laptop's camera: opening it, and handing its frames to the worker that sends them. */

import { pageName } from "./link.js";

const MODE = { width: { ideal: 640 }, height: { ideal: 480 }, frameRate: { ideal: 30, max: 30 } };

export class Camera {
  /** @type {MediaStream | null} */
  stream = null;
  linkIsSlow = false;
  /** @type {Worker | null} */
  #worker = null;
  #sending = false;
  #openings = 0;
  #video;
  #onLost;

  /**
   * @param {HTMLVideoElement} video Where the picture is shown.
   * @param {() => void} onLost
   */
  constructor(video, onLost) {
    this.#video = video;
    this.#onLost = onLost;
  }

  /**
   * Open a camera, or the default one if that is gone. A failure has the name of its cause.
   * @param {string} deviceId
   */
  async open(deviceId) {
    if (!isSecureContext) throw new DOMException("", "InsecureContext");
    this.close();
    const opening = this.#openings;
    const ask = (/** @type {MediaTrackConstraints} */ device) =>
      navigator.mediaDevices.getUserMedia({ video: { ...MODE, ...device } });
    const listed = (await listCameras()).some((camera) => camera.deviceId === deviceId);
    const stream = await ask(listed ? { deviceId: { exact: deviceId } } : {});
    const [track] = stream.getVideoTracks();
    if (opening !== this.#openings) return track.stop(); // closed while the browser was asking
    track.addEventListener("ended", this.#onLost);
    this.stream = this.#video.srcObject = stream;
    this.#worker = new Worker("/camera-worker.js", { type: "module" });
    this.#worker.postMessage({ pageName, sending: this.#sending });
    this.#worker.onmessage = ({ data }) => (this.linkIsSlow = data.slow);
    this.#feed(track, this.#worker);
    await this.#video.play();
  }

  /** @param {boolean} sending */
  send(sending) {
    if (sending !== this.#sending) this.#worker?.postMessage({ sending });
    this.#sending = sending;
  }

  close() {
    this.#openings += 1;
    this.linkIsSlow = false;
    this.stream?.getTracks().forEach((track) => track.stop());
    this.#worker?.terminate();
    this.stream = this.#worker = this.#video.srcObject = null;
  }

  /**
   * @param {MediaStreamTrack} track
   * @param {Worker} worker
   */
  #feed(track, worker) {
    // Only Chromium has this. It spares each frame the wait for the screen's next refresh.
    const Processor = Reflect.get(window, "MediaStreamTrackProcessor");
    if (Processor) {
      const { readable } = new Processor({ track, maxBufferSize: 1 });
      worker.postMessage({ readable }, [readable]);
      return;
    }
    const video = this.#video;
    video.requestVideoFrameCallback(function pass(now, { captureTime }) {
      if (!video.srcObject || track.readyState === "ended") return;
      video.requestVideoFrameCallback(pass); // first, so that one bad frame is not the last
      const frame = new VideoFrame(video, { timestamp: Math.round(1000 * (captureTime ?? now)) });
      worker.postMessage({ frame }, [frame]);
    });
  }
}

/** Return the cameras. A browser names them only once one has been allowed. */
export async function listCameras() {
  const devices = isSecureContext ? await navigator.mediaDevices.enumerateDevices() : [];
  return devices.filter((device) => device.kind === "videoinput" && device.deviceId);
}
