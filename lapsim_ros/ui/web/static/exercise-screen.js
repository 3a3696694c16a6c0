/** Draws the view model: calibration, an attempt, a demonstration or a replay. */

import { button, byId, element, setChildren, setText, showIf } from "./dom.js";
import { drawHands, drawHandSigns } from "./hands.js";
import { drawResult } from "./result.js";
import { toolKeyTable } from "./steering-help.js";

/** @import { Calibration, Figure, Replay, View } from "./types.js" */

const TONES = { OK: "GOOD", WARN: "CAUTION", ERROR: "BAD", STALE: "BAD" };
const LONG_PROMPT = 50; // characters
const MOST_NOTICES = 3;

const endoscope = byId("endoscope", HTMLCanvasElement);
const seekBar = byId("seek", HTMLInputElement);

/** @param {ImageBitmap} picture */
export function drawPicture(picture) {
  const { width, height } = picture;
  if (endoscope.width !== width) Object.assign(endoscope, { width, height });
  endoscope.getContext("bitmaprenderer", { alpha: false })?.transferFromImageBitmap(picture);
}

/**
 * @param {View} view
 * @param {Partial<View>} changes
 */
export function drawExercise(view, changes) {
  const { calibration } = view;
  const finished = view.result && !view.playback && !view.replay ? view.result : null;
  const screen = byId("screen-exercise");
  screen.classList.toggle("calibrating", Boolean(calibration));
  screen.classList.toggle("finished", Boolean(finished));
  setText("exercise-title", view.title || "No attempt yet");
  setChildren("badges", view.badges, () =>
    view.badges.map(({ text, tone }) =>
      element("span", { class: "badge", "data-tone": tone }, text),
    ),
  );
  showIf("stage", !calibration && !finished);
  showIf("hands", view.shows_hands && (!finished || view.retry_offer));
  showIf("camera", !view.playback);
  byId("camera").classList.toggle("mirror", !view.camera_mirrored);
  if ("hands" in changes || "homes" in changes || "calibration" in changes) drawHands(view);
  drawHandSigns(view);
  drawNotices(view);
  drawMessage(view);
  drawSide(view, Boolean(finished));
  drawResult(finished, view.role === "STEERS" && view.has_menu);
  setText("prompt", finished && view.notices.length ? "" : view.prompt);
  byId("prompt").classList.toggle("long", view.prompt.length > LONG_PROMPT);
  drawToolbar(view, Boolean(finished));
}

/** @param {View} view */
function drawNotices({ notices }) {
  setChildren("notices", notices, () =>
    notices
      .slice(0, MOST_NOTICES)
      .map(({ level, text }) => element("p", { "data-tone": TONES[level] }, text)),
  );
}

/** @param {View} view */
function drawMessage({ message, result, role, playback, paused, has_attempt: begun }) {
  let words = message && [message.title, message.advice];
  if (result) {
    const figures = result.figures.slice(0, 2).map(({ name, value }) => `${name} ${value}`);
    words = [result.headline, figures.join("     ")];
  } else if (!begun && !playback) {
    words ??= ["Waiting", "Nobody has started an exercise yet"];
  } else if (paused && !playback && role !== "STEERS") {
    words = ["Paused", ""];
  }
  setChildren("message", words, () =>
    words ? [element("b", {}, words[0]), element("span", {}, words[1])] : [],
  );
}

/**
 * @param {View} view
 * @param {boolean} finished
 */
function drawSide(view, finished) {
  const { calibration, retry_offer: offer } = view;
  const playing = !calibration && !finished;
  showIf("calibration", calibration);
  if (calibration) drawCalibration(calibration);
  showIf("figures", playing);
  setChildren("figures", [view.clock, view.count, view.figures], () => [
    ...[view.clock, view.count].map((it) => figure(it, "card large")),
    ...view.figures.map((it) => figure(it, "card")),
  ]);
  showIf("jaws", playing && !view.shows_hands);
  byId("jaw-left", HTMLProgressElement).value = view.openings[0] ?? 0;
  byId("jaw-right", HTMLProgressElement).value = view.openings[1] ?? 0;
  const keys = (!view.playback && view.role === "STEERS" && view.steering_keys[view.input]) || [];
  showIf("key-reminder", playing && keys.length);
  setChildren("key-reminder", keys, () => (keys.length ? [toolKeyTable(keys)] : []));
  showIf("retry-offer", offer);
  if (offer) {
    setText("retry-text", offer.text);
    fillRing("retry-hold", offer.share);
  }
}

/** @param {Calibration} calibration */
function drawCalibration({ steps, current, share, text }) {
  fillRing("hold", share);
  setText("hold-text", text);
  byId("hold-text").classList.toggle("digit", text.length === 1);
  setChildren("steps", [steps, current], () =>
    steps.map((step, index) => {
      const state = {
        class: index < current && "done",
        "aria-current": index === current && "step",
      };
      return element("li", state, step);
    }),
  );
}

/**
 * @param {View} view
 * @param {boolean} finished
 */
function drawToolbar(view, finished) {
  const { playback, replay } = view;
  const steers = view.role === "STEERS";
  const offers = (/** @type {string} */ action) => Object.values(view.shortcuts).includes(action);
  showIf("attempt-controls", steers && !playback && !replay);
  setText("pause", view.paused ? "Go on" : "Pause");
  const playing = !finished && !view.calibration;
  showIf("pause", playing || view.paused);
  showIf("retry", playing);
  showIf("finish", playing);
  showIf("clutch", offers("CLUTCH") && view.page_inputs.length && playing);
  showIf("recalibrate", offers("RECALIBRATE"));
  showIf("speed", offers("SPEED") && view.page_inputs.length && playing);
  setText("speed", `Speed: ${view.speed.toLowerCase()}`);
  showIf("replay-controls", replay && (steers || playback));
  if (replay) drawReplay(replay);
  showIf("watching", !steers && !playback);
  setText("watching", view.role === "WATCHES" ? "You are watching. Another page steers." : "");
  showIf("take-over", !steers && !playback && view.has_attempt);
  button("take-over").disabled = !view.may_steer;
  setText("take-over", view.role === "WATCHES" ? "Take over" : "Steer from here");
  showIf("demonstrate-again", playback === "demonstration");
  showIf("close-playback", playback);
  showIf("help", !playback);
}

/** @param {Replay} replay */
function drawReplay({ position, duration, speed, paused }) {
  const place = `${clock(position)} / ${clock(duration)}`;
  setText("play", paused ? "Play" : "Pause");
  setText("place", place);
  setText("replay-speed", `${speed}×`);
  seekBar.max = String(duration);
  if (!seekBar.matches(":active")) seekBar.valueAsNumber = position;
  if (paused || document.activeElement !== seekBar) seekBar.ariaValueText = place;
}

/** @param {number} seconds */
function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/**
 * @param {Figure} shown
 * @param {string} classes
 */
function figure({ name, value, tone }, classes) {
  const parts = [element("dt", {}, name), element("dd", { "data-tone": tone }, value)];
  return element("div", { class: classes }, ...parts);
}

/**
 * @param {string} id
 * @param {number} share From 0 to 1.
 */
function fillRing(id, share) {
  byId(id).style.setProperty("--share", String(share));
  byId(id).ariaValueNow = String(Math.round(share * 4) * 25);
}
