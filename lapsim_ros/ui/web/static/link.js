/** The connection to the trainer, which comes back by itself. */

import { DEAD_MS, openSocket, Pacer, RETRY_MS } from "./pacer.js";

/** @import { View } from "./types.js" */
/** @typedef {"open" | "lost" | "locked"} LinkState */

// Inputs are tiny, so only a link that has stalled holds them back.
const newPacer = () => new Pacer(20, 600);

/** What tells this tab from others, also after a reload. */
export const pageName =
  sessionStorage.getItem("page") ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
sessionStorage.setItem("page", pageName);

export class Link {
  /** @type {WebSocket | null} */
  #socket = null;
  #pacer = newPacer();
  #onUpdate;
  #onState;

  /**
   * @param {(changes: Partial<View>, picture: ImageBitmap | null) => void} onUpdate
   * @param {(state: LinkState) => void} onState
   */
  constructor(onUpdate, onState) {
    this.#onUpdate = onUpdate;
    this.#onState = onState;
    this.#connect();
  }

  /**
   * Send a request. Without a connection it is dropped, so that nothing happens long after.
   * @param {string} type
   * @param {object} fields
   */
  send(type, fields = {}) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#socket.send(JSON.stringify({ ...fields, type }));
  }

  /**
   * Send the keys that are down as a sign of life, and tell whether the link had room.
   * @param {string[]} keys
   * @param {string} shows
   */
  sendInput(keys, shows) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    if (this.#pacer.longestWait > DEAD_MS && !document.hidden) this.#lose();
    if (!this.#pacer.hasRoom) return false;
    this.#pacer.noteSent();
    this.send("input", { sent: performance.now() / 1000, keys, shows });
    return true;
  }

  #connect() {
    const socket = (this.#socket = openSocket("/socket", pageName));
    let shown = Promise.resolve(); // Pictures are decoded apart, yet must be shown in order.
    this.#pacer = newPacer();
    socket.onopen = () => this.#onState("open");
    socket.onclose = () => this.#lose();
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") this.#pacer.noteAnswer();
      else shown = shown.then(() => this.#show(data, socket)).catch(reportError);
    };
  }

  /**
   * @param {ArrayBuffer} data
   * @param {WebSocket} socket
   */
  async #show(data, socket) {
    const end = 4 + new DataView(data).getUint32(0, true);
    const changes = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, end - 4)));
    const jpeg = new Uint8Array(data, end);
    const picture = jpeg.length ? await createImageBitmap(new Blob([jpeg])) : null;
    if (socket !== this.#socket) return;
    this.send("received");
    this.#onUpdate(changes, picture);
  }

  async #lose() {
    if (!this.#socket) return;
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#socket = null;
    // A socket never tells why it was refused, but a plain request does.
    const asked = fetch("/icon.svg", { signal: AbortSignal.timeout(RETRY_MS) });
    const answer = await asked.catch(() => null);
    this.#onState(answer?.status === 403 ? "locked" : "lost");
    setTimeout(() => this.#connect(), RETRY_MS);
  }
}
