/** The keyboard, by the names that the window has for its keys. */

/** @type {Record<string, string>} */
const NAMES = {
  " ": "space",
  ArrowUp: "up",
  ArrowDown: "down",
  ArrowLeft: "left",
  ArrowRight: "right",
  PageUp: "page up",
  PageDown: "page down",
};

/** @param {KeyboardEvent} event */
function nameOf(event) {
  // On a keyboard without Latin letters, a key goes by its place.
  const foreign = event.code.startsWith("Key") && !/^[ -~]$/.test(event.key);
  return NAMES[event.key] ?? (foreign ? event.code.slice(3) : event.key).toLowerCase();
}

/** @param {KeyboardEvent} event */
function belongsToItsControl({ target, key }) {
  if (target instanceof HTMLInputElement) return key !== " " || target.type !== "range";
  return key === " " && target instanceof HTMLButtonElement;
}

export class Keys {
  /** @type {Map<string, string>} Names by place, since Shift may change one before it is let go. */
  #down = new Map();
  /** @type {Set<string>} */
  #unsent = new Set();

  /**
   * @param {(name: string) => boolean} isHeldKey
   * @param {(name: string, repeats: boolean) => boolean} onPress Tells whether it is a shortcut.
   * @param {() => void} onChange
   */
  constructor(isHeldKey, onPress, onChange) {
    addEventListener("keydown", (event) => {
      if (!event.code) return; // as when a browser fills in a field
      const name = nameOf(event);
      const isOthers = event.ctrlKey || event.altKey || event.metaKey || belongsToItsControl(event);
      if (event.metaKey) this.#down.clear(); // A Mac reports no key as let go while that is down.
      if (name === "escape") {
        onPress(name, event.repeat); // Nothing may mask the stop key.
      } else if (!isOthers && isHeldKey(name)) {
        event.preventDefault();
        this.#down.set(event.code, name);
        this.#unsent.add(name);
        if (!event.repeat) onChange();
      } else if (!isOthers && onPress(name, event.repeat)) {
        event.preventDefault();
      }
    });
    addEventListener("keyup", (event) => this.#down.delete(event.code) && onChange());
    addEventListener("blur", () => this.#down.clear());
  }

  /** The keys that are down, and those that were tapped since `noteSent`. */
  get names() {
    return [...new Set([...this.#down.values(), ...this.#unsent])];
  }

  noteSent() {
    this.#unsent.clear();
  }
}
