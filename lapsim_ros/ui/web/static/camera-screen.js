/** The screen that waits for the camera, shows it, or says why there is none. */

import { byId, element, setText, showIf } from "./dom.js";

const port = location.port || "80";

/** @type {Record<string, [title: string, ...advice: (string | string[])[]]>} */
const TEXTS = {
  asking: [
    "Waiting for the camera",
    "If your browser asks, allow this page to use it. Its pictures go only to the lab's trainer.",
  ],
  working: [
    "The camera works",
    "Sit about a metre away and rest your elbows. Both hands should be well lit, and well inside the picture.",
  ],
  NotAllowedError: [
    "The camera is blocked",
    "Click the icon at the left of the address bar, allow the camera for this page, and try again.",
    "On a Mac or on Windows, the system's privacy settings must also let your browser use it.",
  ],
  NotFoundError: [
    "No camera was found",
    "Plug one in, or open its cover and check its switch. Then try again.",
  ],
  NotReadableError: [
    "The camera is busy",
    "Close any other program or tab that uses it, such as a video call. Then try again.",
  ],
  InsecureContext: [
    "This address gets no camera",
    "Browsers offer a camera only to pages on localhost or on HTTPS.",
    ["Run ", `ssh -L ${port}:localhost:PORT USER@TRAINER`, ", and open the link on localhost."],
    ["Or ask the lab to start the trainer with ", "--web-host", " and its certificate."],
  ],
  lost: ["The camera has stopped", "Check its cable, and try again. Your attempt is waiting."],
  other: ["The camera would not start", "Choose another one if you can, or try again."],
};

/**
 * @param {string} state `asking`, `working`, `lost`, or the name of an error.
 * @param {MediaStream | null} stream
 */
export function showCameraState(state, stream = null) {
  const [title, ...advice] = TEXTS[state] ?? TEXTS.other;
  const failed = state !== "asking" && state !== "working";
  setText("camera-title", title);
  byId("camera-advice").replaceChildren(...advice.map(paragraph));
  const preview = byId("camera-preview", HTMLVideoElement);
  preview.srcObject = stream;
  preview.autoplay = true;
  showIf("camera-preview", stream);
  showIf("camera-sign", !stream);
  byId("camera-sign", Element).classList.toggle("failed", failed);
  showIf("camera-again", failed && state !== "InsecureContext");
  showIf("camera-keyboard", failed);
}

/** @param {string | string[]} text Of several parts, the second is a command. */
function paragraph(text) {
  if (typeof text === "string") return element("p", {}, text);
  return element("p", {}, text[0], element("code", {}, text[1]), text[2]);
}
