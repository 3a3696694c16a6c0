/** The trainee's way from screen to screen. */

import { Camera } from "./camera.js";
import { showCameraState } from "./camera-screen.js";
import { byId, setText, showIf } from "./dom.js";
import { drawExercise } from "./exercise-screen.js";
import { ProgressScreen } from "./progress-screen.js";
import { StartScreen } from "./start-screen.js";
import { helpDialog, showSteeringHelp } from "./steering-help.js";

/** @import { Link } from "./link.js" */
/** @import { View } from "./types.js" */
/** @typedef {"loading" | "start" | "camera" | "exercise" | "playback" | "progress"} Screen */

const SECTIONS = ["loading", "start", "camera", "exercise", "progress"];
const SLOW_LINK = "The connection is too slow for your camera. Try a cable, or use the keyboard.";
const CAMERA_LINGER_MS = 2000; // so that a moment between two screens does not close it

export class App {
  /** @type {Screen} */
  screen = "loading";
  /** @type {Screen} */
  #beforePlayback = "start";
  #afterCamera = () => {};
  #cameraWantedAt = 0;
  #askedInput = ""; // Until its attempt has begun, the trainer still names the last one's.
  #view;
  #link;
  #camera = new Camera(byId("camera", HTMLVideoElement), () => {
    this.#afterCamera = () => this.go("exercise");
    this.#camera.close();
    this.go("camera");
    showCameraState("lost");
  });

  /**
   * @param {View} view The latest from the trainer. It is changed in place.
   * @param {Link} link
   */
  constructor(view, link) {
    this.#view = view;
    this.#link = link;
    this.start = new StartScreen(view);
    this.progress = new ProgressScreen((run) => this.watch("replay", { run }));
    const looksOn = !view.page_inputs.length;
    const wasPlaying = sessionStorage.getItem("screen") === "exercise" && view.has_attempt;
    if (looksOn && view.role === "FREE") link.send("steer");
    this.go(looksOn || wasPlaying || !view.may_steer ? "exercise" : "start");
  }

  /** What the trainer must send pictures of. An attempt that nobody sees is paused. */
  get shows() {
    if (document.hidden) return "";
    if (this.screen === "playback") return "playback";
    return this.screen === "exercise" && !helpDialog.open ? "exercise" : "";
  }

  /** Whether the keys and buttons act on what is shown. */
  get hasControls() {
    return this.shows === "playback" || (this.shows === "exercise" && this.#view.role === "STEERS");
  }

  /** @param {Screen} screen */
  go(screen) {
    if (this.screen === "playback" && screen !== "playback") this.#link.send("close_playback");
    if (screen === "start") this.start.refresh();
    if (screen === "progress" && this.screen !== "playback") {
      const { role, chosen } = this.#view;
      this.progress.load(role === "WATCHES" ? chosen.name : this.start.choice.name);
    }
    if (this.screen === "camera" && screen !== "camera") showCameraState("asking");
    if (screen !== "exercise") this.#askedInput = "";
    this.screen = screen;
    sessionStorage.setItem("screen", screen);
    this.draw(this.#view);
  }

  /** Begin an attempt at what the start screen has chosen. */
  begin() {
    const { choice } = this.start;
    const steersHere = this.#view.page_inputs.length > 0;
    const send = () => {
      this.#link.send("start", choice);
      this.#askedInput = choice.input;
      this.go("exercise");
    };
    if (steersHere && choice.input === "hands") {
      this.withCamera(send);
    } else if (steersHere && !localStorage.getItem("knows-keys")) {
      localStorage.setItem("knows-keys", "yes");
      const advice =
        "The keys stay in view beside the picture. V changes the speed; begin with fine.";
      showSteeringHelp(this.#view, choice.input, { advice, buttons: [["Start", send]] });
    } else {
      send();
    }
  }

  /**
   * Open the camera, or say why not.
   * @param {() => void} then
   */
  async withCamera(then = this.#afterCamera) {
    this.#afterCamera = then;
    this.go("camera");
    showCameraState("asking");
    try {
      await this.#camera.open(this.start.cameraId);
    } catch (error) {
      showCameraState(error instanceof Error ? error.name : "other");
      return;
    }
    if (this.screen === "camera" && this.#camera.stream) then();
  }

  testCamera() {
    this.withCamera(() => showCameraState("working", this.#camera.stream));
  }

  /**
   * @param {"demonstrate" | "replay"} kind
   * @param {object} fields
   */
  watch(kind, fields) {
    if (this.screen !== "playback") this.#beforePlayback = this.screen;
    this.#link.send(kind, fields);
    this.go("playback");
  }

  closePlayback() {
    this.go(this.#beforePlayback);
  }

  showHelp() {
    const { input, replay, key_help: keys } = this.#view;
    showSteeringHelp(this.#view, replay ? "" : input, { keys, buttons: [["Close"]] });
  }

  /** @param {Partial<View>} changes */
  draw(changes) {
    const view = this.#view;
    // The trainer may still be sending what this page has just left.
    const isLate =
      ["exercise", "playback"].includes(this.screen) &&
      !view.playback !== (this.screen === "exercise");
    const section = isLate ? "loading" : this.screen === "playback" ? "exercise" : this.screen;
    const isNew = byId(`screen-${section}`).hidden;
    for (const name of SECTIONS) showIf(`screen-${name}`, name === section);
    for (const name of ["start", "exercise", "progress"]) {
      byId(`go-${name}`).ariaCurrent = name === this.screen ? "page" : null;
    }
    showIf("go-start", view.has_menu);
    showIf("go-exercise", view.has_attempt);
    showIf("stop-servos", view.has_servos);
    if (section === "loading") this.#drawWait();
    if (section === "start") this.start.draw();
    if (section === "exercise") drawExercise(view, isNew ? view : changes);
    if (isNew) byId(`${section}-title`).focus();
    if (changes.calibration?.just_completed && this.hasControls) this.#teachTheHands();
    this.tendCamera();
  }

  /** Keep the camera on for as long as it steers, and send its frames only then. */
  tendCamera() {
    const { role, input, page_inputs: inputs } = this.#view;
    if (input === this.#askedInput) this.#askedInput = "";
    const steering = this.#askedInput || input;
    const byHand = role === "STEERS" && steering === "hands" && inputs.includes("hands");
    const steers = byHand && this.screen === "exercise";
    this.#camera.send(steers && this.shows === "exercise");
    setText("slow-link", steers && this.#camera.linkIsSlow ? SLOW_LINK : "");
    if (steers || this.screen === "camera") this.#cameraWantedAt = performance.now();
    else if (performance.now() - this.#cameraWantedAt > CAMERA_LINGER_MS) this.#camera.close();
    if (steers && !this.#camera.stream) {
      this.withCamera(() => this.go("exercise"));
    }
  }

  #drawWait() {
    const failure = this.screen === "playback" && this.#view.playback_failed;
    setText("loading-title", failure ? "That cannot be played" : "Getting it ready");
    const cause = "Its files are missing or damaged. The lab's terminal says more.";
    setText("loading-advice", failure ? cause : "");
    showIf("spinner", !failure);
    showIf("loading-back", this.screen === "playback");
  }

  /** After a person's first calibration, say how hands steer and offer the first exercise. */
  #teachTheHands() {
    const { choice, offer, firstExercise: first } = this.start;
    const lesson = `taught ${choice.name}`;
    if (!this.#view.page_inputs.length || sessionStorage.getItem(lesson)) return;
    sessionStorage.setItem(lesson, "yes");
    /** @type {[string, (() => void)?][]} */
    const buttons = [[`Go on with ${offer.title}`]];
    let advice = "If a hand gets uncomfortable, hold B and move it: the tools stay still.";
    if (first && first !== offer) {
      advice += ` ${first.title} teaches these moves in a minute.`;
      const change = () => {
        this.start.choose({ exercise: first.name });
        this.#link.send("start", this.start.choice);
      };
      buttons.push([`Begin with ${first.title}`, change]);
    }
    showSteeringHelp(this.#view, "hands", { advice, buttons });
  }
}
