// Which list the side panel shows.
import {element, onClick} from "./dom.js";

const TAB_NAMES = ["violations", "refusals", "agents"];

/** @param {string} shown */
export function showTab(shown) {
  for (const name of TAB_NAMES) {
    element(`${name}-tab`).ariaPressed = String(name === shown);
    element(`${name}-panel`).hidden = name !== shown;
  }
}

/** @param {() => void} onShown */
export function connectTabs(onShown) {
  for (const name of TAB_NAMES) {
    onClick(`${name}-tab`, () => {
      showTab(name);
      onShown();
    });
  }
}
