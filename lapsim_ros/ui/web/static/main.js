/** Connects to the trainer, and ties the page's keys and buttons to it. */

import { App } from "./app.js";
import { button, byId, setText } from "./dom.js";
import { drawPicture } from "./exercise-screen.js";
import { Keys } from "./keys.js";
import { Link } from "./link.js";
import { savedRun } from "./result.js";
import { playTune } from "./sounds.js";
import { isMuted, setUpTopBar } from "./top-bar.js";

/** @import { LinkState } from "./link.js" */
/** @import { View } from "./types.js" */

const INPUT_MS = 50;
const SEEK_MS = 100;
const CLUTCH_KEY = "b";
const LINK_TEXTS = {
  open: "",
  lost: "The trainer does not answer. The tools hold and your attempt is kept. Trying again…",
  locked: "The trainer has been started again. Open the new link that it printed.",
};
const ACTIONS = {
  pause: "PAUSE",
  retry: "RETRY",
  again: "RETRY",
  finish: "STOP",
  recalibrate: "RECALIBRATE",
  speed: "SPEED",
  play: "PLAY",
  slower: "SLOWER",
  faster: "FASTER",
  "stop-servos": "EMERGENCY_STOP",
};

const view = /** @type {View} */ ({});
/** @type {App | undefined} */
let app;
let steeredBeforeLoss = false;

const link = new Link(onUpdate, onLinkState);
const keys = new Keys(
  (name) => Boolean(app?.hasControls) && view.held_keys.includes(name),
  onPress,
  sendInput,
);

/** @param {string} action */
const act = (action) => link.send("act", { action });

/**
 * @param {Partial<View>} changes
 * @param {ImageBitmap | null} picture
 */
function onUpdate(changes, picture) {
  Object.assign(view, changes);
  if (picture) drawPicture(picture);
  if (!isMuted()) changes.tunes?.forEach(playTune);
  if (steeredBeforeLoss && view.role === "FREE") link.send("steer"); // The server is a new one.
  steeredBeforeLoss = false;
  app ??= tieButtons(new App(view, link));
  if (view.paused || view.result) setClutch(false);
  app.draw(changes);
}

/** @param {LinkState} state */
function onLinkState(state) {
  setText("connection", LINK_TEXTS[state]);
  if (state === "open") return;
  steeredBeforeLoss = view.role === "STEERS";
  if (app?.screen === "playback") app.closePlayback();
}

/**
 * @param {string} name
 * @param {boolean} repeats
 */
function onPress(name, repeats) {
  const action = view.shortcuts?.[name];
  const obeyed = action === "EMERGENCY_STOP" || (action && app?.hasControls);
  if (!obeyed || repeats) return Boolean(obeyed);
  if (action === "HELP") app?.showHelp();
  else if (action !== "CLUTCH") act(action);
  return true;
}

function sendInput() {
  const clutched = button("clutch").ariaPressed === "true" ? [CLUTCH_KEY] : [];
  const down = app?.hasControls ? [...keys.names, ...clutched] : [];
  if (link.sendInput(down, app?.shows ?? "") || !app?.hasControls) keys.noteSent();
  app?.tendCamera();
}

/** @param {boolean} held */
function setClutch(held) {
  button("clutch").ariaPressed = String(held);
}

/** @param {App} made */
function tieButtons(made) {
  const demonstrate = () => made.watch("demonstrate", made.start.choice);
  /** @type {Record<string, () => void>} */
  const handlers = {
    "go-start": () => made.go("start"),
    "go-exercise": () => made.go("exercise"),
    "go-progress": () => made.go("progress"),
    "progress-start": () => made.go("start"),
    "result-choose": () => made.go("start"),
    "camera-back": () => made.go("start"),
    "waiting-go": () => {
      if (view.role === "FREE") link.send("steer");
      made.go("exercise");
    },
    demonstrate,
    "demonstrate-again": demonstrate,
    "result-replay": () => made.watch("replay", { run: savedRun() }),
    "close-playback": () => made.closePlayback(),
    "loading-back": () => made.closePlayback(),
    "camera-test": () => made.testCamera(),
    "camera-again": () => made.withCamera(),
    "camera-keyboard": () => {
      made.start.choose({ input: "keyboard" });
      made.go("start");
    },
    "take-over": () => link.send("steer"),
    clutch: () => setClutch(button("clutch").ariaPressed !== "true"),
    help: () => made.showHelp(),
  };
  for (const [id, action] of Object.entries(ACTIONS)) handlers[id] = () => act(action);
  for (const [id, handler] of Object.entries(handlers)) button(id).onclick = handler;
  byId("start-form").onsubmit = (event) => {
    event.preventDefault();
    made.begin();
  };
  tieSeekBar(byId("seek", HTMLInputElement));
  return made;
}

/** @param {HTMLInputElement} bar */
function tieSeekBar(bar) {
  /** @type {number | null} */
  let share = null;
  bar.oninput = () => {
    if (share === null) {
      setTimeout(() => {
        link.send("seek", { share });
        share = null;
      }, SEEK_MS);
    }
    share = bar.valueAsNumber / Number(bar.max) || 0;
  };
  bar.onkeydown = (event) => {
    const action = { ArrowLeft: "BACK", ArrowRight: "FORWARD" }[event.key];
    if (!action) return;
    event.preventDefault();
    act(action);
  };
}

// Space must pause, and not press the last button again. The harmless ones keep a keyboard's focus.
addEventListener("click", ({ target, detail }) => {
  if (!(target instanceof HTMLButtonElement && app?.hasControls)) return;
  if (detail || ["retry", "again", "recalibrate"].includes(target.id))
    byId("exercise-title").focus();
});
document.addEventListener("visibilitychange", sendInput);
setInterval(sendInput, INPUT_MS);
setUpTopBar(() => act("EMERGENCY_STOP"));
