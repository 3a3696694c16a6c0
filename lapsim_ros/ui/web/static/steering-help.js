/** The dialog that says how to steer. */

import { byId, element, newButton, setText, svg } from "./dom.js";

/** @import { KeySection, View } from "./types.js" */

export const helpDialog = byId("steering", HTMLDialogElement);

/**
 * Open the dialog. Of its buttons, the last is the suggested one.
 * @param {View} view
 * @param {string} input
 * @param {{keys?: KeySection[], advice?: string, buttons: [string, (() => void)?][]}} content
 */
export function showSteeringHelp(view, input, { keys = [], advice = "", buttons }) {
  const byHand = input === "hands";
  setText("steering-title", byHand ? "How your hands steer" : "The keys");
  byId("moves").replaceChildren(...(byHand ? view.hand_moves.map(move) : []));
  byId("steering-keys").replaceChildren(
    ...[...(view.steering_keys[input] ?? []), ...keys].map(keyTable),
  );
  setText("steering-advice", advice);
  byId("steering-buttons").replaceChildren(
    ...buttons.map(([label, then], index) => {
      const suggested = index === buttons.length - 1;
      const close = () => {
        helpDialog.close();
        then?.();
      };
      return newButton(label, close, { class: suggested && "primary", autofocus: suggested });
    }),
  );
  helpDialog.showModal();
}

/** @param {KeySection} section */
export function keyTable([heading, rows]) {
  const lines = rows.map(([keys, meaning]) => {
    const caps = keys.split(", ").map((key) => element("kbd", {}, key));
    return element("tr", {}, element("th", { scope: "row" }, ...caps), element("td", {}, meaning));
  });
  return element("table", {}, element("caption", {}, heading), element("tbody", {}, ...lines));
}

/**
 * @param {[string, string]} words
 * @param {number} index
 */
function move([what, answer], index) {
  const drawing = svg("use", { href: `#move-${index}` });
  return element(
    "li",
    {},
    svg("svg", { viewBox: "0 0 98 72", "aria-hidden": "true" }, drawing),
    element("b", {}, what),
    element("span", { class: "hint" }, answer),
  );
}
