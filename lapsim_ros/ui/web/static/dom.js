/** Finding and making elements. Text always goes in as text, never as markup. */

/**
 * Return an element of the page, checking its kind.
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {T} */ (/** @type {Element} */ (found));
}

/** @param {string} id */
export const button = (id) => byId(id, HTMLButtonElement);

/** @typedef {Record<string, string | number | boolean>} Attributes False leaves one out. */

/**
 * @template {Element} T
 * @param {T} made
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fill(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) made.setAttribute(name, value === true ? "" : String(value));
  }
  made.append(...children);
  return made;
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Return a button that is not in the page's own markup.
 * @param {string} label
 * @param {() => void} onClick
 * @param {Attributes} attributes
 */
export function newButton(label, onClick, attributes = {}) {
  const made = element("button", attributes, label);
  made.addEventListener("click", onClick);
  return made;
}

/**
 * Return a radio button that is shown by its label alone.
 * @param {string} group
 * @param {string} value
 * @param {Attributes} attributes
 */
export function radio(group, value, attributes) {
  return element("input", { type: "radio", class: "unseen", name: group, value, ...attributes });
}

/**
 * Set an element's text, unless it has it: a screen reader would say it again.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  const target = byId(id);
  if (target.textContent !== text) target.textContent = text;
}

/**
 * @param {string} id
 * @param {unknown} shown
 */
export function showIf(id, shown) {
  byId(id, Element).toggleAttribute("hidden", !shown);
}

/** @type {Map<string, string>} */
const drawnFrom = new Map();

/**
 * Replace an element's children, but only when what they are made from has changed.
 * @param {string} id
 * @param {unknown} source
 * @param {() => Node[]} make
 */
export function setChildren(id, source, make) {
  const text = JSON.stringify(source);
  if (drawnFrom.get(id) === text) return;
  drawnFrom.set(id, text);
  byId(id).replaceChildren(...make());
}

/**
 * Give a link its address, or take it away.
 * @param {string} id
 * @param {string} address
 */
export function setLink(id, address) {
  if (address) byId(id).setAttribute("href", address);
  else byId(id).removeAttribute("href");
  Object.assign(byId(id), { role: "link", ariaDisabled: String(!address) });
}
