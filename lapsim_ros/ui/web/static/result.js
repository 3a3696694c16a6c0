/** An attempt's result beside the trainee's best, with the way to its report and its replay. */

import { button, byId, element, setChildren, setLink, setText, showIf } from "./dom.js";
import { reportAddress, savedAttempt } from "./runs.js";

/** @import { Attempt, Comparison, Result } from "./types.js" */

const POLL_MS = 700;
const MOST_POLLS = 90; // The recorder writes the report a few seconds after the result.
const POLLS_TO_BE_SAVED = 10;

let shownKey = "";
/** @type {(Attempt & Comparison) | null} */
let saved = null;
let unsaved = false;
/** @type {() => void} */
let drawAgain = () => {};

/** The run folder of the result that is shown, once there is one. */
export const savedRun = () => saved?.id ?? "";

/**
 * @param {Result | null} result
 * @param {boolean} steers
 */
export function drawResult(result, steers) {
  drawAgain = () => drawResult(result, steers);
  showIf("result", result);
  const isNew = (result?.key ?? "") !== shownKey;
  if (isNew) [shownKey, saved, unsaved] = [result?.key ?? "", null, false];
  if (!result) return;
  setText("result-headline", result.headline);
  byId("result-headline").dataset.tone = result.tone;
  setText("result-remark", result.remark);
  const waiting = unsaved ? "This attempt was not saved, so it has no report." : "Saving…";
  setText("result-comparison", saved?.comparison ?? waiting);
  byId("result-comparison").dataset.tone = saved?.is_best ? "GOOD" : saved ? "PLAIN" : "MUTED";
  const best = saved?.best_figures;
  setChildren("result-figures", [result.figures, best], () => table(result, best));
  showIf("again", steers);
  showIf("result-choose", steers);
  button("result-replay").disabled = !saved;
  setLink("result-report", saved ? reportAddress(saved) : "");
  if (isNew) {
    byId("result-headline").focus();
    follow(result.key);
  }
}

/** @param {string} key */
async function follow(key) {
  for (let poll = 0; poll < MOST_POLLS && key === shownKey && !saved?.has_report; poll += 1) {
    await new Promise((resolve) => setTimeout(resolve, poll ? POLL_MS : 0));
    const found = await savedAttempt(key).catch(() => saved);
    if (key !== shownKey) return;
    [saved, unsaved] = [found, poll >= POLLS_TO_BE_SAVED];
    drawAgain();
  }
}

/**
 * @param {Result} result
 * @param {Record<string, string> | null | undefined} best
 */
function table({ figures }, best) {
  const headings = ["Figure", "This attempt", ...(best ? ["Your best before"] : [])];
  const rows = figures.map(({ name, value }) => {
    const cells = [value, ...(best ? [best[name] ?? "–"] : [])];
    const heading = element("th", { scope: "row" }, name);
    return element("tr", {}, heading, ...cells.map((cell) => element("td", {}, cell)));
  });
  const head = element("tr", {}, ...headings.map((it) => element("th", { scope: "col" }, it)));
  return [element("thead", {}, head), element("tbody", {}, ...rows)];
}
