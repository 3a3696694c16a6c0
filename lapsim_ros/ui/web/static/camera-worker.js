/** Sends the camera's frames as JPEG. In the page's own thread, encoding would wait for idle time. */

import { DEAD_MS, openSocket, Pacer, RETRY_MS } from "./pacer.js";

const QUALITY = 0.8; // A lower one makes the tips drift more.
const WIDEST = 640; // px
const CLOCK_SAMPLES = 90;
const JUDGED_FRAMES = 60; // of which a link that is fast enough carries most

const newPacer = () => new Pacer(3, 80);

const canvas = new OffscreenCanvas(1, 1);
const context = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
/** @type {number[]} */
const clockOffsets = [];
/** @type {WebSocket | undefined} */
let socket;
let pacer = newPacer();
let pageName = "";
let sending = false;
let encoding = false;
let offered = 0;
let carried = 0;

function connect() {
  if (socket) socket.onclose = socket.onmessage = null;
  socket?.close();
  socket = openSocket("/camera", pageName);
  pacer = newPacer();
  socket.onmessage = () => pacer.noteAnswer();
  socket.onclose = () => setTimeout(connect, RETRY_MS);
}

/**
 * Return when a frame was captured, in ms. The camera's clock has no known zero, so the quickest
 * of the recent frames counts as having come at once.
 * @param {VideoFrame} frame
 */
function captureTime(frame) {
  const stamp = frame.timestamp / 1000;
  if (clockOffsets.push(performance.now() - stamp) > CLOCK_SAMPLES) clockOffsets.shift();
  return stamp + Math.min(...clockOffsets);
}

/**
 * Tell the page now and then whether the link is too slow to track hands over.
 * @param {boolean} hasRoom
 */
function judgeLink(hasRoom) {
  offered += 1;
  carried += Number(hasRoom);
  if (offered < JUDGED_FRAMES) return;
  postMessage({ slow: carried < offered / 3 });
  offered = carried = 0;
}

/** @param {VideoFrame} frame */
function draw(frame) {
  const width = Math.min(frame.displayWidth, WIDEST);
  const height = Math.round((width * frame.displayHeight) / frame.displayWidth);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context?.drawImage(frame, 0, 0, width, height);
}

/** @param {VideoFrame} frame */
async function sendOrDrop(frame) {
  const captured = captureTime(frame);
  if (pacer.longestWait > DEAD_MS) connect();
  const wanted = sending && !encoding && socket?.readyState === WebSocket.OPEN && pacer.hasRoom;
  if (sending) judgeLink(pacer.hasRoom);
  if (wanted) draw(frame);
  frame.close();
  if (!wanted) return;
  encoding = true;
  try {
    const blob = await canvas.convertToBlob({ type: "image/jpeg", quality: QUALITY });
    const jpeg = new Uint8Array(await blob.arrayBuffer());
    const message = new Uint8Array(16 + jpeg.length);
    const now = performance.now();
    new Float64Array(message.buffer, 0, 2).set([now / 1000, (now - captured) / 1000]);
    message.set(jpeg, 16);
    if (socket?.readyState !== WebSocket.OPEN) return;
    socket.send(message);
    pacer.noteSent();
  } finally {
    encoding = false;
  }
}

onmessage = ({ data }) => {
  sending = data.sending ?? sending;
  if (data.pageName) {
    pageName = data.pageName;
    connect();
  }
  if (data.frame) sendOrDrop(data.frame);
  data.readable?.pipeTo(new WritableStream({ write: sendOrDrop }));
};
