/** A trainee's attempts: curves and a table for each exercise, and all of them to download. */

import { chart } from "./chart.js";
import { byId, element, newButton, radio, setLink, setText, showIf } from "./dom.js";
import { progressOf, reportAddress, tableAddress } from "./runs.js";

/** @import { Attempt, Series } from "./types.js" */

const TYPING_MS = 250;
const nameField = byId("progress-name", HTMLInputElement);
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export class ProgressScreen {
  /** @type {Series[]} */
  #played = [];
  #chosen = 0;
  #onReplay;

  /** @param {(run: string) => void} onReplay */
  constructor(onReplay) {
    this.#onReplay = onReplay;
    let typing = 0;
    nameField.oninput = () => {
      clearTimeout(typing);
      typing = setTimeout(() => this.load(nameField.value), TYPING_MS);
    };
    byId("series").addEventListener("change", ({ target }) => {
      this.#chosen = Number(/** @type {HTMLInputElement} */ (target).value);
      this.#drawSeries();
    });
  }

  /** @param {string} name */
  async load(name) {
    nameField.value = name;
    if (!this.#played.length) say("Reading your attempts", "");
    const played = await progressOf(name).catch(() => null);
    if (name !== nameField.value) return;
    [this.#played, this.#chosen] = [played ?? [], 0];
    setLink("download", played?.length ? tableAddress(name) : "");
    if (!played) return say("The trainer does not answer", "Check the connection, and try again.");
    if (!played.length) {
      const whose = name.trim() ? `under the name “${name.trim()}”` : "without a name";
      return say(
        "No attempts yet",
        `Nothing has been played ${whose}. Your curves will grow here.`,
      );
    }
    showIf("progress-empty", false);
    showIf("progress-full", true);
    byId("series").replaceChildren(...played.map(seriesLabel));
    this.#drawSeries();
  }

  #drawSeries() {
    const { attempts, curves, best } = this.#played[this.#chosen];
    const bestIndex = attempts.findIndex((attempt) => attempt.id === best?.id);
    const none = element("p", { class: "card hint" }, "Play it to its end, and a curve begins.");
    const charts = curves.map((curve) => chart(curve, bestIndex));
    byId("curves").replaceChildren(...(charts.length ? charts : [none]));
    const names = [...new Set(attempts.flatMap((attempt) => Object.keys(attempt.figures)))];
    const headings = ["#", "When", "Outcome", ...names].map((it) => element("th", {}, it));
    const more = element("th", {}, element("span", { class: "unseen" }, "More"));
    const rows = attempts.map((it, index) => this.#row(it, index, names, index === bestIndex));
    byId("attempts").replaceChildren(
      element("thead", {}, element("tr", {}, ...headings, more)),
      element("tbody", {}, ...rows.reverse()),
    );
  }

  /**
   * @param {Attempt} attempt
   * @param {number} index
   * @param {string[]} names
   * @param {boolean} isBest
   */
  #row(attempt, index, names, isBest) {
    const began = new Date(attempt.started_at);
    const badge = isBest ? element("span", { class: "badge", "data-tone": "GOOD" }, "Best") : "";
    const label = (/** @type {string} */ what) => ({ "aria-label": `${what} ${index + 1}` });
    const report = { class: "button", target: "_blank", href: reportAddress(attempt) || false };
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, String(index + 1)),
      element("td", {}, Number.isNaN(began.getTime()) ? "–" : dates.format(began)),
      element("td", {}, attempt.outcome, badge),
      ...names.map((name) => element("td", {}, attempt.figures[name] ?? "–")),
      element(
        "td",
        {},
        newButton("Replay", () => this.#onReplay(attempt.id), label("Replay of attempt")),
        element("a", { ...report, ...label("Report of attempt") }, "Report"),
      ),
    );
  }
}

/**
 * @param {string} title
 * @param {string} advice
 */
function say(title, advice) {
  showIf("progress-full", false);
  showIf("progress-empty", true);
  showIf("progress-start", advice && !byId("go-start").hidden);
  setText("progress-empty-title", title);
  setText("progress-empty-advice", advice);
}

/**
 * @param {Series} series
 * @param {number} index
 */
function seriesLabel({ title, level, input, simulated, best }, index) {
  const steering = simulated ? "simulated operator" : input;
  const details = [level, steering, best && `best ${best.score}`].filter(Boolean).join(" · ");
  return element(
    "label",
    { class: "card" },
    radio("series", String(index), { checked: index === 0 }),
    element("b", {}, title),
    element("span", { class: "hint" }, details),
  );
}
