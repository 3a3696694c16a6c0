/** The switches for sound, theme and full screen. The first two are remembered. */

import { button, setText } from "./dom.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export const isMuted = () => localStorage.getItem("muted") === "yes";

function isDark() {
  const chosen = localStorage.getItem("theme");
  return chosen ? chosen === "dark" : prefersDark.matches;
}

function show() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
  setText("theme", isDark() ? "Light" : "Dark");
  button("theme").ariaLabel = isDark() ? "Light theme" : "Dark theme";
  setText("sound", isMuted() ? "Unmute" : "Mute");
  setText("full-screen", document.fullscreenElement ? "Leave full screen" : "Full screen");
}

/** @param {() => void} onEscape For the Esc that ends full screen, which a page never hears. */
export function setUpTopBar(onEscape) {
  let leavingByButton = false;
  button("sound").onclick = () => {
    localStorage.setItem("muted", isMuted() ? "no" : "yes");
    show();
  };
  button("theme").onclick = () => {
    localStorage.setItem("theme", isDark() ? "light" : "dark");
    show();
  };
  button("full-screen").hidden = !document.fullscreenEnabled;
  button("full-screen").onclick = () => {
    leavingByButton = Boolean(document.fullscreenElement);
    if (leavingByButton) document.exitFullscreen();
    else document.documentElement.requestFullscreen();
  };
  document.onfullscreenchange = () => {
    if (!document.fullscreenElement && !leavingByButton) onEscape();
    show();
  };
  prefersDark.onchange = show;
  show();
}
