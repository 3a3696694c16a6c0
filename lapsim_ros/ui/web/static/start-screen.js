/** The start: a name, an exercise and its level, the input and the camera. */

import { listCameras } from "./camera.js";
import { button, byId, element, radio, setChildren, setText, showIf } from "./dom.js";
import { progressOf } from "./runs.js";

/** @import { Choice, Offer, Series, View } from "./types.js" */

const TYPING_MS = 250;
const capital = (/** @type {string} */ word) => word[0].toUpperCase() + word.slice(1);
const nameField = byId("name", HTMLInputElement);
const cameraField = byId("camera-choice", HTMLSelectElement);

export class StartScreen {
  /** @type {Choice} What is wanted. The exercise may lack the level, and the run the input. */
  #wanted = { name: "", exercise: "", level: "practice", input: "hands" };
  /** @type {Series[] | null} */
  #played = null;
  #settled = false; // by the lab's own choice, or by the trainee's
  #view;

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    Object.assign(this.#wanted, JSON.parse(localStorage.getItem("choice") ?? "{}"));
    nameField.value = this.#wanted.name;
    nameField.maxLength = view.longest_name;
    let typing = 0;
    nameField.oninput = () => {
      this.choose({ name: nameField.value });
      clearTimeout(typing);
      typing = setTimeout(() => this.refresh(), TYPING_MS);
    };
    byId("start-form").addEventListener("change", ({ target }) => {
      if (target instanceof HTMLInputElement && target.type === "radio") {
        this.choose({ [target.name]: target.value });
      }
    });
    cameraField.onchange = () => localStorage.setItem("camera", cameraField.value);
    navigator.mediaDevices?.addEventListener("devicechange", () => this.refresh());
  }

  /** @returns {Choice} */
  get choice() {
    const { name, input } = this.#wanted;
    const { page_inputs: inputs } = this.#view;
    return {
      name,
      exercise: this.offer.name,
      level: this.levelOf(this.offer),
      input: inputs.includes(input) ? input : (inputs[0] ?? this.#view.input),
    };
  }

  get offer() {
    const playable = this.#view.offers.filter((offer) => !offer.refusal);
    return playable.find((offer) => offer.name === this.#wanted.exercise) ?? playable[0];
  }

  /** The exercise that teaches the controls, unless the trainee has played it. */
  get firstExercise() {
    const [first] = this.#view.offers;
    const untried = this.#played?.every((series) => series.exercise !== first.name);
    return untried && !first.refusal ? first : null;
  }

  get cameraId() {
    return localStorage.getItem("camera") ?? "";
  }

  /** @param {Offer} offer */
  levelOf(offer) {
    return offer.levels.includes(this.#wanted.level) ? this.#wanted.level : "standard";
  }

  /** @param {Partial<Choice>} changes */
  choose(changes) {
    this.#settled = true;
    localStorage.setItem("choice", JSON.stringify(Object.assign(this.#wanted, changes)));
    this.draw();
  }

  /** Read the trainee's bests and the cameras again. */
  async refresh() {
    const { name } = this.#wanted;
    const [played, cameras] = await Promise.all([
      progressOf(name).catch(() => null),
      listCameras(),
    ]);
    if (name === this.#wanted.name) this.#played = played;
    cameraField.replaceChildren(
      new Option("Default camera", ""),
      ...cameras.map(({ label, deviceId }) => new Option(label || "Camera", deviceId)),
    );
    cameraField.value = cameras.some((it) => it.deviceId === this.cameraId) ? this.cameraId : "";
    this.draw();
  }

  draw() {
    if (!this.#settled && this.#view.chosen.exercise) this.#takeTheLabsChoice();
    const { choice, offer } = this;
    const view = this.#view;
    setChildren("offers", view.offers, () => view.offers.map(card));
    setChildren("levels", offer.levels, () => segments("level", offer.levels));
    setChildren("inputs", view.page_inputs, () => segments("input", view.page_inputs));
    for (const input of byId("start-form").querySelectorAll("input")) {
      if (input.type === "radio") input.checked = Reflect.get(choice, input.name) === input.value;
    }
    for (const [index, each] of view.offers.entries()) this.#drawStanding(each, index, choice);
    showIf("level-field", offer.levels.length > 1);
    showIf("input-field", view.page_inputs.length > 1);
    showIf("camera-field", choice.input === "hands" && view.page_inputs.length);
    setText(
      "camera-privacy",
      view.camera_recorded
        ? "This lab records the camera's pictures with each attempt."
        : "The trainer tracks your hands, and keeps no pictures.",
    );
    setText("start", `Start ${offer.title}`);
    button("start").disabled = !view.may_steer;
    button("demonstrate").disabled = !offer.has_demonstrator;
    showIf("waiting", view.attempt_waits || !view.may_steer);
    setText(
      "waiting-text",
      view.may_steer
        ? `An attempt is paused: ${view.title}. Starting another saves it as stopped.`
        : `Someone is practising: ${view.title}. You can start once they pause or finish.`,
    );
    setText("waiting-go", view.may_steer ? "Go to it" : "Watch");
  }

  /** What the lab started the trainer with comes first, until someone has played. */
  #takeTheLabsChoice() {
    const { has_attempt: played, names_exercise: named, chosen } = this.#view;
    this.#settled = true;
    if (played) return;
    if (named) Object.assign(this.#wanted, { exercise: chosen.exercise, level: chosen.level });
    if (chosen.name) nameField.value = this.#wanted.name = chosen.name;
    this.refresh();
  }

  /**
   * @param {Offer} offer
   * @param {number} index
   * @param {Choice} choice
   */
  #drawStanding(offer, index, choice) {
    const level = this.levelOf(offer);
    const best = this.#played?.find(
      (it) => it.exercise === offer.name && it.level === level && it.input === choice.input,
    )?.best;
    setText(`level-${index}`, capital(level));
    setText(`best-${index}`, best ? `Best ${best.score}` : "");
    showIf(`unplayed-${index}`, !best && this.#played);
    showIf(`first-${index}`, offer === this.firstExercise);
  }
}

/**
 * @param {Offer} offer
 * @param {number} index
 */
function card(offer, index) {
  const picture = offer.picture
    ? { src: `/pictures/${offer.name}.png` }
    : { src: "/icon.svg", class: "plain" };
  const first = { id: `first-${index}`, class: "badge", "data-tone": "GOOD" };
  return element(
    "label",
    { class: "card offer" },
    radio("exercise", offer.name, { disabled: Boolean(offer.refusal) }),
    element("img", /** @type {Record<string, string>} */ ({ ...picture, alt: "" })),
    element("span", { class: "name" }, offer.title, element("span", first, "Start here")),
    element("span", { class: "hint" }, offer.refusal || offer.summary),
    element(
      "span",
      { class: "best" },
      element("span", { id: `level-${index}` }),
      element("b", { id: `best-${index}` }),
      element("span", { id: `unplayed-${index}` }, "No best yet"),
    ),
  );
}

/**
 * @param {string} group
 * @param {string[]} values
 */
function segments(group, values) {
  return values.map((value) => element("label", {}, radio(group, value, {}), capital(value)));
}
