/** Sending no more than a link carries. TCP drops nothing, so what must not queue is not sent. */

const MOST_ON_THE_WAY = 3;
const LONGEST_ON_THE_WAY = 80; // ms; once one takes longer, the next waits until it has arrived

/** Counts the messages that the server has yet to answer. */
export class Pacer {
  /** @type {number[]} */
  #sentAt = [];

  get hasRoom() {
    const waiting = this.#sentAt;
    if (!waiting.length) return true;
    return waiting.length < MOST_ON_THE_WAY && performance.now() - waiting[0] < LONGEST_ON_THE_WAY;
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
