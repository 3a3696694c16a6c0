/** Sending no more than a link carries. TCP drops nothing, so what must not queue is not sent. */

export const RETRY_MS = 700;
export const DEAD_MS = 3000; // without an answer; a browser would take minutes to notice

/** Counts the messages that the server has yet to answer. */
export class Pacer {
  /** @type {number[]} */
  #sentAt = [];
  #most;
  #longest;

  /**
   * @param {number} most How many may be on the way.
   * @param {number} longest Once one takes more ms than this, the next waits until it has arrived.
   */
  constructor(most, longest) {
    this.#most = most;
    this.#longest = longest;
  }

  get hasRoom() {
    return this.#sentAt.length < this.#most && this.longestWait < this.#longest;
  }

  /** How long the oldest has waited, in ms. */
  get longestWait() {
    return this.#sentAt.length ? performance.now() - this.#sentAt[0] : 0;
  }

  noteSent() {
    this.#sentAt.push(performance.now());
  }

  noteAnswer() {
    this.#sentAt.shift();
  }
}

/**
 * Open one of the trainer's sockets.
 * @param {string} path
 * @param {string} pageName
 */
export function openSocket(path, pageName) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}${path}?page=${pageName}`);
  socket.binaryType = "arraybuffer";
  return socket;
}
